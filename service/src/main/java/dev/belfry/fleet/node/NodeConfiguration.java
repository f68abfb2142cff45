package dev.belfry.fleet.node;

import dev.belfry.store.state.StateDirectory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.application.ReadinessStateHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Joins the fleet, if this node has a name in one. Otherwise no Kubernetes class is ever loaded. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("environment.getProperty('belfry.fleet.node-name', '') != ''")
@Import({PolicyApplier.class, WitnessTrial.class, Witness.class, Reporter.class, NodeReconciler.class})
class NodeConfiguration {
    @Bean
    PolicyHold policyHold(StateDirectory state) {
        return new PolicyHold(state.resolve("fleet.json"));
    }

    /**
     * Lets the kubelet speak for a node that cannot withdraw its pass, since the controller counts no pass from a pod
     * that is not ready. The bean's name makes it replace Spring Boot's own.
     */
    @Bean
    ReadinessStateHealthIndicator readinessStateHealthIndicator(
            ApplicationAvailability availability, NodeReconciler reconciler) {
        return new ReadinessStateHealthIndicator(availability) {
            @Override
            protected AvailabilityState getState(ApplicationAvailability states) {
                return reconciler.cannotWithdrawPass() ? ReadinessState.REFUSING_TRAFFIC : states.getReadinessState();
            }
        };
    }
}
