package dev.belfry.health.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.input.TypedText;
import dev.belfry.health.doctor.Doctor;
import dev.belfry.health.metrics.Meters;
import dev.belfry.health.verdict.Verdicts;
import dev.belfry.http.security.Tokens;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.runs.Runs;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** What someone else needs to diagnose this node. */
@Component
class SupportBundle {
    private static final int LISTED = 100;
    private static final Pattern SECRET = Pattern.compile("(?i)pass|secret|credential|key|token(?![-.]?dir)");

    private final Map<String, Callable<Object>> parts = new LinkedHashMap<>();
    private final Tokens tokens;

    SupportBundle(
            Platform platform,
            Resolvers resolvers,
            Doctor doctor,
            Revisions revisions,
            Runs runs,
            StandingFindings standing,
            Verdicts verdicts,
            PublishedFiles files,
            ObjectProvider<PrometheusMeterRegistry> metrics,
            Meters meters,
            Environment environment,
            RecentLog log,
            Tokens tokens) {
        this.tokens = tokens;
        parts.put("node.json", platform::readCached);
        parts.put("doctor.json", doctor::examine);
        parts.put("findings.json", standing::reports);
        parts.put("verdict.json", verdicts::latest);
        parts.put("revision.json", revisions::current);
        parts.put(
                "effective.json",
                () -> resolvers
                        .of(revisions.current().settings(), platform.readCached())
                        .effective());
        parts.put("revisions.json", () -> revisions.before(Long.MAX_VALUE, LISTED));
        parts.put("runs.json", () -> runs.before(Long.MAX_VALUE, LISTED));
        parts.put("ucx.conf", () -> published(files.conf()));
        parts.put("ucx.env", () -> published(files.env()));
        parts.put("properties.json", () -> properties(environment));
        parts.put("metrics.txt", () -> {
            meters.refresh();
            return metrics.getObject().scrape();
        });
        parts.put("log.txt", log::text);
    }

    /** A zip whose files are all in the folder {@code name}. */
    byte[] zip(String name) {
        return Archive.zip(name, parts, tokens::redact);
    }

    /**
     * Reads a published file without following a link. Otherwise whoever can write its directory could have any of the
     * service's files copied into the bundle.
     */
    private static String published(Path file) throws IOException {
        if (!Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .isRegularFile()) {
            throw new IOException(file + " is not a regular file");
        }
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            return new String(in.readNBytes(TypedText.BYTES_MAX), UTF_8);
        }
    }

    /** The properties that are set, each with the value of the source that wins. */
    private static Map<String, String> properties(Environment environment) {
        Map<String, String> properties = new TreeMap<>();
        properties.put("java.runtime.version", Runtime.version().toString());
        for (String prefix : List.of("belfry", "server", "management")) {
            Binder.get(environment)
                    .bind(prefix, Bindable.mapOf(String.class, String.class))
                    .orElseGet(Map::of)
                    .forEach((name, value) -> properties.put(
                            prefix + "." + name, SECRET.matcher(name).find() ? "[redacted]" : value));
        }
        return properties;
    }
}
