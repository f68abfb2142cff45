package dev.belfry.explain;

import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns settings into variables that no file can beat. UCX warns of one that no open transport reads, so those stay out. */
final class OverrideVariables {
    /** UCX_SELF_DEVICES and UCX_TCP_CM_* only look like a transport's. */
    private static final Pattern OF_A_TRANSPORT = Pattern.compile(
            "UCX_((?:RC|DC|UD|GGA)_(?:MLX5|VERBS)|RC_GDA|SRD|TCP|SELF|POSIX|SYSV|XPMEM|CMA|KNEM)_(?!DEVICES$|CM_).*");

    private static final Pattern ON_A_CARD = Pattern.compile("(?:rc|dc|ud|gga)_.*");

    /** The transports that need a GPU or an EFA adapter, which the node's description does not show. */
    private static final Set<String> UNSEEN = Set.of("rc_gda", "srd");

    private final Settings settings;
    private final Node node;
    private final KeyTable table;

    /** The settings' ucx map by itself, and that map laid over the job's own files and environment. */
    private final UcxConfig asked;

    private final UcxConfig job;
    private final Map<String, String> variables = new LinkedHashMap<>();

    OverrideVariables(Settings settings, Job job, Node node) {
        this.settings = settings;
        this.node = node;
        this.job = job.with(settings.ucx()).config();
        this.table = this.job.dialect().keys();
        this.asked =
                new UcxConfig(this.job.dialect(), UcxConfig.assignments(settings.ucx(), Assignment.Origin.SETTINGS));
    }

    Map<String, String> used() {
        for (Key key : Key.values()) {
            if (!Boolean.FALSE.equals(node.ucx().honours(key))) {
                Transport.PROBED.forEach(transport -> addMode(transport, key));
            }
        }
        settings.ucx().forEach(this::addKey);
        return variables;
    }

    private void addMode(Transport transport, Key key) {
        Slot slot = settings.deciding(transport, key).orElse(null);
        if (slot == null || !job.dialect().version().has(transport) || !isOpened(transport.word())) {
            return;
        }
        // The job may run on other nodes, and few have GGA. On those without it, UCX would warn of a GGA variable as
        // unused, so the broad name is set in its place.
        boolean broad = transport == Transport.GGA_MLX5
                && node.devices().isEmpty()
                && slot.transport() == null
                && job.deciding(transport, key)
                        .filter(line -> line.name().startsWith("UCX_GGA"))
                        .isEmpty();
        settings.get(slot)
                .ifPresent(
                        value -> variables.put(broad ? slot.variable() : key.variable(transport.name()), value.word()));
    }

    /** Where a more specific name in the job's files would win, that name is set too. */
    private void addKey(String name, String value) {
        // If UCX or the name's module is not installed here, the name is kept, since the job's nodes may read it.
        if (table.readers(name).isEmpty() && (node.ucx().version() == null || !table.knowsModuleOf(name))) {
            variables.put(name, value);
        }
        for (UcxKey key : table.readers(name)) {
            Matcher transport = OF_A_TRANSPORT.matcher(key.name());
            String word = transport.matches() ? transport.group(1).toLowerCase(Locale.ROOT) : "";
            if (!word.isEmpty()
                    && (!isOpened(word) || (UNSEEN.contains(word) && !key.name().equals(name)))) {
                continue;
            }
            variables.put(name, value);
            if (asked.deciding(key).map(Assignment::name).equals(Optional.of(name))) {
                job.deciding(key).ifPresent(winner -> variables.put(winner.name(), value));
            }
        }
    }

    /**
     * Whether the job opens the transport. A node with no device is taken for a launch node, whose job may run on nodes
     * with any transport.
     */
    private boolean isOpened(String transport) {
        if (!ON_A_CARD.matcher(transport).matches()) {
            DeviceList devices = job.netDevices();
            boolean onlyCards =
                    !devices.excludes() && devices.items().stream().allMatch(item -> item.startsWith("mlx"));
            return job.transports().opens(transport) && !(transport.equals("tcp") && onlyCards);
        }
        Optional<Transport> mlx5 = Stream.of(Transport.values())
                .filter(each -> each.word().equals(transport))
                .findFirst();
        return job.transports().opens(transport)
                && (node.devices().isEmpty()
                        || node.devices().stream()
                                .anyMatch(device -> isAllowed(device)
                                        && mlx5.filter(device::lacks).isEmpty()));
    }

    private boolean isAllowed(Device device) {
        return device.ports().isEmpty()
                || device.ports().stream().anyMatch(port -> job.netDevices().allows(device.name(), port.number()));
    }
}
