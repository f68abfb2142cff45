package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Resolver;
import dev.belfry.node.platform.Platform;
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
    private final ProvedNode proved;
    private final PublishedFiles files;
    private final Verifier verifier;
    private final SimulationGuard simulationGuard;
    private final Ledger ledger;
    private final ApplicationEventPublisher events;
    private final Clock clock;

    Applier(
            Revisions revisions,
            Platform platform,
            Validator validator,
            ProvedNode proved,
            PublishedFiles files,
            Verifier verifier,
            SimulationGuard simulationGuard,
            Ledger ledger,
            ApplicationEventPublisher events,
            Clock clock) {
        this.revisions = revisions;
        this.platform = platform;
        this.validator = validator;
        this.proved = proved;
        this.files = files;
        this.verifier = verifier;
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
            return locks.withApplyLock(() -> verifier.during(attempt));
        }
        long startNs = System.nanoTime();
        ApplyEnded.Outcome outcome = ApplyEnded.Outcome.REFUSED;
        try {
            ApplyResult result = request.options().force()
                    ? locks.withWriteLock(() -> forced(attempt))
                    : locks.withApplyLock(() -> verifier.during(attempt));
            outcome = result.changed() ? ApplyEnded.Outcome.APPLIED : ApplyEnded.Outcome.UNCHANGED;
            return result;
        } finally {
            events.publishEvent(new ApplyEnded(outcome, Duration.ofNanos(System.nanoTime() - startNs)));
        }
    }

    /** Writes the published files again from the current revision. Tells whether they had drifted. */
    public boolean republish() {
        return locks.withWriteLock(() -> {
            simulationGuard.check(platform.lastRead().orElse(null), revisions.current());
            return ledger.republish(false);
        });
    }

    /** Sees that the database is still in its place, and that room is set aside for a forced rollback. */
    public void checkDatabaseAndReserve() {
        locks.withWriteLock(() -> {
            simulationGuard.check(platform.lastRead().orElse(null), revisions.current());
            ledger.checkDatabaseAndReserve();
            return true;
        });
    }

    /** Beyond validation and the probes, what would refuse an apply of the resolver's settings. It changes nothing. */
    public List<Finding> obstacles(Resolver resolver) {
        try {
            simulationGuard.check(resolver.node(), revisions.current());
            files.checkWritable();
            return verifier.objections(
                    resolver, files.draft(resolver.settings()).conf());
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

    /** {@code seen} is the count of forced rollbacks when the request came. */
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
        Proof proof = verifier.prove(candidate, draft.conf(), options.force());
        if (options.dryRun() != null) {
            return result(request, candidate, proof, candidate.current());
        }

        Revision next = next(request, candidate, proof);
        return locks.withWriteLock(() -> {
            if (!options.force()) {
                locks.refuseIfForcedSince(seen);
            }
            // A link may have been put in the path during the probes.
            simulationGuard.check(candidate.node(), candidate.current());
            ledger.publish(next, draft);
            ledger.record(next);
            return result(request, candidate, proof, next);
        });
    }

    /** For settings that are live already: mends the files, and probes if the proof asked for is not yet there. */
    private Proof reaffirm(Candidate live, boolean forced) {
        boolean repaired = locks.withWriteLock(() -> ledger.republish(forced));
        Resolver resolver = live.resolver();
        Proof proof = resolver == null || live.verify() == Verify.NONE
                ? Proof.none(live.findings(), live.node())
                : proveAgain(live, resolver);
        if (!forced) {
            locks.withWriteLock(ledger::publishInWaitingPlaces);
        }
        return repaired
                ? proof.with(Finding.info(
                        Code.DRIFT_REPAIRED,
                        files.conf() + " had drifted, and was written again.",
                        "Find what else writes it."))
                : proof;
    }

    private Proof proveAgain(Candidate live, Resolver resolver) {
        if (live.current().revision() == 0) {
            return Proof.none(live.findings(), resolver.node());
        }
        return verifier.standing(live, resolver)
                .filter(standing -> proved.suffices(live.current(), resolver.node(), live.verify()))
                .orElseGet(() -> {
                    Proof proof =
                            verifier.prove(live, files.draft(live.settings()).conf(), false);
                    proved.renew(live.current(), resolver.node(), live.verify());
                    return proof;
                });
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
                proof.verified() || (!candidate.changed() && proved.verified(inForce)),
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
