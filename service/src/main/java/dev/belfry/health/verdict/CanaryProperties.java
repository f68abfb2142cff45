package dev.belfry.health.verdict;

import dev.belfry.common.input.Requests;
import dev.belfry.store.state.StateDirectory;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belfry.canary} properties.
 *
 * @param inhibitFile no canary runs while it exists; when empty, {@code STATE/inhibit-canary}
 * @param verdictFile where {@code belfry check} reads the verdict; when empty, {@code STATE/verdict}
 */
@ConfigurationProperties("belfry.canary")
public record CanaryProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("15m") Duration interval,
        @DefaultValue("") String inhibitFile,
        @DefaultValue("") String verdictFile) {
    public CanaryProperties {
        Requests.atLeast("belfry.canary.interval", interval, enabled ? 1000 : 0);
    }

    /** How long evidence stays fresh; null where nothing renews it. */
    @Nullable
    Duration freshFor() {
        return enabled ? interval.multipliedBy(3) : null;
    }

    public Path inhibitPath(StateDirectory state) {
        return inhibitFile.isEmpty() ? state.resolve("inhibit-canary") : Path.of(inhibitFile);
    }

    public Path verdictPath(StateDirectory state) {
        return verdictFile.isEmpty()
                ? state.resolve("verdict")
                : Path.of(verdictFile).toAbsolutePath();
    }
}
