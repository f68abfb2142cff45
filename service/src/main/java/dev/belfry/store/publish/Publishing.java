package dev.belfry.store.publish;

import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import dev.belfry.store.state.StateLocations;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Where this service publishes. */
@Configuration(proxyBeanMethods = false)
public class Publishing {
    /** How jobs come to read the published files. */
    public enum ReachesJobs {
        /** Each UCX looks in one of the places, which Belfry checks. */
        BY_ITSELF,
        /** The site says that it points jobs at the files. */
        BY_ENVIRONMENT
    }

    /**
     * The {@code belfry.publish} properties.
     *
     * @param file when empty, {@code STATE/ucx/ucx.conf}
     * @param also further ucx.conf files that are kept at the same revision
     * @param allowSimulated lets a simulated service publish outside its state directory
     */
    @ConfigurationProperties("belfry.publish")
    public record Properties(
            @DefaultValue("") String file,
            @DefaultValue List<String> also,
            @DefaultValue("by-itself") ReachesJobs reachesJobs,
            boolean allowSimulated) {}

    @Bean
    PublishedFiles publishedFiles(Properties properties, StateDirectory state, Simulation simulation) {
        Path file = properties.file().isEmpty()
                ? StateLocations.defaultPublishFile(state.path())
                : Path.of(properties.file());
        Stream<Path> also =
                properties.also().stream().filter(path -> !path.isBlank()).map(Path::of);
        List<Place> configured = Stream.concat(Stream.of(file), also)
                .map(path -> new Place(path.toAbsolutePath().normalize()))
                .toList();
        boolean mayWriteAnywhere = !simulation.enabled() || properties.allowSimulated();
        return new PublishedFiles(new Places(state.path(), configured, mayWriteAnywhere));
    }
}
