package dev.belfry.model.effective;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * UCX's DEVX path never initialises the lock that db_lock takes, so the first post can spin for ever. Whether it does
 * depends on what the heap held, so a release that is known to have the defect is unsafe even if test traffic passes.
 */
public final class DbLockDefect {
    private static final List<Transport> ON_DEVX = List.of(Transport.RC_MLX5, Transport.DC_MLX5, Transport.GGA_MLX5);

    private DbLockDefect() {}

    /**
     * An error for each line that gives db_lock to a transport that can take DEVX. A UCX that is newer than those known
     * gets a warning, since only its own traffic can tell.
     *
     * @param devices empty where there is no node, and any card must be assumed
     */
    public static List<Finding> find(UcxConfig config, List<Device> devices) {
        UcxVersion version = config.dialect().version();
        Map<Assignment, List<Transport>> lines = new LinkedHashMap<>();
        for (Transport transport : ON_DEVX) {
            if (config.mode(transport, Key.MMIO_MODE).orElse(null) == MmioMode.DB_LOCK
                    && config.failing(transport).isEmpty()
                    && version.has(transport)
                    && config.uses(transport)
                    && canTakeDevx(transport, config, devices)) {
                lines.computeIfAbsent(
                                config.deciding(transport, Key.MMIO_MODE).orElseThrow(), line -> new ArrayList<>())
                        .add(transport);
            }
        }
        return lines.entrySet().stream()
                .map(line -> finding(line.getKey(), line.getValue(), version))
                .toList();
    }

    /**
     * Whether the transport could be set up by DEVX. With no node to look at, gga_mlx5 counts only if a line names it,
     * since few cards have it.
     */
    private static boolean canTakeDevx(Transport transport, UcxConfig config, List<Device> devices) {
        if (devices.isEmpty() && transport == Transport.GGA_MLX5) {
            return config.deciding(transport, Key.MMIO_MODE)
                    .filter(line -> line.name().contains("GGA"))
                    .isPresent();
        }
        return (devices.isEmpty() ? List.of(Device.named("any")) : devices)
                .stream()
                        .anyMatch(device -> !device.lacks(transport)
                                && SetupPath.possible(transport, device, config).contains(SetupPath.DEVX));
    }

    private static Finding finding(Assignment line, List<Transport> transports, UcxVersion version) {
        String names = transports.stream().map(Transport::word).collect(Collectors.joining(", "));
        String fix = transports.contains(Transport.GGA_MLX5)
                ? "Use db. gga_mlx5 has only DEVX, so db_lock cannot be kept there."
                : "Use db, or set UCX_IB_MLX5_DEVX=no, with UCX_FENCE_MODE=weak on UCX 1.22.";
        String message =
                "%s: db_lock hangs jobs on %s, because the DEVX path of UCX 1.14 to %s never initialises that lock."
                        .formatted(line.label(), names, UcxVersion.NEWEST);
        return version.newerThanKnown()
                ? Finding.warning(
                                Code.UCX_DEFECT, message + " Only its own traffic can clear UCX " + version + ".", fix)
                        .at(line.where())
                : Finding.error(Code.UCX_DEFECT, message, fix).at(line.where());
    }
}
