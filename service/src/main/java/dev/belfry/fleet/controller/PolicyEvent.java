package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.Condition;
import dev.belfry.fleet.resources.PolicyStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Kubernetes event about a policy. There is none for each node that succeeds, so a large rollout makes few. */
record PolicyEvent(boolean warning, String reason, String message) {
    /** What is new in {@code next}. */
    static List<PolicyEvent> between(@Nullable PolicyStatus stored, PolicyStatus next) {
        List<PolicyEvent> events = new ArrayList<>();
        next.failures().stream()
                .filter(failure -> stored == null || !stored.failures().contains(failure))
                .forEach(failure ->
                        events.add(new PolicyEvent(true, "NodeFailed", failure.node() + ": " + failure.message())));
        if (stored == null || conflict(stored).isEmpty()) {
            conflict(next)
                    .ifPresent(condition ->
                            events.add(new PolicyEvent(true, RolloutSummary.CONFLICT, condition.message())));
        }
        if (stored == null
                || stored.phase() != next.phase()
                || !stored.settingsDigest().equals(next.settingsDigest())) {
            events.add(
                    new PolicyEvent(next.phase().needsAttention(), next.phase().word(), next.message()));
        }
        return events;
    }

    private static Optional<Condition> conflict(PolicyStatus status) {
        return status.conditions().stream()
                .filter(condition -> condition.type().equals(RolloutSummary.CONFLICT)
                        && condition.status().equals("True"))
                .findFirst();
    }
}
