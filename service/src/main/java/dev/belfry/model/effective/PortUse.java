package dev.belfry.model.effective;

import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.Optional;

/** Which ports jobs use. UCX passes over a port without a word, in {@code uct_ib_device_port_check}. */
final class PortUse {
    private PortUse() {}

    /** Why jobs send nothing to other nodes by this port. The reason reads on from "because". */
    static Optional<String> whyUnused(Device device, int port, UcxConfig config) {
        return device.managesSwitches()
                ? Optional.of("it manages the NVSwitches, and reaches no other node")
                : whyUnopened(device, port, config);
    }

    /** Why UCX does not even open it. */
    static Optional<String> whyUnopened(Device device, int port, UcxConfig config) {
        return config.netDevices().allows(device.name(), port)
                ? device.port(port).flatMap(found -> whySkipped(Transport.RC_MLX5, found, config))
                : Optional.of("UCX_NET_DEVICES leaves it out");
    }

    /**
     * Why UCX skips the port for its GID or its subnet. A port is not judged if both its tables are empty, which means
     * that they were not read. Nor is a RoCE port that is down, since its addresses can come with its link.
     */
    static Optional<String> whySkipped(Transport transport, Device.Port port, UcxConfig config) {
        if ((port.gids().isEmpty() && port.pkeys().isEmpty()) || (port.ethernet() && !port.active())) {
            return Optional.empty();
        }
        String indexKey = DomainKeys.name(transport, "GID_INDEX", config);
        Optional<Long> index = config.number(indexKey);
        Device.Gid gid = port.gid(index.orElse(0L).intValue()).orElse(null);
        if (gid == null) {
            return Optional.of(index.map(wanted -> "it has no GID " + wanted + ", which " + indexKey + " asks for")
                    .orElse("it has no GID"));
        }
        // The filter is for InfiniBand, and until a subnet manager has come, a port's prefix is only the default.
        String prefixKey = DomainKeys.name(transport, "SUBNET_PREFIX", config);
        return config.value(prefixKey)
                .filter(prefix -> !port.ethernet() && port.active())
                .flatMap(prefix -> Subnet.parse(prefix + "::/64"))
                .filter(subnet -> !subnet.contains(gid.gid()))
                .map(subnet -> "it is outside " + prefixKey);
    }
}
