package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.verdict.Due;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.store.publish.Draft;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Verify;
import jakarta.annotation.PostConstruct;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/** The one way in which settings change, whoever asks: validate, prove, publish, record. A refusal changes nothing. */
@Component
public final class Applier {
    private final ApplyLocks locks = new ApplyLocks();
    private final Revisions revisions;
    private final Platform platform;
    private final Validator validator;
    private final Snapshots snapshots;
    private final PublishedFiles files;
    private final Verifier verifier;
    private final UcxBuilds builds;
    private final SimulationGuard simulationGuard;
    private final Ledger ledger;
    private final ApplicationEventPublisher events;
    private final Clock clock;

    Applier(
            Revisions revisions,
            Platform platform,
            Validator validator,
            Snapshots snapshots,
            PublishedFiles files,
            Verifier verifier,
            UcxBuilds builds,
            SimulationGuard simulationGuard,
            Ledger ledger,
            ApplicationEventPublisher events,
            Clock clock) {
        this.revisions = revisions;
        this.platform = platform;
        this.validator = validator;
        this.snapshots = snapshots;
        this.files = files;
        this.verifier = verifier;
        this.builds = builds;
        this.simulationGuard = simulationGuard;
        this.ledger = ledger;
        this.events = events;
        this.clock = clock;
    }

    @PostConstruct
    void recover() {
        simulationGuard.check(platform.tryReadCached().orElse(null), revisions.current());
        ledger.open();
    }

    /** Applies the request, or throws a {@link Refusal}. */
    public ApplyResult apply(ApplyRequest request) {
        long seen = locks.forcedRollbacks();
        Supplier<ApplyResult> attempt = () -> attempt(request, seen);
        if (request.options().dryRun() == ApplyRequest.DryRun.PLAN) {
            return attempt.get();
        } else if (request.options().dryRun() != null) {
            return locks.withApplyLock(attempt);
        }
        long startNs = System.nanoTime();
        ApplyEnded.Outcome outcome = ApplyEnded.Outcome.REFUSED;
        try {
            ApplyResult result = request.options().force()
                    ? locks.withWriteLock(() -> forced(attempt))
                    : locks.withApplyLock(attempt);
            outcome = result.changed() ? ApplyEnded.Outcome.APPLIED : ApplyEnded.Outcome.UNCHANGED;
            return result;
        } finally {
            events.publishEvent(new ApplyEnded(outcome, Duration.ofNanos(System.nanoTime() - startNs)));
        }
    }

    /** Writes the published files again from the current revision. Returns whether they had drifted. */
    public boolean republish() {
        return locks.withWriteLock(() -> {
            simulationGuard.check(platform.lastRead().orElse(null), revisions.current());
            return snapshots.changing(() -> ledger.republish(false), Evidence.NONE);
        });
    }

    /** Checks that the database file is still there, and that disk space is set aside for a forced rollback. */
    public void checkDatabaseAndReserve() {
        locks.withWriteLock(() -> {
            simulationGuard.check(platform.lastRead().orElse(null), revisions.current());
            ledger.checkDatabaseAndReserve();
            return true;
        });
    }

    /**
     * What would refuse an apply of the settings in force, other than validation and the probes. Any caller with the
     * reader's token can start it, so it is synchronized to run one at a time.
     */
    public synchronized List<Finding> obstacles(Resolver resolver) {
        try {
            simulationGuard.check(resolver.node(), revisions.current());
            files.checkWritable();
            Draft draft = files.draft(resolver.settings());
            // A trial job that has passed under these files is not run again, so that repeated calls put no load on a
            // healthy node.
            UcxBuilds.Answers answers =
                    Due.of(snapshots.look(), Due.Scope.UNPASSED).jobs().isEmpty()
                            ? builds.readBack(resolver.settings(), draft)
                            : builds.tryJobsInForce(resolver.settings(), draft);
            return answers.findings();
        } catch (Refusal refusal) {
            return refusal.findings();
        }
    }

    /** Runs {@code work} after the applies that are waiting, and before any later one that is not forced. */
    public <T> T withApplyLock(Supplier<T> work) {
        return locks.withApplyLock(work);
    }

    /** Runs {@code work} while no apply writes, so that it sees the files and the history in step. */
    public <T> T withWriteLock(Supplier<T> work) {
        return locks.withWriteLock(work);
    }

    private ApplyResult forced(Supplier<ApplyResult> attempt) {
        ApplyResult result = attempt.get();
        locks.countForcedRollback();
        return result;
    }

    /**
     * Carries out one apply. {@code seen} is the count of forced rollbacks when the request arrived, so that a later
     * one can be noticed.
     */
    private ApplyResult attempt(ApplyRequest request, long seen) {
        ApplyRequest.Options options = request.options();
        if (options.dryRun() == null && !options.force()) {
            locks.refuseIfForcedSince(seen);
        }
        Candidate candidate = validator.validate(request);
        if (options.dryRun() == ApplyRequest.DryRun.PLAN) {
            return result(request, candidate, Proof.none(candidate.findings(), candidate.node()), candidate.current());
        } else if (options.dryRun() == null && !candidate.changed()) {
            return result(request, candidate, reaffirm(candidate, options.force()), candidate.current());
        }

        if (!options.force()) {
            files.checkWritable();
        }
        Draft draft = options.force() ? files.forcedDraft(candidate.settings()) : files.draft(candidate.settings());
        Verifier.Verified verified = verifier.prove(candidate, draft, options.force());
        Proof proof = verified.proof();
        if (options.dryRun() != null) {
            return result(request, candidate, proof, candidate.current());
        }

        Revision next = next(request, candidate, proof);
        return locks.withWriteLock(() -> {
            if (!options.force()) {
                locks.refuseIfForcedSince(seen);
            }
            // Check again: someone may have put a symbolic link in the published file's path while the probes ran.
            simulationGuard.check(candidate.node(), candidate.current());
            return snapshots.changing(
                    () -> {
                        ledger.publish(next, draft);
                        ledger.record(next);
                        return result(request, candidate, proof, next);
                    },
                    verified.evidence());
        });
    }

    /**
     * Applies settings that are already in force: repairs the files, and probes unless the proof that was asked for
     * already exists.
     */
    private Proof reaffirm(Candidate live, boolean forced) {
        boolean repaired = locks.withWriteLock(() -> snapshots.changing(() -> ledger.republish(forced), Evidence.NONE));
        Verifier.Verified verified = proveAgain(live);
        Proof proof = verified.proof();
        if (!forced) {
            locks.withWriteLock(() -> snapshots.changing(ledger::publishInWaitingPlaces, verified.evidence()));
        }
        return repaired
                ? proof.with(Finding.info(
                        Code.DRIFT_REPAIRED,
                        files.conf() + " had drifted, and was written again.",
                        "Find what else writes it."))
                : proof;
    }

    private Verifier.Verified proveAgain(Candidate live) {
        if (live.resolver() == null
                || live.verify() == Verify.NONE
                || live.current().revision() == 0) {
            return new Verifier.Verified(Proof.none(live.findings(), live.node()), Evidence.NONE);
        }
        Draft draft = files.draft(live.settings());
        return verifier.standing(live, draft)
                .map(proof -> new Verifier.Verified(proof, Evidence.NONE))
                .orElseGet(() -> verifier.prove(live, draft, false));
    }

    private Revision next(ApplyRequest request, Candidate candidate, Proof proof) {
        return new Revision(
                candidate.revision(),
                clock.instant(),
                request.origin().author(),
                request.origin().user(),
                request.origin().comment(),
                candidate.settings(),
                candidate.settings().digest(),
                candidate.changes(),
                candidate.verify(),
                proof.verified(),
                request.options().force(),
                request.options().restoredFrom(),
                simulationGuard.simulated(proof.node()),
                Json.MAPPER.valueToTree(proof));
    }

    private ApplyResult result(ApplyRequest request, Candidate candidate, Proof proof, Revision inForce) {
        return new ApplyResult(
                inForce.revision(),
                candidate.changed(),
                request.options().dryRun(),
                simulationGuard.simulated(candidate.node()),
                candidate.settings(),
                candidate.settings().digest(),
                candidate.changes(),
                candidate.verify(),
                proof.verified()
                        || (!candidate.changed()
                                && (inForce.verified()
                                        || (proof.extent() != null
                                                && proof.extent().passed() > 0))),
                candidate.effective(),
                proof.findings(),
                proof.probes(),
                proof.readBack(),
                proof.keyReadBack(),
                proof.ucxTraffic(),
                proof.ucxEndpoint(),
                proof.otherBuilds(),
                proof.extent(),
                files.conf().toString());
    }
}
