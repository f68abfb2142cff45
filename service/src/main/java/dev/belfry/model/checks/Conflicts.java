package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Values that are each valid, and that one job cannot have together. A rule says nothing if one of its values is
 * invalid, since {@link KeyCheck} reports that.
 */
public final class Conflicts {
    /** The transports whose flow control has a soft threshold as well as a hard one. */
    private static final List<String> RC = List.of("rc_mlx5", "rc_verbs");

    /** The transports that take their receive buffers from a queue of RX_QUEUE_LEN. */
    private static final List<String> FLOW_CONTROLLED = List.of("rc_mlx5", "rc_verbs", "dc_mlx5");

    private final UcxConfig config;
    private final List<Conflict> found = new ArrayList<>();

    /** {@code finding} stands at the line that is easiest to change: Belfry's own, the job's own, or else the last. */
    public record Conflict(Finding finding, Assignment line) {}

    /** What UCX takes for a key, and the line that says so if it is not the default. */
    private record Value(
            String name, String readAs, @Nullable Assignment line) {
        @Override
        public String toString() {
            return line == null ? "the default " + name + " of " + readAs : describe(line);
        }
    }

    private Conflicts(UcxConfig config) {
        this.config = config;
    }

    public static List<Conflict> in(UcxConfig config) {
        Conflicts conflicts = new Conflicts(config);
        conflicts.transportsAndDevices();
        conflicts.cacheAndHooks();
        conflicts.fenceAndProtocols();
        conflicts.sizesInOrder();
        Libmlx5Variables.conflict(config).ifPresent(conflicts.found::add);
        return conflicts.found.stream().distinct().toList();
    }

    private void transportsAndDevices() {
        Assignment tls = config.get("UCX_TLS").orElse(null);
        Assignment net = config.get("UCX_NET_DEVICES").orElse(null);
        TransportList transports = config.transports();
        if (tls == null || net == null || !transports.isUnderstood() || !transports.leavesNode()) {
            return;
        }
        String message = describe(tls) + " and " + describe(net) + " have nothing in common: ";
        String effect = ", so jobs reach no other node.";
        if (!transports.allowsRdma() && config.netDevices().namesOnlyRdmaPorts()) {
            add(
                    Finding.error(
                            Code.CONFLICTING_KEYS,
                            message + "tcp needs a network interface" + effect,
                            "Allow rc in UCX_TLS, or add an interface such as eth0 to UCX_NET_DEVICES."),
                    tls,
                    net);
        } else if (transports.allowsRdma()
                && !transports.carries("tcp")
                && config.netDevices().namesOnlyInterfaces()) {
            add(
                    Finding.error(
                            Code.CONFLICTING_KEYS,
                            message + "RDMA needs a card's port" + effect,
                            "Name the port, such as mlx5_0:1, in UCX_NET_DEVICES. ibv_devices lists the cards."),
                    tls,
                    net);
        }
    }

    private void cacheAndHooks() {
        Optional<Assignment> noEvents = setTo("UCX_MEM_EVENTS", "n");
        Assignment noHooks =
                noEvents.or(() -> setTo("UCX_MEM_MMAP_HOOK_MODE", "none")).orElse(null);
        if (noHooks == null) {
            return;
        }
        setTo("UCX_RCACHE_ENABLE", "y")
                .map(cache -> needsHooks(cache, noHooks, "UCX does not start", "Write try for UCX_RCACHE_ENABLE"))
                .or(() -> setTo("UCX_IB_REG_METHODS", "rcache")
                        .map(cache -> needsHooks(cache, noHooks, "UCX drops the cards", "Write rcache,direct")))
                .ifPresent(found::add);
    }

    /** With UCX's mmap hooks off and its events on, a program can report the events itself. */
    private static Conflict needsHooks(Assignment cache, Assignment noHooks, String effect, String fix) {
        boolean sure = noHooks.name().equals("UCX_MEM_EVENTS");
        String message = "%s demands a registration cache, which needs the memory hooks that %s turns off, so %s%s."
                .formatted(
                        describe(cache),
                        describe(noHooks),
                        effect,
                        sure ? "" : ", unless the program has hooks of its own, as Open MPI can");
        Conflict conflict = place(
                Finding.error(Code.CONFLICTING_KEYS, message, fix + ", or remove " + noHooks.name() + "."),
                Stream.of(cache, noHooks));
        return sure ? conflict : unsure(conflict);
    }

    private void fenceAndProtocols() {
        setTo("UCX_FENCE_MODE", "ep_based")
                .ifPresent(fence -> setTo("UCX_PROTO_ENABLE", "n")
                        .ifPresent(oldProtocols -> add(
                                Finding.error(
                                        Code.CONFLICTING_KEYS,
                                        "%s needs the protocols that %s turns off, so UCX does not start."
                                                .formatted(describe(fence), describe(oldProtocols)),
                                        "Remove UCX_PROTO_ENABLE."),
                                fence,
                                oldProtocols)));
    }

    private void sizesInOrder() {
        if (opens("tcp")) {
            inOrder("UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE", (small, large) -> small <= large, "is above", true);
        }
        for (String transport : FLOW_CONTROLLED) {
            String prefix = "UCX_" + transport.toUpperCase(Locale.ROOT) + "_";
            if (opens(transport) && RC.contains(transport)) {
                inOrder(
                        prefix + "FC_HARD_THRESH",
                        prefix + "FC_SOFT_THRESH",
                        (hard, soft) -> hard < soft,
                        "is not below",
                        true);
            }
            if (opens(transport)
                    && config.candidates(prefix + "FC_WND_SIZE").findAny().isPresent()) {
                inOrder(
                        prefix + "FC_WND_SIZE",
                        prefix + "RX_QUEUE_LEN",
                        (window, queue) -> window <= queue,
                        "is above",
                        false);
            }
        }
    }

    /** Where {@code fatal} is false, UCX lowers the first value to the second. */
    private void inOrder(String lower, String upper, BiPredicate<Double, Double> valid, String fault, boolean fatal) {
        Value low = value(lower).orElse(null);
        Value high = value(upper).orElse(null);
        if (low == null || high == null || (low.line() == null && high.line() == null)) {
            return;
        }
        Optional<Double> first = NumberLimits.amount(low.readAs());
        Optional<Double> second = NumberLimits.amount(high.readAs());
        if (first.isEmpty() || second.isEmpty() || valid.test(first.get(), second.get())) {
            return;
        }
        boolean bothSet = low.line() != null && high.line() != null;
        String message = low + " " + fault + " " + high
                + (fatal ? ", so UCX makes no worker" : ", so UCX cuts it down to that")
                + (bothSet ? "." : ", unless something else sets that key.");
        Conflict conflict = place(
                Finding.warning(
                                Code.CONFLICTING_KEYS,
                                message,
                                "Lower " + low.name() + ", or raise " + high.name() + ".")
                        .as(fatal ? Severity.ERROR : Severity.WARNING),
                Stream.concat(Stream.ofNullable(low.line()), Stream.ofNullable(high.line())));
        // Several transports inherit the same line.
        if (found.stream().noneMatch(other -> other.line().equals(conflict.line()))) {
            found.add(fatal && !bothSet ? unsure(conflict) : conflict);
        }
    }

    private boolean opens(String transport) {
        return config.transports().isUnderstood() && config.transports().opens(transport);
    }

    private Optional<Value> value(String name) {
        KeyTable table = config.dialect().keys();
        return table.find(name)
                .flatMap(key -> config.deciding(key)
                        .map(line -> new Value(
                                line.name(), table.read(key, line.value()).readAs(), line))
                        .or(() -> Optional.ofNullable(key.byDefault()).map(readAs -> new Value(name, readAs, null))));
    }

    private Optional<Assignment> setTo(String name, String readAs) {
        return value(name).filter(value -> value.readAs().equals(readAs)).map(Value::line);
    }

    private void add(Finding finding, Assignment one, Assignment other) {
        found.add(place(finding, Stream.of(one, other)));
    }

    static Conflict place(Finding finding, Stream<Assignment> lines) {
        List<Assignment.Origin> preferred =
                List.of(Assignment.Origin.FILE, Assignment.Origin.ENVIRONMENT, Assignment.Origin.SETTINGS);
        Assignment line = lines.max(Comparator.comparing((Assignment each) -> preferred.indexOf(each.origin()))
                        .thenComparing(each -> Objects.requireNonNullElse(each.line(), 0)))
                .orElseThrow();
        return new Conflict(finding.at(line.where()), line);
    }

    /**
     * Sets the severity of a conflict that something outside the file may cure. In Belfry's settings it stays an error,
     * since they reach every job.
     */
    private static Conflict unsure(Conflict conflict) {
        return new Conflict(conflict.finding().as(KeyCheck.strictness(conflict.line())), conflict.line());
    }

    static String describe(Assignment line) {
        return Text.printable(line.name()) + "=" + Text.quote(line.value())
                + (line.file() == null ? "" : " (" + Text.printable(line.file() + ":" + line.line()) + ")");
    }
}
