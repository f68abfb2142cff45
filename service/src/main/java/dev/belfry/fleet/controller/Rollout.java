package dev.belfry.fleet.controller;

import dev.belfry.common.findings.Code;
import dev.belfry.fleet.controller.Roster.Trait;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Failure;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import dev.belfry.fleet.resources.TransportPolicy;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Decides one policy's next step. At no time are more nodes changing than its budget allows. */
final class Rollout {
    /** A phase, and the nodes that are given an assignment in it. */
    private record Move(Phase phase, int wave, List<Member> chosen) {}

    private final RolloutTerms terms;
    private final TransportPolicy.Spec spec;
    private final Roster roster;
    private final Witnesses witnesses;

    Rollout(RolloutTerms terms) {
        this.terms = terms;
        this.spec = terms.spec();
        this.roster = new Roster(terms);
        this.witnesses = new Witnesses(terms);
    }

    RolloutTerms terms() {
        return terms;
    }

    Roster roster() {
        return roster;
    }

    void add(Member member) {
        roster.add(member);
        witnesses.add(member);
    }

    void remove(Member member) {
        roster.remove(member.name());
        witnesses.remove(member.name());
    }

    /** Plans the next step. {@code policy} is the latest version with these terms, and has the stored status. */
    Plan.Step step(TransportPolicy policy, Instant now) {
        Optional<PolicyStatus> stored = Optional.ofNullable(policy.getStatus())
                .filter(status -> status.settingsDigest().equals(terms.digest()));
        Optional<PolicyStatus> unedited = stored.filter(status -> status.observedGeneration() == policy.generation());
        List<Failure> onRecord =
                (terms.reverting() ? stored : unedited).map(this::stillOnRecord).orElse(List.of());
        // A failed node counts until the policy is edited, also when it has left the selector. Otherwise settings that
        // drive nodes out of the policy would work their way through the fleet.
        long departed = onRecord.stream()
                .filter(failure -> roster.stageOf(failure.node()) != Stage.FAILED)
                .count();
        int failed = count(Stage.FAILED) + (int) departed;
        boolean stopped = failed > spec.failuresAllowed(roster.size())
                || (!onRecord.isEmpty()
                        && unedited.filter(status -> status.phase() == Phase.STOPPED)
                                .isPresent());

        Move move;
        if (!policy.mistakes().isEmpty()) {
            move = stay(Phase.INVALID);
        } else if (terms.reverting()) {
            move = revert();
        } else if (stopped) {
            // No node goes back until this phase is stored, so that a new leader cannot go forward again.
            move = stay(spec.revertOnFailure() && terms.onTrial() ? Phase.REVERTING : Phase.STOPPED);
        } else {
            move = advance();
        }
        // The rollout counts as completed only if more nodes have the settings than were put off.
        boolean completed = stored.filter(PolicyStatus::completed).isPresent()
                || ((move.phase() == Phase.COMPLETE || move.phase() == Phase.DEGRADED)
                        && count(Stage.UPDATED) > count(Stage.DEFERRED));
        var summary =
                new RolloutSummary(policy, roster, move.phase(), counts(move.chosen()), failures(onRecord), failed);
        return new Plan.Step(policy, summary.status(terms.digest(), move.wave(), completed, now), writes(move));
    }

    /** The failures that a stored status names, but for the nodes that timed out and then succeeded after all. */
    private List<Failure> stillOnRecord(PolicyStatus status) {
        return status.failures().stream()
                .filter(failure -> terms.reverting()
                        || roster.stageOf(failure.node()) != Stage.UPDATED
                        || !failure.reason().equals(Code.NODE_TIMEOUT.word()))
                .toList();
    }

    /**
     * The failures for the status. One that is already recorded keeps its position, and during a revert its message
     * too.
     */
    private List<Failure> failures(List<Failure> onRecord) {
        Map<String, Failure> failures = new TreeMap<>();
        onRecord.forEach(failure -> failures.put(failure.node(), failure));
        roster.at(Stage.FAILED).stream().limit(PolicyStatus.FAILURES_MAX).forEach(member -> {
            if (failures.containsKey(member.name())
                    ? !terms.reverting()
                    : failures.size() < PolicyStatus.FAILURES_MAX) {
                failures.put(member.name(), terms.failure(member));
            }
        });
        return List.copyOf(failures.values());
    }

    private Move stay(Phase phase) {
        return new Move(phase, roster.wave(), List.of());
    }

    private Move advance() {
        boolean open = count(Stage.PROGRESSING) > 0;
        if (roster.size() == 0) {
            return stay(Phase.NO_NODES);
        } else if (!open && count(Stage.WAITING) == 0) {
            return stay(reachedEveryWorkingNode() ? Phase.COMPLETE : Phase.DEGRADED);
        } else if (spec.paused()) {
            return stay(Phase.PAUSED);
        }
        List<Member> next =
                take(roster.waiting(), roster.at(Stage.PROGRESSING), member -> !witnesses.serving(member), room(open));
        return new Move(Phase.PROGRESSING, roster.wave() + (open || next.isEmpty() ? 0 : 1), next);
    }

    /** A node that is not ready, or has no driver, starts no job. So a rollout is complete without it. */
    private boolean reachedEveryWorkingNode() {
        int idle =
                count(Stage.DEFERRED) - roster.with(Trait.PUT_OFF_BUT_WORKING).size();
        return count(Stage.UPDATED) > 0 && count(Stage.UPDATED) + idle == roster.size();
    }

    /**
     * How many more nodes the wave can take. A wave that has begun has room only if it was cut short, or a node has
     * come back.
     */
    private int room(boolean open) {
        int updatedInWave = open ? roster.inLastWave(Stage.UPDATED) : 0;
        int inWave = count(Stage.PROGRESSING) + updatedInWave + (open ? roster.inLastWave(Stage.FAILED) : 0);
        int owedToFirstWave = spec.canaries(roster.size()) - (count(Stage.UPDATED) - updatedInWave);
        int budget = spec.budget(roster.size());
        return (owedToFirstWave > 0 ? Math.min(budget, owedToFirstWave) : budget) - inWave;
    }

    private Move revert() {
        if (roster.toRevert().size() == 0 && roster.with(Trait.NOT_BACK).isEmpty()) {
            return stay(Phase.REVERTED);
        }
        Collection<Member> underway = roster.with(Trait.GOING_BACK);
        int room = spec.paused() ? 0 : spec.budget(roster.size()) - underway.size();
        return new Move(Phase.REVERTING, roster.wave(), take(roster.toRevert(), underway, member -> true, room));
    }

    /** The next nodes, all from the rack or zone of those that are underway. */
    private List<Member> take(Lineup lineup, Collection<Member> underway, Predicate<Member> filter, int room) {
        String domain = underway.isEmpty()
                ? null
                : spec.domain(underway.iterator().next().labels());
        return room <= 0 ? List.of() : lineup.take(domain, filter, Math.min(room, Plan.WRITES_MAX));
    }

    /**
     * The wave's assignments, or else the writes for its witnesses. Witnesses are chosen only after all the assignments
     * are written, so that none is a node that is about to change.
     */
    private List<Write> writes(Move move) {
        if (move.chosen().isEmpty()) {
            return witnesses.writes();
        }
        return move.chosen().stream()
                .<Write>map(member -> {
                    NodeAssignment assignment = terms.assignment(member, move.wave());
                    return new Write.Assign(
                            member.enrolled(),
                            Objects.requireNonNull(member.node()).uid(),
                            terms.reverting() ? assignment.reverted() : assignment);
                })
                .toList();
    }

    /** The counts as they will be once {@code chosen} have their assignments. */
    private PolicyStatus.Counts counts(List<Member> chosen) {
        ToIntFunction<Stage> staying = stage -> count(stage)
                - (int) chosen.stream()
                        .filter(member -> roster.stageOf(member.name()) == stage)
                        .count();
        return new PolicyStatus.Counts(
                roster.size(),
                staying.applyAsInt(Stage.UPDATED),
                staying.applyAsInt(Stage.PROGRESSING) + chosen.size(),
                staying.applyAsInt(Stage.WAITING),
                staying.applyAsInt(Stage.FAILED),
                staying.applyAsInt(Stage.REVERTED),
                staying.applyAsInt(Stage.CONFLICTED),
                staying.applyAsInt(Stage.DEFERRED));
    }

    private int count(Stage stage) {
        return roster.at(stage).size();
    }
}
