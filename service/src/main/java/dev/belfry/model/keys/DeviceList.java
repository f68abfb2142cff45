package dev.belfry.model.keys;

import java.util.List;

/**
 * A value of UCX_NET_DEVICES, and the ports that it lets jobs use.
 *
 * @param items with their ranges expanded
 * @param excludes whether it names what jobs may not use
 */
public record DeviceList(List<String> items, boolean excludes, int minor) {
    /** The first release that takes ^, and a device with no port for all of its ports. */
    public static final int EXCLUDES_SINCE = 21;

    /** The first release that takes mlx5_[0-3]:1. */
    public static final int RANGES_SINCE = 22;

    public static final DeviceList ALL = parse("all");

    public static DeviceList parse(String text) {
        return parse(text, Releases.NEWEST);
    }

    /** As UCX 1.{@code minor} reads it. */
    public static DeviceList parse(String text, int minor) {
        boolean excludes = minor >= EXCLUDES_SINCE && text.startsWith("^");
        String rest = text.substring(excludes ? 1 : 0);
        List<String> items = minor >= RANGES_SINCE ? ValueReader.expandRanges(rest) : ValueReader.nonEmpty(rest, ",");
        boolean all = minor >= EXCLUDES_SINCE ? items.equals(List.of("all")) : items.contains("all");
        return all ? new DeviceList(List.of(), true, minor) : new DeviceList(items, excludes, minor);
    }

    public boolean allows(String device, int port) {
        return items.stream().anyMatch(item -> matches(item, device, port)) != excludes;
    }

    /** Whether it allows only ports of RDMA devices, which tcp cannot use. */
    public boolean namesOnlyRdmaPorts() {
        return namesOnly("[\\w.-]+:\\d+|mlx\\d_\\w+");
    }

    /** Whether it allows only what Linux commonly calls network interfaces, which RDMA transports cannot use. */
    public boolean namesOnlyInterfaces() {
        return namesOnly("lo|(?:eth|ib|bond|em|hsn|net)\\d[\\d.]*|en[opsxP][\\w.]+");
    }

    private boolean namesOnly(String pattern) {
        return !excludes && !items.isEmpty() && items.stream().allMatch(item -> item.matches(pattern));
    }

    public boolean matches(String item, String device, int port) {
        return item.equals(device + ":" + port) || (minor >= EXCLUDES_SINCE && item.equals(device));
    }
}
