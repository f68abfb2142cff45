package dev.belfry.fleet.controller;

import dev.belfry.common.text.Text;
import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * {@code belfry controller}. Its port serves health and metrics alone. The auto-configurations that it takes are
 * listed in META-INF/spring, under this class's name.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration
@EnableConfigurationProperties({FleetProperties.class, ControllerProperties.class})
public class FleetController {
    private static final String USAGE = """
            Usage: belfry controller [OPTION]...
            Rolls each TransportPolicy out to its nodes. The Helm chart runs it.
              --port N                serve health and metrics on this port (9477; 0 picks a free one)
              --kubeconfig FILE       use this cluster, rather than the pod's own
              --clean-up              take Belfry's taint, condition and verdict label off every Node, and exit
              --any.property=VALUE    set any Belfry or Spring property
            Example: belfry controller --kubeconfig admin.conf --belfry.controller.namespace=belfry
            """;

    private static final Map<String, String> FLAGS =
            Map.of("--port", "--server.port", "--kubeconfig", "--belfry.fleet.kubeconfig");

    /** Returns 0 once the controller is running or has cleaned up, or the exit status if it cannot start. */
    public static int run(String... arguments) {
        if (List.of(arguments).contains("--help") || List.of(arguments).contains("-h")) {
            System.out.print(USAGE);
            return 0;
        }
        List<String> properties = new ArrayList<>();
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        boolean cleanUp = rest.remove("--clean-up");
        while (!rest.isEmpty()) {
            String[] parts = rest.remove().split("=", 2);
            String property = FLAGS.getOrDefault(parts[0], parts[0]);
            if (!property.startsWith("--") || !property.contains(".")) {
                return usage("There is no option " + Text.quote(property) + ". "
                        + Text.suggest(property, new TreeSet<>(FLAGS.keySet())));
            } else if (parts.length == 1 && rest.isEmpty()) {
                return usage(Text.printable(parts[0]) + " needs a value.");
            }
            properties.add(property + "=" + (parts.length == 2 ? parts[1] : rest.remove()));
        }
        try {
            if (cleanUp) {
                return cleanUp(properties.toArray(String[]::new));
            }
            start(properties.toArray(String[]::new));
            return 0;
        } catch (RuntimeException alreadyReported) {
            return 1;
        }
    }

    /** Starts the controller with these {@code --property=value} arguments. */
    public static ConfigurableApplicationContext start(String... properties) {
        return application(FleetController.class).run(properties);
    }

    private static int cleanUp(String... properties) {
        try (var context =
                application(CleanUp.class).web(WebApplicationType.NONE).run(properties)) {
            return context.getBean(CleanUp.class).run() ? 0 : 1;
        }
    }

    private static SpringApplicationBuilder application(Class<?> source) {
        return new SpringApplicationBuilder(source).properties("spring.config.name=belfry-controller");
    }

    private static int usage(String mistake) {
        System.err.println("belfry controller: " + mistake);
        return 2;
    }

    @Bean
    Connection connection(FleetProperties properties) {
        return Cluster.connect(properties);
    }

    @Bean
    Leadership leadership(Connection connection, ControllerProperties properties, MeterRegistry registry) {
        return new Leadership(connection, properties, new RolloutMetrics(registry));
    }
}
