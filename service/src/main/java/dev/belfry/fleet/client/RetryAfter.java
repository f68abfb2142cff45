package dev.belfry.fleet.client;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Holds back every request, and every renewal of a watch, for as long as a busy API server has asked. */
final class RetryAfter implements Interceptor {
    private static final long SECONDS_MAX = 120;

    /**
     * When requests may resume, for the lease (true) and for everything else (false). The server queues lease requests
     * separately, and a leader that paused them along with the rest would lose the lease.
     */
    private final Map<Boolean, Long> notBeforeNs = new ConcurrentHashMap<>();

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        try {
            TimeUnit.NANOSECONDS.sleep(
                    notBeforeNs.getOrDefault(isLease(request), System.nanoTime()) - System.nanoTime());
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
            throw new KubernetesClientException("Interrupted while the API server was busy.", closing);
        }
    }

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        // Kubernetes gives Retry-After in seconds, never as a date.
        String seconds = response.header("Retry-After");
        if (seconds != null && seconds.matches("\\d{1,9}")) {
            notBeforeNs.put(
                    isLease(request),
                    System.nanoTime() + TimeUnit.SECONDS.toNanos(Math.min(Long.parseLong(seconds), SECONDS_MAX)));
        }
    }

    private static boolean isLease(HttpRequest request) {
        return request.uri().getPath().contains("/coordination.k8s.io/");
    }
}
