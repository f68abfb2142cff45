package dev.belfry.effective;

import dev.belfry.agent.Device;
import dev.belfry.settings.Transport;
import dev.belfry.text.Word;
import java.util.List;

/** How UCX creates a transport's queues. */
public enum SetupPath implements Word {
    VERBS,
    DEVX;

    /** Where a device has DEVX, UCX prefers it, but a job's or a site's configuration can still choose verbs. */
    static List<SetupPath> possible(Transport transport, Device device) {
        return switch (transport) {
            case UD_MLX5 -> List.of(VERBS);
            case GGA_MLX5, RC_GDA -> List.of(DEVX);
            case RC_MLX5, DC_MLX5 -> Boolean.FALSE.equals(device.devx()) ? List.of(VERBS) : List.of(VERBS, DEVX);
        };
    }
}
