package dev.belfry.fleet.client;

import dev.belfry.common.text.Json;
import dev.belfry.fleet.resources.ClusterResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.utils.Utils;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An informer's store, which also takes in the result of each write made through it. A caller therefore sees its own
 * writes, and does not repeat one while the watch lags. An informer that goes silent is replaced.
 */
public final class ResourceCache<T extends HasMetadata> extends BasicItemStore<T> implements AutoCloseable {
    private static final long PAGE_SIZE = 250;
    private static final long CHECK_EVERY_SECONDS = 2;

    private final KubernetesClient client;
    private final Informable<T> source;
    private final Freshness freshness;
    private final Runnable onChange;
    private final FailureLog failures;
    private final Future<?> watchdog;
    private Set<String> changed = new HashSet<>();
    private volatile SharedIndexInformer<T> informer;

    ResourceCache(KubernetesClient client, String kind, Informable<T> source, Freshness freshness, Runnable onChange) {
        super(object -> object.getMetadata().getName());
        this.client = client;
        this.source = source.withLimit(PAGE_SIZE);
        this.freshness = freshness;
        this.onChange = onChange;
        failures = new FailureLog("watch " + kind + " objects", client);
        informer = this.source.runnableInformer(0);
        start();
        watchdog = Utils.scheduleAtFixedRate(
                Runnable::run, this::restartIfSilent, CHECK_EVERY_SECONDS, CHECK_EVERY_SECONDS, TimeUnit.SECONDS);
    }

    private void start() {
        informer.removeNamespaceIndex().itemStore(this).exceptionHandler((started, failure) -> {
            failures.warn(failure);
            return true;
        });
        var unused = informer.start().thenRun(onChange);
    }

    private void restartIfSilent() {
        synchronized (source) {
            if (freshness.silent() && !watchdog.isCancelled()) {
                if (informer.isWatching()) {
                    failures.warn("the connection has gone silent");
                }
                informer.close();
                freshness.listed();
                informer = source.runnableInformer(0);
                start();
            }
        }
    }

    /** Whether the list is complete. Until then, an object's absence means nothing. */
    public boolean listed() {
        return informer.hasSynced();
    }

    public boolean watching() {
        return informer.isWatching() && !freshness.silent();
    }

    /** For how long after {@code startNs} every change is known to have reached this cache, with no break since. */
    public Duration freshSince(long startNs) {
        return freshness.knownSince(startNs);
    }

    /** The names of the objects that were added, changed or deleted since the last call. */
    public synchronized Set<String> takeChanged() {
        Set<String> taken = changed;
        changed = new HashSet<>();
        return taken;
    }

    /** In order of name. */
    public List<T> all() {
        return values().sorted(Comparator.comparing(this::getKey)).toList();
    }

    public void create(T object) {
        put(getKey(object), client.resource(object).create());
    }

    /** Fails with 409 if the object has changed since it was seen. */
    public void delete(T object) {
        client.resource(object)
                .lockResourceVersion(object.getMetadata().getResourceVersion())
                .delete();
        remove(getKey(object));
    }

    /** Replaces the parts of an object at these JSON pointers, or fails with 409 if it has changed since it was seen. */
    public T replace(T seen, Map<String, ?> parts) {
        List<Map<String, Object>> operations = new ArrayList<>();
        operations.add(Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", "" + version(seen)));
        parts.forEach((path, value) -> operations.add(Map.of("op", "add", "path", path, "value", value)));
        return patch(seen, parts.containsKey("/status") ? "status" : null, PatchType.JSON, operations);
    }

    /** Sets some of an object's {@code labels} or {@code annotations}. An empty value removes one. */
    public void setMetadata(T object, String part, Map<String, String> values) {
        var changes = Json.MAPPER.createObjectNode();
        values.forEach((key, value) -> changes.put(key, value.isEmpty() ? null : value));
        patch(object, null, PatchType.JSON_MERGE, Map.of("metadata", Map.of(part, changes)));
    }

    public T patch(T object, @Nullable String subresource, PatchType type, Object patch) {
        T written = client.resource(object)
                .subresource(subresource)
                .patch(PatchContext.of(type), Json.MAPPER.writeValueAsString(patch));
        synchronized (this) {
            if (get(getKey(object)) != null) {
                put(getKey(object), written);
            }
        }
        return written;
    }

    /**
     * Stores an object, unless a watch event brings an older version than the cache has. A list always replaces the
     * object, because versions go back when etcd is restored from a backup.
     */
    @Override
    public synchronized T put(String name, T object) {
        T old = get(name);
        if (old == null || version(object) > version(old) || !informer.isWatching()) {
            if (object instanceof ClusterResource<?, ?> resource) {
                resource.trim();
            }
            super.put(name, object);
            changed.add(name);
            onChange.run();
        }
        return old;
    }

    @Override
    public synchronized T remove(String name) {
        T old = super.remove(name);
        changed.add(name);
        onChange.run();
        return old;
    }

    private long version(T object) {
        return Long.parseLong(object.getMetadata().getResourceVersion());
    }

    @Override
    public void close() {
        synchronized (source) {
            watchdog.cancel(false);
            informer.close();
        }
    }
}
