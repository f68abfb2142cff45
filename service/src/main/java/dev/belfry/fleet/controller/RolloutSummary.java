package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Condition;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Counts;
import dev.belfry.fleet.resources.PolicyStatus.Failure;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.fleet.resources.WitnessProof;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts where a rollout stands into words and conditions. */
record RolloutSummary(
        TransportPolicy policy,
        Phase phase,
        int wave,
        Counts nodes,
        List<Failure> failures,
        List<Target> updated,
        List<Target> deferred,
        List<Target> conflicts) {
    static final String CONFLICT = "Conflict";

    PolicyStatus status(String digest, boolean completed, Instant now) {
        PolicyStatus stored = policy.getStatus();
        var since = new Condition.Since(stored == null ? List.of() : stored.conditions(), policy.generation(), now);
        String message = message();
        List<Condition> conditions = List.of(
                since.of("Ready", phase == Phase.COMPLETE, phase.word(), message),
                since.of("Progressing", phase == Phase.PROGRESSING || phase == Phase.REVERTING, phase.word(), ""),
                since.of("Degraded", !failures.isEmpty(), failures.isEmpty() ? "NoFailure" : "NodeFailed", failure()),
                since.of(
                        CONFLICT,
                        !conflicts.isEmpty(),
                        conflicts.isEmpty() ? "NoOverlap" : "SelectorsOverlap",
                        conflict()),
                since.of(
                        "Deferred",
                        !deferred.isEmpty(),
                        deferred.isEmpty() ? "NoneDeferred" : "NodeDeferred",
                        deferral()),
                witnessed(since));
        return new PolicyStatus(
                policy.generation(),
                phase,
                message,
                digest,
                policy.getSpec().retry(),
                wave,
                completed,
                lastCompleted(completed),
                nodes,
                failures,
                conditions);
    }

    private PolicyStatus.@Nullable Completed lastCompleted(boolean completed) {
        // Jobs are not given settings that most of the nodes lack.
        if (completed && phase != Phase.INVALID && 2 * updated.size() > nodes.selected()) {
            return new PolicyStatus.Completed(
                    policy.settings(),
                    updated.stream().anyMatch(node -> node.report().simulated()));
        }
        return policy.getStatus() == null ? null : policy.getStatus().lastCompleted();
    }

    private String message() {
        String progress = nodes.updated() + " of " + nodes.selected() + " nodes have these settings.";
        return switch (phase) {
            case INVALID ->
                policy.mistakes().get(0).message() + " "
                        + policy.mistakes().get(0).fix();
            case NO_NODES -> "The node selector matches no node that runs Belfry.";
            case PROGRESSING, PAUSED, COMPLETE -> sentences(progress, deferral());
            case STOPPED, REVERTED -> failure();
            case REVERTING -> sentences(policy.getSpec().paused() ? "Paused while going back." : "", failure());
            case DEGRADED -> sentences(failure(), conflict(), deferral());
        };
    }

    private String failure() {
        if (failures.isEmpty()) {
            return "";
        }
        Failure first = failures.get(0);
        return andOthers(first.node(), Math.max(nodes.failed(), failures.size())) + " failed (" + first.reason() + "): "
                + first.message();
    }

    private String conflict() {
        if (conflicts.isEmpty()) {
            return "";
        }
        Target first = conflicts.get(0);
        return "Several policies (" + String.join(", ", first.policies()) + ") select "
                + andOthers(first.name(), conflicts.size()) + ", so none changes "
                + (conflicts.size() == 1 ? "it." : "them.");
    }

    /** It names a node that can still start jobs, if there is one. */
    private String deferral() {
        return deferred.stream()
                .min(Comparator.comparing(
                        node -> requireNonNull(node.deferral()).reason().equals(Deferral.NOT_READY)))
                .map(first -> andOthers(first.name(), deferred.size()) + (deferred.size() == 1 ? " is" : " are")
                        + " put off (" + requireNonNull(first.deferral()).reason() + "): "
                        + requireNonNull(first.deferral()).message())
                .orElse("");
    }

    private Condition witnessed(Condition.Since since) {
        if (!policy.getSpec().witness()) {
            return since.of(PolicyStatus.WITNESSED, false, "TurnedOff", "");
        }
        List<Target> alone =
                updated.stream().filter(RolloutSummary::hadNoWitness).toList();
        return alone.isEmpty()
                ? since.of(PolicyStatus.WITNESSED, true, "NoneSkipped", "")
                : since.of(
                        PolicyStatus.WITNESSED,
                        false,
                        "NoWitness",
                        andOthers(alone.get(0).name(), alone.size())
                                + " proved the settings on loopback alone, with no witness.");
    }

    /** A node that had the settings already makes no proof, and needs none. */
    private static boolean hadNoWitness(Target node) {
        WitnessProof proof = node.report().witness();
        return proof == null
                ? !node.assignment().witness() || !node.report().features().contains(Features.WITNESS)
                : proof.reached().isEmpty();
    }

    private static String andOthers(String first, int all) {
        return all == 1 ? first : first + " and " + (all - 1) + " more";
    }

    private static String sentences(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(" "));
    }
}
