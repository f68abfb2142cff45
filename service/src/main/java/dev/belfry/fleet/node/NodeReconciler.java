package dev.belfry.fleet.node;

import dev.belfry.apply.ApplyEnded;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.client.Passes;
import dev.belfry.fleet.client.ResourceCache;
import dev.belfry.fleet.client.StatusWriter;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.runs.Run;
import dev.belfry.store.standing.StandingFindings;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;

/** Watches this node's NodeTransport, applies its spec, and writes its status. */
final class NodeReconciler implements SmartLifecycle {

    private static final Duration RECONCILE_EVERY = Duration.ofSeconds(30);

    private final String name;
    private final Connection cluster;
    private final PolicyHold hold;
    private final PolicyApplier policyApplier;
    private final Witness witness;
    private final Reporter reporter;
    private final Passes passes = new Passes("belfry-fleet");
    private volatile @Nullable ResourceCache<NodeTransport> watch;
    private long inTouchNs = System.nanoTime();
    private String trouble = "";

    /** The version of the object on which a write of a pass failed. That write may have arrived all the same. */
    private @Nullable String passSentOn;

    /** This is true at first, because an earlier process may have left a pass. */
    private volatile boolean passOutOfReach = true;

    NodeReconciler(
            FleetProperties properties,
            PolicyHold hold,
            PolicyApplier policyApplier,
            Witness witness,
            Reporter reporter) {
        this.witness = witness;
        this.name = properties.nodeName();
        this.cluster = Cluster.connect(properties);
        this.hold = hold;
        this.policyApplier = policyApplier;
        this.reporter = reporter;
    }

    @Override
    public void start() {
        var cache = cluster.watch(NodeTransport.class, "", Map.of("metadata.name", name), Map.of(), passes::wake);
        var statuses = new StatusWriter<>(cache);
        watch = cache;
        passes.start(() -> reconcile(cache, statuses));
    }

    @EventListener({ApplyEnded.class, StandingFindings.Changed.class, Verdict.class, Run.class})
    void wake() {
        passes.wake();
    }

    /** Makes one pass, and returns how long to wait for a change before the next. */
    private Duration reconcile(
            ResourceCache<NodeTransport> cache, StatusWriter<NodeTransport.Report, NodeTransport> statuses) {
        if (cache.listed()) {
            policyApplier.accept(cache.get(name));
        }
        Duration untilNextStep = policyApplier.advance().orElse(RECONCILE_EVERY);
        trouble = cache.watching() ? "" : "its watch is down";
        NodeTransport object = cache.get(name);
        if (object != null) {
            report(statuses, object);
        } else if (cache.listed()) {
            passOutOfReach = false;
        }
        noteContact();
        return Collections.min(List.of(untilNextStep, trouble.isEmpty() ? RECONCILE_EVERY : Duration.ofSeconds(5)));
    }

    private void report(StatusWriter<NodeTransport.Report, NodeTransport> statuses, NodeTransport object) {
        Progress progress = hold.progress();
        boolean current = progress == null ? object.spec() == null : progress.isFor(object);
        if (!current || Thread.currentThread().isInterrupted()) {
            return;
        }
        NodeTransport.Report report = reporter.report(object, progress, witness.answer(object));
        // Only a final state replaces TimedOut. Otherwise the controller and the node would overwrite each other.
        if (object.state() == NodeState.TIMED_OUT && report.state().underway()) {
            report = report.with(
                    NodeState.TIMED_OUT,
                    object.reason(),
                    object.message(),
                    object.since(reporter.clock().instant()));
        }
        String version = object.getMetadata().getResourceVersion();
        try {
            if (!statuses.holds(object, report) || version.equals(passSentOn)) {
                statuses.write(object, report);
            }
            passSentOn = null;
            passOutOfReach = false;
        } catch (KubernetesClientException e) {
            trouble = Cluster.cause(e);
            passSentOn = report.verdictPassed() ? version : passSentOn;
            passOutOfReach = object.report().verdictPassed() || version.equals(passSentOn);
        }
    }

    /** Whether the API server may hold a pass that is no longer true, and that this node has failed to withdraw. */
    boolean cannotWithdrawPass() {
        return passOutOfReach && reporter.verdicts().now().outcome() != Verdict.Outcome.PASSED;
    }

    private void noteContact() {
        if (trouble.isEmpty()) {
            inTouchNs = System.nanoTime();
            reporter.standing().report(Reporter.SOURCE, List.of());
        } else if (System.nanoTime() - inTouchNs > 2 * RECONCILE_EVERY.toNanos()) {
            Finding finding = Finding.warning(
                    Code.CLUSTER_UNREACHABLE,
                    "This node is out of touch with " + cluster.client().getMasterUrl() + ": " + trouble
                            + ". Its settings stay.",
                    "Check the API server, the network policy, and the node's service account.");
            reporter.standing().report(Reporter.SOURCE, List.of(finding));
        }
    }

    @Override
    public void stop() {
        passes.close();
        Optional.ofNullable(watch).ifPresent(ResourceCache::close);
        watch = null;
        cluster.close();
    }

    @Override
    public boolean isRunning() {
        return watch != null;
    }
}
