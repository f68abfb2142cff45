package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.WitnessProof;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes that one policy selects, filed by what its rollout asks about them, so that no question scans the fleet. */
final class Roster {
    /** What may be true of a node, beside its {@link Stage}. */
    enum Trait {
        /** Several policies select it. */
        SHARED,
        /** It is put off, and can start jobs meanwhile. */
        PUT_OFF_BUT_WORKING,
        /** It holds up its wave until its driver is back. */
        RELOADING,
        UPDATED_SIMULATED,
        UPDATED_WITHOUT_WITNESS,
        UPDATED_WITHOUT_PROBE,
        /** It has been told to go back, and has not. */
        NOT_BACK,
        /** It has been told to go back, and is still at work on that: it has neither failed nor been put off. */
        GOING_BACK
    }

    private final RolloutTerms terms;
    private final Map<String, Stage> stageOf = new HashMap<>();
    private final Map<Stage, NavigableMap<String, Member>> stages = new EnumMap<>(Stage.class);
    private final Map<Trait, NavigableMap<String, Member>> traits = new EnumMap<>(Trait.class);

    /** By wave, how many of its nodes are at each stage. */
    private final NavigableMap<Integer, Map<Stage, Integer>> waves = new TreeMap<>();

    private final Lineup waiting = new Lineup();
    private final Lineup toRevert = new Lineup();

    Roster(RolloutTerms terms) {
        this.terms = terms;
        Stream.of(Stage.values()).forEach(stage -> stages.put(stage, new TreeMap<>()));
        Stream.of(Trait.values()).forEach(trait -> traits.put(trait, new TreeMap<>()));
    }

    void add(Member member) {
        Stage stage = terms.stage(member);
        if (stage == Stage.GONE) {
            return;
        }
        stageOf.put(member.name(), stage);
        requireNonNull(stages.get(stage)).put(member.name(), member);
        Stream.of(Trait.values())
                .filter(trait -> has(trait, member, stage))
                .forEach(trait -> requireNonNull(traits.get(trait)).put(member.name(), member));
        countInWave(member, stage, 1);

        String domain = terms.spec().domain(member.labels());
        if (stage == Stage.WAITING && member.object() != null && !member.lost()) {
            // Nodes that an earlier attempt left changing or failed go first: they are at risk already, and test the
            // fix.
            NodeState state = member.enrolled().state();
            waiting.add(member, state.underway() ? 0 : state.failure() ? 1 : 2, domain);
        }
        if (terms.reverting()
                && terms.mayHaveUnfinishedSettings(member)
                && !member.assignment().revert()) {
            // Those that can answer go first, so that a dead node does not keep them waiting.
            boolean silent = member.deferral() != null || member.enrolled().state() == NodeState.TIMED_OUT;
            toRevert.add(member, silent ? 1 : 0, domain);
        }
    }

    /** Does nothing for a node that is not on the roster. */
    void remove(String name) {
        Stage stage = stageOf.remove(name);
        if (stage != null) {
            countInWave(requireNonNull(requireNonNull(stages.get(stage)).remove(name)), stage, -1);
            traits.values().forEach(members -> members.remove(name));
            waiting.remove(name);
            toRevert.remove(name);
        }
    }

    private boolean has(Trait trait, Member member, Stage stage) {
        NodeVerdict verdict = member.report().verdict();
        boolean probedNothing = verdict != null && verdict.skipped();
        return switch (trait) {
            case SHARED -> member.conflicted();
            case PUT_OFF_BUT_WORKING ->
                stage == Stage.DEFERRED
                        && !member.deferredAs(Deferral.NOT_READY)
                        && !member.deferredAs(Deferral.DRIVER_RELOADING);
            case RELOADING -> stage == Stage.PROGRESSING && member.deferredAs(Deferral.DRIVER_RELOADING);
            case UPDATED_SIMULATED -> stage == Stage.UPDATED && member.report().simulated();
            case UPDATED_WITHOUT_WITNESS -> stage == Stage.UPDATED && !probedNothing && hadNoWitness(member);
            case UPDATED_WITHOUT_PROBE -> stage == Stage.UPDATED && probedNothing;
            case NOT_BACK ->
                terms.reverting()
                        && terms.mayHaveUnfinishedSettings(member)
                        && member.assignment().revert();
            case GOING_BACK -> stage == Stage.PROGRESSING && member.assignment().revert();
        };
    }

    /** Whether the node went without a witness that it needed. One that already had the settings needed none. */
    private static boolean hadNoWitness(Member member) {
        WitnessProof proof = member.report().witness();
        return proof == null ? !member.assignment().witness() : proof.reached().isEmpty();
    }

    private void countInWave(Member member, Stage stage, int change) {
        if (terms.assigned(member)) {
            int wave = member.assignment().wave();
            Map<Stage, Integer> counts = waves.computeIfAbsent(wave, key -> new EnumMap<>(Stage.class));
            counts.merge(stage, change, (count, more) -> count + more == 0 ? null : count + more);
            if (counts.isEmpty()) {
                waves.remove(wave);
            }
        }
    }

    int size() {
        return stageOf.size();
    }

    /** Null for a node that is not on the roster. */
    @Nullable
    Stage stageOf(String name) {
        return stageOf.get(name);
    }

    /** In order of name. */
    Collection<Member> at(Stage stage) {
        return requireNonNull(stages.get(stage)).values();
    }

    /** In order of name. */
    Collection<Member> with(Trait trait) {
        return requireNonNull(traits.get(trait)).values();
    }

    /** The last wave that has begun, or 0. */
    int wave() {
        return waves.isEmpty() ? 0 : waves.lastKey();
    }

    int inLastWave(Stage stage) {
        return waves.isEmpty() ? 0 : waves.lastEntry().getValue().getOrDefault(stage, 0);
    }

    /** The nodes that can be given the settings, in the order in which they get them. */
    Lineup waiting() {
        return waiting;
    }

    /** The nodes that have yet to be told to go back. Empty unless the rollout is being reverted. */
    Lineup toRevert() {
        return toRevert;
    }
}
