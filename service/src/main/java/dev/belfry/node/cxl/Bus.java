package dev.belfry.node.cxl;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel's cxl driver has bound: mostly memory devices, and the ports and decoders that lead to them. An
 * attribute that the kernel does not show is null.
 */
public record Bus(List<Port> ports, List<Decoder> decoders, List<Region> regions, List<Memdev> memdevs) {
    private static final Pattern PORT = Pattern.compile("(root|port|endpoint)[0-9]+");
    private static final int WAYS_MAX = 16;

    /**
     * A level of the decode hierarchy.
     *
     * @param kind {@code root}, {@code port} or {@code endpoint}
     * @param upstream the device that it stands for: a PCI address, a host bridge or a memdev
     * @param downstream where each of its downstream ports leads
     */
    public record Port(
            String name,
            String kind,
            @Nullable String parent,
            @Nullable String upstream,
            List<String> downstream) {}

    /**
     * One window of host addresses.
     *
     * @param kind {@code root}, {@code switch} or {@code endpoint}
     * @param start only root may read it
     * @param backInvalidate a root decoder allows it, or an endpoint's uses it; null on kernels that do not say
     */
    public record Decoder(
            String name,
            @Nullable String kind,
            @Nullable String port,
            @Nullable String start,
            @Nullable BigInteger sizeBytes,
            @Nullable Integer interleaveWays,
            @Nullable Integer interleaveGranularityBytes,
            @Nullable String mode,
            @Nullable String targets,
            @Nullable Boolean locked,
            @Nullable Boolean backInvalidate) {}

    /** Memory mapped for the host, across the endpoint decoders in {@code targets}. */
    public record Region(
            String name,
            @Nullable String mode,
            @Nullable String start,
            @Nullable BigInteger sizeBytes,
            @Nullable Integer interleaveWays,
            @Nullable Integer interleaveGranularityBytes,
            @Nullable Boolean committed,
            List<String> targets) {}

    /** A memory device, and the {@code address} of its PCI function. */
    public record Memdev(
            String name,
            @Nullable String address,
            @Nullable String firmware,
            @Nullable String serial,
            @Nullable BigInteger ramBytes,
            @Nullable BigInteger pmemBytes) {}

    static Bus read(Attributes directory) {
        List<Attributes> all = directory.children();
        List<Port> ports = named(all, PORT.pattern(), Bus::port);
        Map<String, String> portByNumber = new HashMap<>();
        ports.forEach(port -> portByNumber.put(port.name().substring(port.kind().length()), port.name()));
        return new Bus(
                ports,
                named(all, "decoder[0-9]+\\.[0-9]+", each -> decoder(each, portByNumber)),
                named(all, "region[0-9]+", Bus::region),
                named(all, "mem[0-9]+", Bus::memdev));
    }

    Optional<Memdev> memdevAt(String address) {
        return memdevs.stream()
                .filter(memdev -> address.equals(memdev.address()))
                .findFirst();
    }

    /** The decoders of the endpoint that stands for {@code memdev}. */
    Stream<Decoder> decodersOf(Memdev memdev) {
        return ports.stream()
                .filter(port -> memdev.name().equals(port.upstream()))
                .flatMap(port -> decoders.stream().filter(decoder -> port.name().equals(decoder.port())));
    }

    private static <T> List<T> named(List<Attributes> all, String pattern, Function<Attributes, T> read) {
        Predicate<String> wanted = Pattern.compile(pattern).asMatchPredicate();
        return all.stream().filter(each -> wanted.test(each.name())).map(read).toList();
    }

    private static Port port(Attributes port) {
        return new Port(
                port.name(),
                port.name().replaceAll("[0-9]", ""),
                port.ancestors().stream()
                        .filter(PORT.asMatchPredicate())
                        .findFirst()
                        .orElse(null),
                port.target("uport"),
                named(port.children(), "dport[0-9]+", link -> requireNonNullElse(port.target(link.name()), "unknown")));
    }

    /** decoderX.Y belongs to the port numbered X. */
    private static Decoder decoder(Attributes decoder, Map<String, String> portByNumber) {
        String type = decoder.text("devtype");
        Boolean allowed = decoder.flag("cap_back_invalidate");
        return new Decoder(
                decoder.name(),
                type == null ? null : type.replace("cxl_decoder_", ""),
                portByNumber.get(decoder.name().replaceAll("decoder|\\..*", "")),
                decoder.text("start"),
                decoder.number("size"),
                decoder.integer("interleave_ways"),
                decoder.integer("interleave_granularity"),
                decoder.text("mode"),
                decoder.text("target_list"),
                decoder.flag("locked"),
                allowed != null ? allowed : decoder.flag("back_invalidate"));
    }

    private static Region region(Attributes region) {
        return new Region(
                region.name(),
                region.text("mode"),
                region.text("resource"),
                region.number("size"),
                region.integer("interleave_ways"),
                region.integer("interleave_granularity"),
                region.flag("commit"),
                IntStream.range(0, WAYS_MAX)
                        .mapToObj(way -> region.text("target" + way))
                        .filter(Objects::nonNull)
                        .toList());
    }

    private static Memdev memdev(Attributes memdev) {
        return new Memdev(
                memdev.name(),
                memdev.ancestors().stream().findFirst().orElse(null),
                memdev.text("firmware_version"),
                memdev.text("serial"),
                memdev.number("ram/size"),
                memdev.number("pmem/size"));
    }
}
