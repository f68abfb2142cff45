package dev.belfry.health.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Brings the series that come and go up to date, when someone is about to read them and at no other time. */
@Component
public class Meters {
    private final List<Metrics> metrics;
    private final MeterRegistry registry;

    Meters(List<Metrics> metrics, MeterRegistry registry) {
        this.metrics = metrics;
        this.registry = registry;
    }

    public void refresh() {
        metrics.forEach(Metrics::refresh);
    }

    /** Spring MVC applies a mapped interceptor to the actuator too, on the API's port or on one of its own. */
    @Bean
    MappedInterceptor refreshBeforeEachScrape(WebEndpointProperties endpoints) {
        String path =
                endpoints.getBasePath() + "/" + endpoints.getPathMapping().getOrDefault("prometheus", "prometheus");
        return new MappedInterceptor(new String[] {path}, new HandlerInterceptor() {
            @Override
            public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                refresh();
                return true;
            }
        });
    }

    /** The registry is a composite where a site has added one beside Prometheus's, which may push and never ask. */
    @Scheduled(fixedDelay = 15, initialDelay = 15, timeUnit = TimeUnit.SECONDS)
    void refreshForOtherRegistries() {
        if (registry instanceof CompositeMeterRegistry) {
            refresh();
        }
    }
}
