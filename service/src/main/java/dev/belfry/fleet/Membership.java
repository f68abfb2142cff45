package dev.belfry.fleet;

import dev.belfry.apply.Applier;
import dev.belfry.effective.Resolvers;
import dev.belfry.platform.Platform;
import dev.belfry.revisions.Revisions;
import dev.belfry.state.Simulation;
import dev.belfry.state.StateDirectory;
import dev.belfry.status.StandingFindings;
import java.time.Clock;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Joins the fleet, if this node has a name in one. Otherwise no Kubernetes class is ever loaded. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("environment.getProperty('belfry.fleet.node-name', '') != ''")
class Membership {
    @Bean
    PolicyHold policyHold(StateDirectory state) {
        return new PolicyHold(state.resolve("fleet.json"));
    }

    @Bean
    Reporter reporter(
            Revisions revisions,
            Platform platform,
            Resolvers resolvers,
            Simulation simulation,
            StandingFindings standing,
            Clock clock) {
        return new Reporter(revisions, platform, resolvers, simulation, standing, clock);
    }

    @Bean
    Member member(FleetProperties properties, PolicyHold hold, Applier applier, Reporter reporter) {
        return new Member(properties, hold, new Executant(applier, reporter.revisions(), hold), reporter);
    }
}
