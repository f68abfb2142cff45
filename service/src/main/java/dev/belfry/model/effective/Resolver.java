package dev.belfry.model.effective;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a configuration does on a node, for jobs that use {@code threads}. Plan, apply and explain share it. */
public final class Resolver {
    private static final String EXPLICIT = "set explicitly";
    private static final int SHADOWS_MAX = 20;

    private final @Nullable Settings settings;
    private final UcxConfig config;
    private final Node node;
    private final ThreadMode threads;
    private final Predicate<String> readElsewhere;

    /** Resolves the settings alone, as if there were no other files. */
    public Resolver(Settings settings, Node node, ThreadMode threads) {
        this(settings, NodeFiles.NONE, node, threads);
    }

    /** Resolves the settings as they would be once published among the node's other files. */
    public Resolver(Settings settings, NodeFiles files, Node node, ThreadMode threads) {
        this(settings, files.publishing(settings, node.ucx()), node, threads, name -> false);
    }

    private Resolver(
            @Nullable Settings settings,
            UcxConfig config,
            Node node,
            ThreadMode threads,
            Predicate<String> readElsewhere) {
        this.settings = settings;
        this.config = config;
        this.node = node;
        this.threads = threads;
        this.readElsewhere = readElsewhere;
    }

    /** Resolves one job's own files and environment. */
    public static Resolver ofJob(UcxConfig config, Node node, ThreadMode threads) {
        return new Resolver(null, config, node, threads, name -> false);
    }

    /** A copy that does not report these names as unsupported, because another build of UCX on the node reads them. */
    public Resolver besideBuildsReading(Predicate<String> names) {
        return new Resolver(settings, config, node, threads, names);
    }

    boolean isReadElsewhere(String name) {
        return readElsewhere.test(name);
    }

    /** With the modes of {@code named} in the environment under each transport's own name, where they beat any file. */
    public Resolver overriddenBy(Settings named) {
        Map<String, String> variables = new HashMap<>();
        for (Transport transport : Transport.values()) {
            for (Key key : Key.values()) {
                named.deciding(transport, key)
                        .flatMap(named::get)
                        .ifPresent(value -> variables.put(key.variable(transport.name()), value.word()));
            }
        }
        return new Resolver(settings, config.with(variables), node, threads, readElsewhere);
    }

    /** Belfry's settings. Empty for the resolver of one job, which knows only files and variables. */
    public Settings settings() {
        return requireNonNullElse(settings, Settings.NONE);
    }

    public UcxConfig config() {
        return config;
    }

    public Node node() {
        return node;
    }

    public ThreadMode threads() {
        return threads;
    }

    public Effective effective() {
        Map<Transport, Effective.Modes> transports = new EnumMap<>(Transport.class);
        for (Transport transport : Transport.values()) {
            String error = error(transport).orElse(null);
            List<Effective.Resolved> copies = copies(transport).stream()
                    .map(copy ->
                            new Effective.Resolved(null, null, null, copy.mode().word(), copy.reason()))
                    .toList();
            transports.put(
                    transport,
                    new Effective.Modes(
                            setting(transport, Key.MMIO_MODE, error == null ? resolveMmio(transport) : List.of()),
                            setting(transport, Key.BF_COPY_MODE, error == null ? copies : List.of()),
                            error));
        }
        return new Effective(transports, findings());
    }

    public List<Finding> findings() {
        return new Validation(this, settings == null).findings();
    }

    /** Every MMIO mode that the transport's own value can resolve to on the device. */
    public Set<MmioMode> mmioModes(Transport transport, Device device) {
        Set<MmioMode> modes = EnumSet.noneOf(MmioMode.class);
        for (SetupPath path : paths(transport, device)) {
            threads.covered()
                    .forEach(
                            each -> modes.add(own(transport, device, path, each).mode()));
        }
        return modes;
    }

    /** The transports that jobs open, of those that the agent can post on. */
    public List<Transport> transports() {
        return Transport.PROBED.stream().filter(config::opens).toList();
    }

    /** Whether jobs would use the rail if it were active. Of a card that is gone, only the name can be judged. */
    public boolean uses(Rail rail) {
        return whyUnused(rail).isEmpty();
    }

    /** Whether jobs would use the port of this card, which may be an earlier description of it. */
    public boolean uses(Device device, int port) {
        return PortUse.whyUnused(device, port, config).isEmpty();
    }

    /** Why jobs would not use the rail. The reason reads on from "because". */
    public Optional<String> whyUnused(Rail rail) {
        Device device = node.device(rail.device()).orElseGet(() -> Device.named(rail.device()));
        return PortUse.whyUnused(device, rail.port(), config);
    }

    /** The active rails that jobs use. */
    public List<Rail> rails() {
        return node.activeRails().stream().filter(this::uses).toList();
    }

    /** A warning for the rails that jobs use under {@code before}, and would not use under this. */
    public List<Finding> railsTakenFrom(Resolver before) {
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        for (Rail rail : before.rails()) {
            whyUnused(rail)
                    .ifPresent(reason -> byReason.computeIfAbsent(reason, absent -> new ArrayList<>())
                            .add(rail.toString()));
        }
        return byReason.entrySet().stream()
                .map(taken -> Finding.warning(
                        Code.RAIL_UNUSED,
                        "Jobs will no longer use %s%s, because %s."
                                .formatted(
                                        taken.getValue().size() > 1 ? "any of " : "",
                                        String.join(", ", taken.getValue()),
                                        taken.getKey()),
                        "If that is not meant, change that setting, or roll back."))
                .toList();
    }

    /** Each way in which jobs can post on this node. */
    public List<Combination> combinations() {
        List<Combination> ways = new ArrayList<>();
        for (Rail rail : rails()) {
            Device device = node.device(rail.device()).orElseThrow();
            transports().stream()
                    .filter(transport -> !device.lacks(transport))
                    .forEach(transport -> ways.addAll(combinations(transport, device, rail.port())));
        }
        return ways;
    }

    /** Each way in which jobs can post on a port: by each path, in the transport's own mode and in a shared register's. */
    public List<Combination> combinations(Transport transport, Device device, int port) {
        Rail rail = new Rail(device.name(), port);
        Addressing addressing =
                Addressing.of(transport, device.port(port).orElse(null), config, () -> !rails().isEmpty());
        Set<Combination> ways = new LinkedHashSet<>();
        for (SetupPath path : paths(transport, device)) {
            boolean relaxed = RelaxedOrdering.used(
                    transport, device, path, config, node.ucx().host());
            threads.covered().stream()
                    .flatMap(each ->
                            Stream.of(own(transport, device, path, each), inEffect(transport, device, path, each)))
                    .map(Auto.Choice::mode)
                    .forEach(mmio -> copies(transport).stream()
                            // A plain doorbell copies nothing, so one copy mode stands for all.
                            .limit(mmio.usesBlueFlame() ? Long.MAX_VALUE : 1)
                            .forEach(copy -> ways.add(
                                    new Combination(rail, transport, path, mmio, copy.mode(), relaxed, addressing))));
        }
        return List.copyOf(ways);
    }

    public BfCopyMode copyMode(Transport transport) {
        return copy(transport).mode();
    }

    public List<SetupPath> paths(Transport transport, Device device) {
        return SetupPath.possible(transport, device, config);
    }

    Auto.Choice<MmioMode> own(Transport transport, Device device, SetupPath path, ThreadMode each) {
        if (transport == Transport.RC_GDA) {
            return new Auto.Choice<>(MmioMode.DB, "rc_gda always uses db");
        }
        return config.mode(transport, Key.MMIO_MODE).orElse(null) instanceof MmioMode mode && mode != MmioMode.AUTO
                ? new Auto.Choice<>(mode, EXPLICIT)
                : Auto.mmio(device, path, each, config.dialect().version());
    }

    /** On the verbs path a worker's transports share one register, and UCP creates ud_mlx5's queue first. */
    Auto.Choice<MmioMode> inEffect(Transport transport, Device device, SetupPath path, ThreadMode each) {
        Auto.Choice<MmioMode> own = own(transport, device, path, each);
        if (path != SetupPath.VERBS
                || device.lacks(Transport.UD_MLX5)
                || !config.opens(Transport.UD_MLX5)
                || error(Transport.UD_MLX5).isPresent()) {
            return own;
        }
        MmioMode winner = own(Transport.UD_MLX5, device, path, each).mode();
        return winner == own.mode()
                ? own
                : new Auto.Choice<>(
                        winner,
                        "ud_mlx5 sets up the shared register first, so its mode wins over "
                                + own.mode().word());
    }

    Optional<String> error(Transport transport) {
        boolean asksForSt64b =
                copyMode(transport) == BfCopyMode.ST64B && Boolean.TRUE.equals(honoured(transport, Key.BF_COPY_MODE));
        return config.failing(transport)
                .map(bad -> "UCX rejects " + Text.quote(bad.value()) + " for " + bad.fullLabel())
                .or(() -> asksForSt64b ? Auto.whyNoSt64b(node.cpu()) : Optional.empty());
    }

    private Auto.Choice<BfCopyMode> copy(Transport transport) {
        if (transport == Transport.RC_GDA) {
            return new Auto.Choice<>(BfCopyMode.GENERIC, "rc_gda always uses generic");
        } else if (settings != null && inIgnoredLine(transport, Key.BF_COPY_MODE)) {
            return Auto.copy(node.cpu(), readsCopyMode());
        }
        return config.mode(transport, Key.BF_COPY_MODE).orElse(null) instanceof BfCopyMode mode
                        && mode != BfCopyMode.AUTO
                ? new Auto.Choice<>(mode, EXPLICIT)
                : Auto.copy(node.cpu(), readsCopyMode());
    }

    /** The chosen copy mode, and after st64b also generic, unless every UCX that jobs use is known to read the key. */
    private List<Auto.Choice<BfCopyMode>> copies(Transport transport) {
        Auto.Choice<BfCopyMode> chosen = copy(transport);
        return chosen.mode() == BfCopyMode.GENERIC || Boolean.TRUE.equals(readsCopyMode())
                ? List.of(chosen)
                : List.of(chosen, new Auto.Choice<>(BfCopyMode.GENERIC, Auto.NO_COPY_MODE));
    }

    /**
     * Whether jobs' UCX reads BF_COPY_MODE. Null if that is unknown, or if this build does not and another on the node
     * does.
     */
    private @Nullable Boolean readsCopyMode() {
        Boolean honours = node.ucx().honours(Key.BF_COPY_MODE);
        boolean mixed =
                Boolean.FALSE.equals(honours) && isReadElsewhere(Key.BF_COPY_MODE.variable(Transport.NODE_WIDE_PREFIX));
        return mixed ? null : honours;
    }

    /**
     * Whether the value comes from a site's line that this UCX ignores. Such a line reaches no job, so the node must
     * not be probed by it.
     */
    private boolean inIgnoredLine(Transport transport, Key key) {
        return !config.dialect().reads(key)
                && config.deciding(transport, key)
                        .filter(line -> line.origin() == Assignment.Origin.FILE)
                        .isPresent();
    }

    private List<Effective.Resolved> resolveMmio(Transport transport) {
        List<Effective.Resolved> resolved = new ArrayList<>();
        for (Device device : node.devices()) {
            for (SetupPath path : paths(transport, device)) {
                for (ThreadMode each : threads.covered()) {
                    Auto.Choice<MmioMode> choice = inEffect(transport, device, path, each);
                    resolved.add(new Effective.Resolved(
                            device.name(), path, each, choice.mode().word(), choice.reason()));
                }
            }
        }
        return resolved;
    }

    private Effective.Setting setting(Transport transport, Key key, List<Effective.Resolved> resolved) {
        Optional<Assignment> deciding = config.deciding(transport, key);
        List<Effective.Shadowed> shadows = config.candidates(transport, key)
                .skip(1)
                .limit(SHADOWS_MAX)
                .map(loser -> new Effective.Shadowed(shown(loser, key), Effective.Source.of(loser)))
                .toList();
        return new Effective.Setting(
                deciding.map(winner -> shown(winner, key)).orElse("auto"),
                deciding.map(Effective.Source::of).orElse(Effective.Source.DEFAULT),
                shadows,
                resolved,
                honoured(transport, key));
    }

    private @Nullable Boolean honoured(Transport transport, Key key) {
        return config.dialect().version().has(transport) ? node.ucx().honours(key) : Boolean.FALSE;
    }

    private static String shown(Assignment assignment, Key key) {
        return assignment.mode(key).map(LowerCaseEnum::word).orElseGet(() -> Text.quote(assignment.value()));
    }
}
