package dev.belfry.model.effective;

import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.UcxConfig;

/** The keys of a memory domain. gga_mlx5 has a domain of its own, and the other transports share the card's. */
final class DomainKeys {
    private DomainKeys() {}

    /** The variable that gives the transport its {@code key}, such as GID_INDEX. */
    static String name(Transport transport, String key, UcxConfig config) {
        boolean own = transport == Transport.GGA_MLX5
                && config.dialect().keys().find("UCX_GGA_" + key).isPresent();
        return (own ? "UCX_GGA_" : "UCX_IB_") + key;
    }
}
