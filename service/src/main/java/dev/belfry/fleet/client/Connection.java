package dev.belfry.fleet.client;

import dev.belfry.common.text.Json;
import dev.belfry.fleet.resources.ClusterResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.cfg.EnumFeature;

/** A client of one API server, with a time limit on every request and watch. */
public final class Connection implements AutoCloseable {
    private static final int REQUEST_TIMEOUT_MS = 10_000;
    private static final int RENEW_AFTER_MS = 250;
    private static final long PAGE_SIZE = 500;

    private final Deadlines deadlines;
    private final KubernetesClient client;

    public Connection(Config config, Duration watchTimeout) {
        deadlines = new Deadlines(watchTimeout);
        config.setRequestTimeout(REQUEST_TIMEOUT_MS);
        // Callers look at the cluster again after a failure, so the client retries nothing by itself.
        config.setRequestRetryBackoffLimit(0);
        config.setWatchReconnectInterval(RENEW_AFTER_MS);
        // The JDK keeps a dead HTTP/2 connection after a timeout, and sends every later request down it.
        config.setHttp2Disable(true);
        config.setUserAgent("belfry");
        // An enum value that a later release has added is read as null, so that it does not break the watch.
        var mapper = Json.MAPPER
                .rebuild()
                .enable(EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
                .build();
        // The scan of the class path for every kind is turned off, because it is slow. Status must still be registered,
        // or a watch never lists again after 410 Gone.
        var serialization = new KubernetesSerialization(mapper, false);
        serialization.registerKubernetesResource(Status.class);
        client = new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization)
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("retry-after", new RetryAfter())
                        .addOrReplaceInterceptor("deadlines", deadlines))
                .build();
    }

    public KubernetesClient client() {
        return client;
    }

    /** Starts watching every object of a cluster-scoped kind. It never waits, and retries after every failure. */
    public <T extends HasMetadata> ResourceCache<T> watch(Class<T> kind, Runnable onChange) {
        return watch(kind, "", Map.of(), Map.of(), onChange);
    }

    /** The same for the objects with these fields and labels. {@code namespace} is empty for a cluster-scoped kind. */
    public <T extends HasMetadata> ResourceCache<T> watch(
            Class<T> kind,
            String namespace,
            Map<String, String> fields,
            Map<String, String> labels,
            Runnable onChange) {
        var all = namespace.isEmpty()
                ? client.resources(kind)
                : client.resources(kind).inNamespace(namespace);
        Freshness freshness =
                deadlines.follow((namespace.isEmpty() ? "/" : "/" + namespace + "/") + HasMetadata.getPlural(kind));
        return new ResourceCache<>(
                client, HasMetadata.getKind(kind), all.withFields(fields).withLabels(labels), freshness, onChange);
    }

    public <T extends ClusterResource<?, ?>> List<T> list(Class<T> kind) {
        List<T> all = new ArrayList<>();
        String next = null;
        do {
            var page = client.resources(kind)
                    .list(new ListOptionsBuilder()
                            .withLimit(PAGE_SIZE)
                            .withContinue(next)
                            .build());
            page.getItems().forEach(ClusterResource::trim);
            all.addAll(page.getItems());
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
        return all;
    }

    @Override
    public void close() {
        client.close();
    }
}
