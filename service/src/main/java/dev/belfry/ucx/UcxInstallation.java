package dev.belfry.ucx;

import dev.belfry.settings.Key;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The UCX that {@code belfry.ucx.info} names.
 *
 * @param version null when there is none, or it cannot be asked
 * @param accepted for each of Belfry's keys that it knows, the values that it accepts
 * @param error why it could not be asked
 */
public record UcxInstallation(
        @Nullable String path,
        @Nullable String version,
        Map<String, List<String>> accepted,
        @Nullable String error) {
    public static final UcxInstallation NONE = new UcxInstallation(null, null, Map.of(), null);

    /** Whether it reads the key at all, or null if that is unknown. */
    public @Nullable Boolean honours(Key key) {
        return version == null ? null : accepted.containsKey(key.field());
    }

    /** Whether its DEVX path asks for write combining before it picks BlueFlame. An unknown UCX counts as new. */
    public boolean checksWriteCombining() {
        if (version == null) {
            return true;
        }
        String[] parts = version.split("\\.");
        return Integer.parseInt(parts[0]) > 1 || Integer.parseInt(parts[1]) >= 22;
    }
}
