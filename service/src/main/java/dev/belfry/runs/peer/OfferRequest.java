package dev.belfry.runs.peer;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.input.Requests;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one side of a peer run should offer.
 *
 * @param settings a candidate to try without publishing it; null for the settings in force
 * @param expiresInSeconds how long the offer waits to be connected
 * @param waitSeconds how long this side, once connected, waits to hear from the other
 */
public record OfferRequest(
        @Nullable Settings settings,
        @Nullable String device,
        @Nullable Transport transport,
        @Nullable Integer expiresInSeconds,
        @Nullable Integer waitSeconds) {
    public static final List<Transport> TRANSPORTS = List.of(Transport.RC_MLX5, Transport.DC_MLX5, Transport.UD_MLX5);
    public static final int WAIT_SECONDS_MAX = 60;
    static final int EXPIRY_SECONDS_MAX = 600;
    private static final Duration TRAFFIC_MAX = Duration.ofSeconds(40);

    /** A request for every rail and transport. */
    public static OfferRequest of(@Nullable Settings settings, int expiresInSeconds, int waitSeconds) {
        return new OfferRequest(settings, null, null, expiresInSeconds, waitSeconds);
    }

    Duration lifetime() {
        return Duration.ofSeconds(
                Requests.within("expiresInSeconds", requireNonNullElse(expiresInSeconds, 120), 1, EXPIRY_SECONDS_MAX));
    }

    /** How long the agent may hold the offer's queues and its rank of the job. */
    Duration timeout() {
        return lifetime().plus(patience()).plus(TRAFFIC_MAX);
    }

    Duration patience() {
        return Duration.ofSeconds(
                Requests.within("waitSeconds", requireNonNullElse(waitSeconds, 20), 1, WAIT_SECONDS_MAX));
    }
}
