package dev.belfry.model.machine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.settings.Key;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The UCX that {@code belfry.ucx.info} names, or one that a job has loaded.
 *
 * @param version null when there is none, or it cannot be asked
 * @param accepted for each of Belfry's keys that it knows, the values that it accepts
 * @param files the ucx.conf files that it reads whatever the job, in order
 * @param host what its section filters see
 * @param error why it could not be asked
 * @param keys those that it listed; null where only its release is known
 */
public record UcxInstallation(
        @Nullable String path,
        @Nullable String version,
        Map<String, List<String>> accepted,
        List<String> files,
        Host host,
        @Nullable String error,
        @JsonIgnore @Nullable KeyTable keys) {
    public static final UcxInstallation NONE = new UcxInstallation(null, null, Map.of(), null);

    public UcxInstallation {
        files = requireNonNullElse(files, List.of());
        host = requireNonNullElse(host, Host.UNKNOWN);
    }

    public UcxInstallation(
            @Nullable String path,
            @Nullable String version,
            Map<String, List<String>> accepted,
            List<String> files,
            Host host,
            @Nullable String error) {
        this(path, version, accepted, files, host, error, null);
    }

    /** An installation whose files and host are not known. */
    public UcxInstallation(
            @Nullable String path,
            @Nullable String version,
            Map<String, List<String>> accepted,
            @Nullable String error) {
        this(path, version, accepted, List.of(), Host.UNKNOWN, error);
    }

    /** A stock build of this release. */
    public static UcxInstallation release(UcxVersion version) {
        return new UcxInstallation(null, version.toString(), acceptedBy(version), null);
    }

    public static Map<String, List<String>> acceptedBy(UcxVersion version) {
        return Stream.of(Key.values())
                .filter(key -> !version.accepted(key).isEmpty())
                .collect(Collectors.toMap(Key::field, version::accepted));
    }

    /** Whether it reads the key at all, or null if that is unknown. */
    public @Nullable Boolean honours(Key key) {
        return version == null ? null : accepted.containsKey(key.field());
    }

    /** An unknown UCX counts as the newest release. */
    public Dialect dialect() {
        if (version == null) {
            return Dialect.of(UcxVersion.NEWEST);
        }
        Map<Key, List<String>> values = new EnumMap<>(Key.class);
        Stream.of(Key.values()).forEach(key -> values.put(key, accepted.getOrDefault(key.field(), List.of())));
        UcxVersion release = UcxVersion.parse(version).orElse(UcxVersion.NEWEST);
        return new Dialect(release, values, requireNonNullElse(keys, release.keys()));
    }
}
