package dev.belfry.http.ports;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

/**
 * The configured ports that could not be bound at start. Any user can bind one first, so the service listens on a free
 * loopback port instead, and goes on guarding the node.
 */
@Component
public final class TakenPorts {
    /**
     * One such port.
     *
     * @param instead the loopback port that is used in its place
     */
    record Taken(int port, String cause, int instead) {}

    private final List<Taken> taken = new CopyOnWriteArrayList<>();

    void add(Taken port) {
        taken.add(port);
    }

    /** Whether {@code port} is a loopback port that is used in place of a taken one. */
    public boolean isSubstitute(int port) {
        return taken.stream().anyMatch(each -> each.instead() == port);
    }

    public List<Finding> findings() {
        return taken.stream()
                .map(each -> Finding.error(
                        Code.PORT_IN_USE,
                        "The service cannot listen on port %d (%s), and uses 127.0.0.1:%d instead. Whoever calls port %d does not reach Belfry."
                                .formatted(each.port(), each.cause(), each.instead(), each.port()),
                        "Find the holder with ss -ltnp 'sport = %d', stop it, and restart the service. If a token may have been sent to that port, rotate it."
                                .formatted(each.port())))
                .toList();
    }
}
