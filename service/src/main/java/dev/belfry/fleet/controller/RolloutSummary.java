package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.controller.Roster.Trait;
import dev.belfry.fleet.resources.Condition;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Counts;
import dev.belfry.fleet.resources.PolicyStatus.Failure;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import dev.belfry.fleet.resources.TransportPolicy;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts where a rollout stands into words and conditions.
 *
 * @param failed how many nodes have failed, of which {@code failures} names the first
 */
record RolloutSummary(
        TransportPolicy policy, Roster roster, Phase phase, Counts nodes, List<Failure> failures, int failed) {
    static final String CONFLICT = "Conflict";

    PolicyStatus status(String digest, int wave, boolean completed, Instant now) {
        PolicyStatus stored = policy.getStatus();
        var since = new Condition.Since(stored == null ? List.of() : stored.conditions(), policy.generation(), now);
        String message = message();
        String conflict = conflict();
        String deferral = deferral();
        List<Condition> conditions = List.of(
                since.of("Ready", phase == Phase.COMPLETE, phase.word(), message),
                since.of("Progressing", phase == Phase.PROGRESSING || phase == Phase.REVERTING, phase.word(), ""),
                since.of("Degraded", !failures.isEmpty(), failures.isEmpty() ? "NoFailure" : "NodeFailed", failure()),
                since.of(
                        CONFLICT, !conflict.isEmpty(), conflict.isEmpty() ? "NoOverlap" : "SelectorsOverlap", conflict),
                since.of(
                        "Deferred",
                        !deferral.isEmpty(),
                        deferral.isEmpty() ? "NoneDeferred" : "NodeDeferred",
                        deferral),
                witnessed(since));
        // An Invalid policy keeps the record of its revert, so that undoing the mistake does not begin the rollout
        // again.
        PolicyStatus suspended = phase == Phase.INVALID && stored != null && stored.revertBegun() ? stored : null;
        return new PolicyStatus(
                policy.generation(),
                phase,
                message,
                digest,
                suspended == null ? policy.getSpec().retry() : suspended.retry(),
                wave,
                completed,
                suspended != null,
                lastCompleted(completed),
                nodes,
                failures,
                conditions);
    }

    private PolicyStatus.@Nullable Completed lastCompleted(boolean completed) {
        // Jobs are not given settings that most of the nodes lack.
        if (completed && phase != Phase.INVALID && 2 * nodes.updated() > nodes.selected()) {
            return new PolicyStatus.Completed(
                    policy.settings(), !roster.with(Trait.UPDATED_SIMULATED).isEmpty(), policy.generation());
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
            case PROGRESSING, PAUSED, COMPLETE ->
                sentences(
                        progress,
                        about(Trait.RELOADING, "The wave waits for the driver of %s to be reloaded."),
                        deferral());
            case STOPPED, REVERTED -> failure();
            case REVERTING ->
                sentences(
                        policy.getSpec().paused() ? "Paused while going back." : "",
                        failure(),
                        about(Trait.NOT_BACK, "The new settings may still be live on %s."));
            case DEGRADED -> sentences(failure(), conflict(), deferral());
        };
    }

    private String failure() {
        if (failures.isEmpty()) {
            return "";
        }
        Failure first = failures.get(0);
        return andOthers(first.node(), Math.max(failed, failures.size())) + " failed (" + first.reason() + "): "
                + first.message();
    }

    private String conflict() {
        Collection<Member> shared = roster.with(Trait.SHARED);
        if (shared.isEmpty()) {
            return "";
        }
        Member first = shared.iterator().next();
        return "Several policies (" + String.join(", ", first.policies()) + ") select "
                + andOthers(first.name(), shared.size()) + ", so none changes "
                + (shared.size() == 1 ? "it." : "them.");
    }

    /** Describes the nodes that are put off. It names one that can still start jobs, if there is any. */
    private String deferral() {
        Collection<Member> deferred = roster.at(Stage.DEFERRED);
        if (deferred.isEmpty()) {
            return "";
        }
        Collection<Member> working = roster.with(Trait.PUT_OFF_BUT_WORKING);
        Member first = (working.isEmpty() ? deferred : working).iterator().next();
        Deferral cause = requireNonNull(first.deferral());
        return andOthers(first.name(), deferred.size()) + (deferred.size() == 1 ? " is" : " are") + " put off ("
                + cause.reason() + "): " + cause.message();
    }

    private Condition witnessed(Condition.Since since) {
        String unprobed = about(
                Trait.UPDATED_WITHOUT_PROBE,
                "Nothing was probed on %s: under these settings, jobs there use no mlx5 rail.");
        String alone =
                about(Trait.UPDATED_WITHOUT_WITNESS, "%s proved the settings on loopback alone, with no witness.");
        if (!unprobed.isEmpty()) {
            return since.of(PolicyStatus.WITNESSED, false, "NothingProbed", sentences(unprobed, alone));
        } else if (!policy.getSpec().witness()) {
            return since.of(PolicyStatus.WITNESSED, false, "TurnedOff", "");
        }
        return since.of(PolicyStatus.WITNESSED, alone.isEmpty(), alone.isEmpty() ? "NoneSkipped" : "NoWitness", alone);
    }

    /** The sentence, with the nodes that have the trait in place of its {@code %s}. Empty if none has. */
    private String about(Trait trait, String sentence) {
        Collection<Member> members = roster.with(trait);
        return members.isEmpty()
                ? ""
                : sentence.replace("%s", andOthers(members.iterator().next().name(), members.size()));
    }

    private static String andOthers(String first, int all) {
        return all == 1 ? first : first + " and " + (all - 1) + " more";
    }

    private static String sentences(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(" "));
    }
}
