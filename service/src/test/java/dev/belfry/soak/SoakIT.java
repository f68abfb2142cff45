package dev.belfry.soak;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One node with its canary and drift watcher running, and a seeded mix of all that can happen to it. After every step
 * the published file is one whole acknowledged revision, none of those is lost, and the verdict has not passed if a
 * planted fault is in reach of jobs and can be known. At sampled steps a real job is the judge of the verdict. The seed
 * and the number of steps fix the steps; exactly where a kill lands also depends on the machine.
 */
class SoakIT {
    private static final long SEED = Long.getLong("soak.seed", 9476);
    private static final int STEPS = Integer.getInteger("soak.steps", 60);

    /** A long soak has more of the steps that take milliseconds, and the same of those that take seconds, in each deck. */
    private static final int QUICK = Math.max(1, Math.min(30, STEPS / 300));

    private interface Action {
        void run() throws IOException;
    }

    /** @param share how many times it is in each deck, which is shuffled and played to its end */
    private record Step(String name, int share, Action action) {}

    @Test
    void nothingAcknowledgedIsLostAndNoKnownFaultPasses(@TempDir Path directory) throws Exception {
        try (SoakNode node = new SoakNode(directory, new Random(SEED), STEPS)) {
            Operator operator = new Operator(node);
            try (Mishaps mishaps = new Mishaps(node, operator)) {
                operator.mend();
                play(node, deck(operator, mishaps));
            }
            System.out.printf(
                    "Seed %d: %d steps, %d revisions. %s%n", SEED, STEPS, node.acknowledged.revision(), node.counts());
        }
    }

    private static List<Step> deck(Operator operator, Mishaps mishaps) {
        List<Step> steps = List.of(
                new Step("apply", 7 * QUICK, operator::apply),
                new Step("plan", 4 * QUICK, operator::plan),
                new Step("rollback", 3 * QUICK, operator::rollback),
                new Step("forced rollback", 6 * QUICK, operator::forcedRollback),
                new Step("edit the block", 3 * QUICK, mishaps::editBlock),
                new Step("edit UCX's own file", 2 * QUICK, mishaps::editOwnFile),
                new Step("set the clock", 2 * QUICK, mishaps::setClock),
                new Step("free the disk", 2 * QUICK, mishaps::freeDisk),
                new Step("disk error", 2 * QUICK, mishaps::diskError),
                new Step("site edit", 3, mishaps::siteEdit),
                new Step("fill the disk", 2, mishaps::fillDisk),
                new Step("proved apply", 2, operator::provedApply),
                new Step("proved dry run", 1, operator::dryRun),
                new Step("probe", 1, operator::probe),
                new Step("kill the service", 1, mishaps::killService),
                new Step("kill the agent", 1, mishaps::killAgent),
                new Step("delete the database", 1, mishaps::deleteDatabase),
                new Step("hang a card", 1, mishaps::hangCard),
                new Step("hang UCX", 1, mishaps::hangUcx),
                new Step("break a card", 1, mishaps::breakCard),
                new Step("lose a rail", 1, mishaps::loseRail),
                new Step("judge", 3, operator::judge),
                new Step("mend", 3, operator::mend),
                new Step("tokenless load", 1, mishaps::crowd));
        List<Step> deck = new ArrayList<>();
        steps.forEach(step -> deck.addAll(Collections.nCopies(step.share(), step)));
        return deck;
    }

    private static void play(SoakNode node, List<Step> deck) throws IOException {
        for (int done = 0; done < STEPS; done++) {
            if (done % deck.size() == 0) {
                Collections.shuffle(deck, node.random);
            }
            Step step = deck.get(done % deck.size());
            System.out.printf("%s seed %d, step %d: %s%n", Instant.now(), SEED, done + 1, step.name());
            if (node.disk.isFull()) {
                node.disk.fill();
            }
            step.action().run();
            node.count(step.name());
            // The database is checked for every revision so far, so a long soak need not copy it at each step.
            node.acknowledged.check(done % QUICK == 0 || done == STEPS - 1);
            if (node.mustNotPass()) {
                node.assertNotPassed();
                node.count("steps with a known fault in reach");
            } else {
                node.count("steps with none");
            }
        }
    }
}
