package dev.belfry.serve;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.http.security.SecurityProperties;
import dev.belfry.http.security.Tokens;
import dev.belfry.store.state.StateDirectory;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.EnableScheduling;

/** {@code belfry serve}. The shell and the fleet controller have contexts of their own. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableScheduling
@ComponentScan(
        basePackages = "dev.belfry",
        excludeFilters =
                @ComponentScan.Filter(
                        type = FilterType.REGEX,
                        pattern = "dev\\.belfry\\.(shell|fleet\\.controller)\\..*"))
@ConfigurationPropertiesScan("dev.belfry")
public class BelfryService {
    /** Starts the service with the arguments that follow {@code belfry serve}. */
    public static ConfigurableApplicationContext start(String... arguments) {
        SpringApplication application = new SpringApplication(BelfryService.class);
        // Left to itself, Spring would also read ./ and ./config in whatever directory the service starts in.
        application.setDefaultProperties(Map.of("spring.config.location", "classpath:/belfry.yaml"));
        return application.run(ServeArguments.toProperties(List.of(arguments)).toArray(String[]::new));
    }

    /** Returns 0 once the service is running, or the exit status if it cannot start. */
    public static int serve(String... arguments) {
        if (List.of(arguments).contains("--help") || List.of(arguments).contains("-h")) {
            System.out.print(ServeArguments.USAGE);
            return 0;
        }
        try {
            ServeArguments.toProperties(List.of(arguments));
        } catch (Refusal usage) {
            System.err.println("belfry serve: " + usage.getMessage() + " "
                    + usage.findings().get(0).fix());
            return 2;
        }
        try {
            start(arguments);
            return 0;
        } catch (RuntimeException alreadyReported) {
            return NestedExceptionUtils.getMostSpecificCause(alreadyReported) instanceof Refusal refusal
                            && refusal.findings().get(0).is(Code.BAD_VALUE)
                    ? 2
                    : 1;
        }
    }

    @Bean
    Tokens tokens(SecurityProperties properties, StateDirectory state) {
        return new Tokens(properties, state.path());
    }

    @Bean
    Clock clock() {
        return Clock.tickMillis(java.time.ZoneOffset.UTC);
    }
}
