package dev.belfry.fleet.client;

import dev.belfry.fleet.resources.ClusterResource;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes statuses. A CRD from an earlier release drops the fields that it lacks, which must not cause a write loop. */
public final class StatusWriter<S, T extends ClusterResource<?, S>> {
    private static final Logger LOG = LoggerFactory.getLogger(StatusWriter.class);

    /** Nothing tells a writer that the CRD has been upgraded, so it tries the whole status again now and then. */
    private static final Duration TRY_AGAIN_AFTER = Duration.ofMinutes(2);

    private record Pruned<S>(S sent, S kept, long atNs) {}

    private final ResourceCache<T> cache;
    private final Map<String, Pruned<S>> pruned = new HashMap<>();

    public StatusWriter(ResourceCache<T> cache) {
        this.cache = cache;
    }

    /** Whether the object has this status, or all of it that its CRD keeps. */
    public boolean holds(T object, S status) {
        Pruned<S> last = pruned.get(object.name());
        return status.equals(object.getStatus())
                || (last != null
                        && last.sent().equals(status)
                        && last.kept().equals(object.getStatus())
                        && System.nanoTime() - last.atNs() < TRY_AGAIN_AFTER.toNanos());
    }

    public void write(T object, S status) {
        S kept = cache.replace(object, Map.of("/status", status)).getStatus();
        if (status.equals(kept)) {
            pruned.remove(object.name());
        } else if (pruned.put(object.name(), new Pruned<>(status, kept, System.nanoTime())) == null) {
            LOG.warn(
                    "The API server dropped part of the status of {} {}. Its CRD is from an earlier release: apply the chart's crds directory.",
                    object.getKind(),
                    object.name());
        }
    }
}
