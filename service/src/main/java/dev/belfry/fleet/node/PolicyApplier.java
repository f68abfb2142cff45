package dev.belfry.fleet.node;

import dev.belfry.apply.Applier;
import dev.belfry.apply.ApplyRequest;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Verify;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out an assignment, one step at a time, through the same apply as REST. */
final class PolicyApplier {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyApplier.class);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private final Applier applier;
    private final Revisions revisions;
    private final Platform platform;
    private final PolicyHold hold;
    private final WitnessTrial trial;

    private @Nullable PeerOffer witnessReply;

    /** Steps wait while the driver is reloaded, because each would fail through no fault of the settings. */
    private boolean driverReloading;

    /** When the next step is due. A restart forgets it, and so begins a soak again. */
    private long dueNs;

    PolicyApplier(Applier applier, Revisions revisions, Platform platform, PolicyHold hold, WitnessTrial trial) {
        this.platform = platform;
        this.trial = trial;
        this.applier = applier;
        this.revisions = revisions;
        this.hold = hold;
        Progress progress = hold.progress();
        dueIn(progress != null && progress.state() == NodeState.SOAKING ? soak(progress) : Duration.ZERO);
    }

    /** Takes up what the node's object asks for, which is nothing if there is no object. */
    void accept(@Nullable NodeTransport object) {
        Progress earlier = hold.progress();
        NodeAssignment assignment = object == null ? null : object.spec();
        witnessReply = object == null ? null : object.witnessReply();
        driverReloading = object != null && object.deferredAs(Deferral.DRIVER_RELOADING);
        if (object == null || assignment == null) {
            trial.reset();
            if (earlier != null) {
                LOG.info(
                        "Policy {} has released this node. Its settings stay.",
                        earlier.assignment().policy());
            }
            hold.set(null);
        } else if (earlier == null || !earlier.isFor(object)) {
            trial.reset();
            // The apply lock keeps a local apply from coming between the read of the settings and the start of the
            // hold.
            applier.withApplyLock(() -> {
                hold.set(Progress.begin(
                        object, assignment, earlier, revisions.current().settings()));
                return assignment;
            });
            dueIn(Duration.ZERO);
        }
    }

    /** Takes the next step if it is due. Tells how long until the one after it, if there is one. */
    Optional<Duration> advance() {
        Progress progress = hold.progress();
        if (progress == null
                || !progress.state().underway()
                || (driverReloading && !progress.assignment().revert())) {
            return Optional.empty();
        } else if (System.nanoTime() - dueNs >= 0 || trial.open()) {
            progress = step(progress);
            // A step that a shutdown cut short proves nothing.
            if (Thread.currentThread().isInterrupted()) {
                return Optional.empty();
            }
            hold.set(progress);
        }
        return progress.state().underway()
                ? Optional.of(Duration.ofNanos(dueNs - System.nanoTime()))
                : Optional.empty();
    }

    private Progress step(Progress begun) {
        Progress progress = begun;
        try {
            if (begun.assignment().revert()) {
                return begun.to(NodeState.REVERTED, goBack(begun));
            }
            PodLocalValues.check(begun.target(), platform::readNow);
            if (begun.needsWitness()) {
                progress = begun.with(
                        trial.step(begun.target(), witnessReply, () -> apply(begun, ApplyRequest.DryRun.PROBE)));
                if (progress.needsWitness()) {
                    dueIn(RETRY_AFTER);
                    return progress;
                }
            }
            if (progress.state() == NodeState.SOAKING) {
                boolean overridden = progress.stateWith(revisions.current().settings()) == NodeState.OVERRIDDEN;
                return overridden
                        ? progress.to(NodeState.OVERRIDDEN, List.of())
                        : progress.to(NodeState.APPLIED, apply(progress, ApplyRequest.DryRun.PROBE));
            }
            Progress live = progress.to(progress.onceLive(), apply(progress, null));
            dueIn(soak(progress));
            return live;
        } catch (Refusal refusal) {
            if (isTransient(refusal) || progress.assignment().revert()) {
                dueIn(RETRY_AFTER);
                return progress.to(progress.state(), refusal.findings());
            }
            LOG.warn("Policy {} failed here: {}", progress.assignment().policy(), Text.printable(Text.cause(refusal)));
            return progress.to(NodeState.FAILED, refusal.findings());
        } catch (CancellationException shutdown) {
            return progress;
        } catch (RuntimeException e) {
            LOG.error("Policy {} failed here.", progress.assignment().policy(), e);
            return progress.to(NodeState.FAILED, List.of(Finding.internalError()));
        }
    }

    /**
     * Reverts to the earlier settings. The node ran with them before, so they are applied by force if they cannot be
     * proved now, as when a port is down.
     */
    private List<Finding> goBack(Progress progress) {
        try {
            return apply(progress, null);
        } catch (Refusal unproved) {
            LOG.warn("Going back by force: {}", Text.printable(Text.cause(unproved)));
            return apply(progress, new ApplyRequest.Options(Verify.NONE, null, true, null), ", reverted by force");
        }
    }

    /** Whether the same step may succeed later. */
    static boolean isTransient(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.UNAVAILABLE || refusal.kind() == Refusal.Kind.BUSY;
    }

    private List<Finding> apply(Progress progress, ApplyRequest.@Nullable DryRun dryRun) {
        NodeAssignment assignment = progress.assignment();
        return apply(
                progress,
                new ApplyRequest.Options(assignment.verify(), dryRun, false, null),
                assignment.revert() ? ", reverted" : ", wave " + assignment.wave());
    }

    private List<Finding> apply(Progress progress, ApplyRequest.Options options, String remark) {
        String comment = "TransportPolicy " + progress.assignment().policy() + remark;
        return applier.apply(new ApplyRequest(
                        current -> progress.target(),
                        new ApplyRequest.Origin(PolicyHold.AUTHOR, null, comment),
                        options,
                        revision -> true))
                .findings();
    }

    private static Duration soak(Progress progress) {
        return Duration.ofSeconds(progress.assignment().soakSeconds());
    }

    private void dueIn(Duration delay) {
        dueNs = System.nanoTime() + delay.toNanos();
    }
}
