package dev.belfry.fleet.controller;

import dev.belfry.common.text.Text;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.Passes;
import dev.belfry.fleet.client.StatusWriter;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One term as leader: watches the cluster afresh, and makes the writes that each {@link Plan} asks for. */
final class Reconciler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    private static final int ERRORS_MAX = 10;

    /** How long one list of writes may go on before the plan is made again, so that a slow server hides no failure. */
    private static final Duration WRITING_MAX = Duration.ofSeconds(1);

    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration AT_REST = Duration.ofMinutes(1);

    /** How far a policy's counts may lag, when nothing else about it has changed. */
    private static final Duration COUNTS_EVERY = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private final RolloutMetrics metrics;
    private final FailureLog failures;
    private final Passes passes = new Passes("belfry-reconciler");
    private final Planner planner;
    private final ClusterView cluster;
    private final StatusWriter<PolicyStatus, TransportPolicy> statuses;
    private long countedNs = System.nanoTime();

    private int written;
    private int errors;

    Reconciler(Connection connection, ControllerProperties properties, RolloutMetrics metrics) {
        this.client = connection.client();
        this.metrics = metrics;
        failures = new FailureLog("write", client);
        cluster = new ClusterView(connection, properties, passes::wake);
        statuses = new StatusWriter<>(cluster.policies());
        planner = new Planner(properties);
    }

    void start() {
        passes.start(() -> cluster.observe().map(this::pass).orElse(TICK));
    }

    /** Makes one pass, and returns how long to wait for a change before the next. */
    private Duration pass(ClusterState observation) {
        Plan plan = planner.plan(observation);

        metrics.show(plan.steps());
        boolean failedBefore = errors > 0;
        written = 0;
        errors = 0;
        boolean countsDue = System.nanoTime() - countedNs > COUNTS_EVERY.toNanos();
        countedNs = countsDue ? System.nanoTime() : countedNs;
        boolean settled = !cluster.partial() && !plan.timed();
        for (Plan.Step step : plan.steps()) {
            settled &= statuses.holds(step.policy(), step.status());
            // The status goes first: it records a stop or a revert, and fails if the policy has been edited since.
            if (store(step.policy(), step.status(), countsDue)) {
                make(step.writes());
            }
        }
        plan.housekeeping().forEach(writes -> make(failedBefore ? shuffled(writes) : writes));
        // Each write changes a cache, and so wakes the next pass.
        return settled && written == 0 && errors == 0 ? AT_REST : TICK;
    }

    /** Writes the status and its events. Tells whether the cluster now holds it, apart from counts that may lag. */
    private boolean store(TransportPolicy policy, PolicyStatus status, boolean countsDue) {
        PolicyStatus stored = policy.getStatus();
        List<PolicyEvent> events = PolicyEvent.between(stored, status);
        boolean onlyCounts =
                stored != null && events.isEmpty() && stored.observedGeneration() == status.observedGeneration();
        if (statuses.holds(policy, status) || (onlyCounts && !countsDue)) {
            return true;
        } else if (!attempt(() -> statuses.write(policy, status))) {
            return false;
        }
        for (PolicyEvent event : events) {
            LOG.info("Policy {}: {}. {}", policy.name(), event.reason(), Text.printable(event.message()));
            attempt(() -> announce(policy, event));
        }
        return true;
    }

    /** A list is cut short when its writes fail or are slow, so the same ones must not always come first. */
    private static List<Write> shuffled(List<Write> writes) {
        List<Write> copy = new ArrayList<>(writes);
        Collections.shuffle(copy);
        return copy;
    }

    private void make(List<Write> writes) {
        long startNs = System.nanoTime();
        int errorsBefore = errors;
        for (Write write : writes) {
            attempt(() -> cluster.make(write));
            if (errors - errorsBefore >= ERRORS_MAX || System.nanoTime() - startNs > WRITING_MAX.toNanos()) {
                return;
            }
        }
    }

    private boolean attempt(Runnable request) {
        if (Thread.currentThread().isInterrupted()) {
            return false;
        }
        try {
            request.run();
            written++;
            metrics.wrote("ok");
            return true;
        } catch (KubernetesClientException e) {
            errors++;
            boolean overtaken = overtaken(e);
            metrics.wrote(overtaken ? "overtaken" : "failed");
            if (!overtaken) {
                failures.warn(e);
            }
            return false;
        }
    }

    /** Whether another writer changed or deleted the object, so that the watch will deliver that. */
    private static boolean overtaken(KubernetesClientException e) {
        // Someone else's ConfigMap with the same name lacks Belfry's label, so the watch will never deliver it.
        boolean nameTaken = e.getStatus() != null
                && "AlreadyExists".equals(e.getStatus().getReason())
                && "configmaps".equals(e.getResourcePlural());
        return (e.getCode() == 409 || e.getCode() == 404) && !nameTaken;
    }

    /** Kubernetes keeps the events of cluster-scoped objects in the namespace "default". */
    private void announce(TransportPolicy policy, PolicyEvent event) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        var object = new EventBuilder()
                .withNewMetadata()
                .withGenerateName("transportpolicy-")
                .withNamespace("default")
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(policy.getApiVersion())
                .withKind(policy.getKind())
                .withName(policy.name())
                .withUid(policy.uid())
                .endInvolvedObject()
                .withType(event.warning() ? "Warning" : "Normal")
                .withReason(event.reason())
                .withMessage(event.message())
                .withNewSource("belfry-controller", null)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        client.resource(object).create();
    }

    @Override
    public void close() {
        passes.close();
        cluster.close();
        metrics.show(List.of());
    }
}
