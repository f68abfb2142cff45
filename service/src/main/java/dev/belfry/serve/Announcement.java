package dev.belfry.serve;

import dev.belfry.http.ports.TakenPorts;
import dev.belfry.http.security.Role;
import dev.belfry.http.security.Tokens;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.standing.StandingFindings;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.util.stream.Collectors;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Tells people and commands where the service is, once it is ready. */
@Component
class Announcement {
    private final StateDirectory state;
    private final ServerProperties server;
    private final Simulation simulation;
    private final Tokens tokens;
    private final PublishedFiles files;
    private final TakenPorts taken;
    private final StandingFindings standing;

    Announcement(
            StateDirectory state,
            ServerProperties server,
            Simulation simulation,
            Tokens tokens,
            PublishedFiles files,
            TakenPorts taken,
            StandingFindings standing) {
        this.state = state;
        this.server = server;
        this.simulation = simulation;
        this.tokens = tokens;
        this.files = files;
        this.taken = taken;
        this.standing = standing;
    }

    @EventListener
    void announce(ApplicationReadyEvent ready) throws IOException {
        int port =
                ready.getApplicationContext().getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        String url = (Ssl.isEnabled(server.getSsl()) ? "https://" : "http://") + host(port) + ":" + port;
        standing.report("ports", taken.findings());
        state.announceUrl(url);
        System.out.printf(
                """

                Belfry is serving %s%s
                  token      %s
                  publishes  %s
                Try:
                  belfry status
                  belfry config set --mmio-mode bf_post_mt
                  belfry config set --transport rc_mlx5 --mmio-mode db

                """,
                url,
                simulation.enabled() ? " on the software NIC (simulated " + simulation.profile() + ")" : "",
                tokens.file(Role.ADMIN),
                files.places().all().stream()
                        .map(place -> place.conf().toString())
                        .collect(Collectors.joining(", ")));
    }

    private String host(int port) {
        InetAddress address = server.getAddress();
        if (address == null || address.isAnyLocalAddress() || taken.isSubstitute(port)) {
            return "127.0.0.1";
        }
        return address instanceof java.net.Inet6Address
                ? "[" + address.getHostAddress() + "]"
                : address.getHostAddress();
    }
}
