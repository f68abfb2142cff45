package dev.belfry.model.effective;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a transport's packets are addressed with. Null leaves the choice to the agent, which makes it as UCX does. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Addressing(
        @Nullable Integer gidIndex,
        @Nullable Integer pkey,
        @Nullable Integer serviceLevel,
        @Nullable Integer trafficClass,
        @Nullable Integer mtu) {
    public static final Addressing DEFAULT = new Addressing(null, null, null, null, null);

    private static final int PKEY_BITS = 0x7fff;

    /**
     * The addressing for a probe of this port. Jobs skip a port that lacks their GID index. If they have other rails, a
     * probe of that port uses the port's own GID. If they have none, the probe keeps the index, and fails on it.
     *
     * @param port null where nothing is known of it
     */
    static Addressing of(Transport transport, Device.@Nullable Port port, UcxConfig config, BooleanSupplier hasRails) {
        Integer gidIndex = gidIndex(transport, port, config);
        boolean skipped = gidIndex != null
                && port != null
                && !port.gids().isEmpty()
                && port.gid(gidIndex).isEmpty();
        Integer pkey = number(transport, "PKEY", config, 0xffff);
        return new Addressing(
                skipped && hasRails.getAsBoolean() ? null : gidIndex,
                pkey == null ? null : pkey & PKEY_BITS,
                number(transport, "SL", config, 15),
                number(transport, "TRAFFIC_CLASS", config, 255),
                number(transport, "PATH_MTU", config, 4096));
    }

    private static @Nullable Integer gidIndex(Transport transport, Device.@Nullable Port port, UcxConfig config) {
        Integer given = number(DomainKeys.name(transport, "GID_INDEX", config), config, 255);
        if (port == null || given != null) {
            return given;
        }
        String prefix = "UCX_" + transport.name() + "_";
        if (port.ethernet()) {
            return config.value(prefix + "ROCE_SUBNETS")
                    .filter(list -> !list.equals("all"))
                    .flatMap(list -> bestAllowed(port.gids(), list))
                    .orElse(null);
        }
        // Behind a router the agent takes GID 1, which has the floating LID, as UCX does unless it is told not to.
        boolean floats = config.dialect().keys().find(prefix + "FLID_ROUTE").isPresent()
                && !config.value(prefix + "FLID_ROUTE").equals(Optional.of("n"));
        return floats || !Objects.equals(port.gidIndex(), 1) ? null : 0;
    }

    /** As {@code uct_ib_device_select_gid}: RoCE v2 before v1, then IPv4, then what is not link-local. */
    private static Optional<Integer> bestAllowed(List<Device.Gid> gids, String list) {
        boolean excludes = list.startsWith("^");
        List<Subnet> subnets = Stream.of(list.substring(excludes ? 1 : 0).split(",", -1))
                .flatMap(text -> Subnet.parse(text).stream())
                .toList();
        return gids.stream()
                .filter(gid -> subnets.stream().anyMatch(subnet -> subnet.contains(gid.gid())) != excludes)
                .min(Comparator.comparing((Device.Gid gid) -> !"roce_v2".equals(gid.type()))
                        .thenComparing(gid -> !gid.gid().startsWith("::ffff:"))
                        .thenComparing(gid -> gid.gid().startsWith("fe80:"))
                        .thenComparing(Device.Gid::index))
                .map(Device.Gid::index);
    }

    private static @Nullable Integer number(Transport transport, String key, UcxConfig config, int max) {
        return number("UCX_" + transport.name() + "_" + key, config, max);
    }

    /** The value as UCX takes it. One that UCX rejects, or that no port can have, is left to UCX to report. */
    private static @Nullable Integer number(String name, UcxConfig config, int max) {
        return config.number(name)
                .filter(number -> number >= 0 && number <= max)
                .map(Long::intValue)
                .orElse(null);
    }
}
