package dev.belfry.fleet.controller;

import dev.belfry.common.text.Json;
import dev.belfry.fleet.resources.PolicyStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rollouts as the leader sees them. Series are by policy, and by node only for the few that a status names. */
final class RolloutMetrics {
    private final MeterRegistry registry;
    private final AtomicInteger leader = new AtomicInteger();
    private final MultiGauge nodes;
    private final MultiGauge phase;
    private final MultiGauge wave;
    private final MultiGauge failure;
    private Map<String, PolicyStatus> shown = Map.of();

    RolloutMetrics(MeterRegistry registry) {
        this.registry = registry;
        Gauge.builder("belfry.controller.leader", leader, AtomicInteger::get)
                .description("1 on the controller that holds the lease")
                .register(registry);
        nodes = gauge("belfry.rollout.nodes", "Nodes that a policy selects, by where each stands");
        phase = gauge("belfry.rollout.phase", "1 for the phase that a policy is in");
        wave = gauge("belfry.rollout.wave", "The last wave that a policy has begun");
        failure = gauge("belfry.rollout.failure", "1 for each failed node that a policy's status names");
        Stream.of("ok", "overtaken", "failed").forEach(this::writes);
    }

    private MultiGauge gauge(String name, String description) {
        return MultiGauge.builder(name).description(description).register(registry);
    }

    private Counter writes(String outcome) {
        return Counter.builder("belfry.controller.writes")
                .description("Writes to the API server, other than to the lease")
                .tag("outcome", outcome)
                .register(registry);
    }

    void wrote(String outcome) {
        writes(outcome).increment();
    }

    void leading(boolean leading) {
        leader.set(leading ? 1 : 0);
    }

    synchronized void show(List<Plan.Step> steps) {
        Map<String, PolicyStatus> statuses =
                steps.stream().collect(Collectors.toMap(step -> step.policy().name(), Plan.Step::status));
        if (statuses.equals(shown)) {
            return;
        }
        shown = statuses;
        fill(
                nodes,
                (policy, status) -> Json.MAPPER
                        .valueToTree(status.nodes())
                        .propertyStream()
                        .filter(count -> !count.getKey().equals("selected"))
                        .map(count -> MultiGauge.Row.of(
                                policy.and("state", count.getKey()),
                                count.getValue().numberValue())));
        fill(
                phase,
                (policy, status) -> Stream.of(PolicyStatus.Phase.values())
                        .map(each ->
                                MultiGauge.Row.of(policy.and("phase", each.word()), each == status.phase() ? 1 : 0)));
        fill(wave, (policy, status) -> Stream.of(MultiGauge.Row.of(policy, status.wave())));
        fill(
                failure,
                (policy, status) -> status.failures().stream()
                        .map(each ->
                                MultiGauge.Row.of(policy.and("failed_node", each.node(), "reason", each.reason()), 1)));
    }

    private void fill(MultiGauge gauge, BiFunction<Tags, PolicyStatus, Stream<MultiGauge.Row<Number>>> rows) {
        List<MultiGauge.Row<?>> all = new ArrayList<>();
        shown.forEach((policy, status) ->
                rows.apply(Tags.of("policy", policy), status).forEach(all::add));
        gauge.register(all, true);
    }
}
