package dev.belfry.model.effective;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** How UCX creates a transport's queues. */
public enum SetupPath implements LowerCaseEnum {
    VERBS,
    DEVX;

    private static final Set<String> NO = Set.of("n", "no", "off", "0");
    private static final Set<String> YES = Set.of("y", "yes", "on", "1");

    /** UCX prefers DEVX, but unless it is told to insist, it drops to verbs without a word where DEVX fails. */
    static List<SetupPath> possible(Transport transport, Device device, UcxConfig config) {
        return switch (transport) {
            case UD_MLX5 -> List.of(VERBS);
            case GGA_MLX5, RC_GDA -> List.of(DEVX);
            case RC_MLX5 -> forQueues(transport, "rcqp", device, config);
            case DC_MLX5 -> forQueues(transport, "dci", device, config);
        };
    }

    /** Whether the card itself is open through DEVX while this queue is in use. It can be so for a queue on verbs. */
    static boolean opensWithDevx(Transport transport, Device device, SetupPath path, UcxConfig config) {
        boolean fellBack = path == VERBS && possible(transport, device, config).contains(DEVX);
        return path == DEVX
                || !(fellBack
                        || device.lacksDevx(Transport.RC_MLX5)
                        || NO.contains(value(config, "UCX_IB_MLX5_DEVX", "try")));
    }

    private static List<SetupPath> forQueues(Transport transport, String object, Device device, UcxConfig config) {
        String devx = value(config, "UCX_IB_MLX5_DEVX", "try");
        List<String> objects =
                List.of(value(config, "UCX_IB_MLX5_DEVX_OBJECTS", object).split(","));
        // "auto" depends on the device's version of on-demand paging.
        boolean depends = objects.contains("auto");
        if (device.lacksDevx(transport) || NO.contains(devx) || !(depends || objects.contains(object))) {
            return List.of(VERBS);
        }
        return YES.contains(devx) && !depends ? List.of(DEVX) : List.of(VERBS, DEVX);
    }

    private static String value(UcxConfig config, String name, String byDefault) {
        return config.get(name).map(Assignment::value).orElse(byDefault).toLowerCase(Locale.ROOT);
    }
}
