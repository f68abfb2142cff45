package dev.belfry.fleet.client;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Adds the time limits that fabric8 lacks. Its request timeout ends at a response's headers, and its informers ask for
 * watches of ten minutes, during which a dead connection looks like a quiet cluster. Here the server is asked to end
 * each watch soon, so that every renewal shows the connection to be alive.
 */
final class Deadlines implements Interceptor {
    private static final Duration BODY_MAX = Duration.ofSeconds(30);

    private final Duration watchTimeout;
    private final Map<String, Freshness> watches = new ConcurrentHashMap<>();

    Deadlines(Duration watchTimeout) {
        this.watchTimeout = watchTimeout;
    }

    /** Starts following the watch of the collection whose URL ends in {@code path}. */
    Freshness follow(String path) {
        Freshness freshness = new Freshness(watchTimeout, System::nanoTime);
        watches.put(path, freshness);
        return freshness;
    }

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        if (isWatch(request)) {
            // The watch's length is random, so that nodes that connected together do not renew together.
            long most = watchTimeout.toSeconds();
            long seconds = ThreadLocalRandom.current().nextLong(most * 3 / 4, most + 1);
            builder.uri(URI.create(
                    request.uri().toString().replaceFirst("timeoutSeconds=\\d+", "timeoutSeconds=" + seconds)));
            followers(request).forEach(Freshness::watchRequested);
        }
    }

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        if (response.body() instanceof AsyncBody body) {
            Duration limit = isWatch(request) ? watchTimeout.plus(BODY_MAX) : BODY_MAX;
            var unused = body.done()
                    .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(late -> {
                        body.cancel();
                        return null;
                    });
        }
        if (response.code() < 300 && request.method().equals("GET")) {
            followers(request).forEach(isWatch(request) ? Freshness::watchOpened : Freshness::listed);
        }
    }

    private List<Freshness> followers(HttpRequest request) {
        return watches.entrySet().stream()
                .filter(watch -> request.uri().getPath().endsWith(watch.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    private static boolean isWatch(HttpRequest request) {
        return String.valueOf(request.uri().getQuery()).contains("watch=true");
    }
}
