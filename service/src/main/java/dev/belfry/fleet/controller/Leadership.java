package dev.belfry.fleet.controller;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.Wakeup;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;

/** Campaigns for the lease, reconciles while it holds it, and campaigns again when it is lost. */
final class Leadership implements AutoCloseable {
    /** One name for every installation, since policies are cluster-wide. */
    private static final String LEASE = "belfry-controller";

    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final Duration PAUSE = Duration.ofSeconds(2);

    private final Connection connection;
    private final KubernetesClient client;
    private final ControllerProperties properties;
    private final RolloutMetrics metrics;
    private final String identity = System.getenv().getOrDefault("HOSTNAME", "belfry") + "_" + UUID.randomUUID();
    private final Thread campaigner = new Thread(this::campaign, "belfry-election");
    private @Nullable Thread reconciler;

    Leadership(Connection connection, ControllerProperties properties, RolloutMetrics metrics) {
        this.connection = connection;
        // A request that hangs must leave time for another before the lease has to be given up.
        var hurried = new RequestConfigBuilder(
                        connection.client().getConfiguration().getRequestConfig())
                .withRequestTimeout(
                        (int) properties.leaseDuration().dividedBy(3).toMillis())
                .build();
        this.client = connection.client().newClient(hurried).adapt(KubernetesClient.class);
        this.properties = properties;
        this.metrics = metrics;
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        LOG.info("Campaigning for the lease {}/{} at {}.", properties.namespace(), LEASE, client.getMasterUrl());
        campaigner.start();
    }

    private void campaign() {
        Duration lease = properties.leaseDuration();
        var election = new LeaderElectionConfigBuilder()
                .withName(LEASE)
                .withLock(new LoggingLock())
                .withLeaseDuration(lease)
                .withRenewDeadline(lease.multipliedBy(2).dividedBy(3))
                .withRetryPeriod(lease.multipliedBy(2).dividedBy(15))
                .withReleaseOnCancel(true)
                .withLeaderCallbacks(new LeaderCallbacks(this::lead, this::standDown, leader -> {}))
                .build();
        do {
            try {
                client.leaderElector().withConfig(election).build().run();
            } catch (RuntimeException e) {
                LOG.warn("The election failed: {}.", Cluster.cause(e));
            }
            standDown();
        } while (pause());
    }

    private synchronized void lead() {
        if (reconciler == null) {
            LOG.info("Leading, as {}.", identity);
            metrics.leading(true);
            reconciler = new Thread(this::reconcile, "belfry-reconciler");
            reconciler.start();
        }
    }

    private synchronized void standDown() {
        if (reconciler != null) {
            Wakeup.stop(reconciler);
            reconciler = null;
            metrics.leading(false);
            LOG.info("No longer leading.");
        }
    }

    private void reconcile() {
        do {
            try (Reconciler term = new Reconciler(connection, properties, metrics)) {
                term.run();
            } catch (InterruptedException deposed) {
                return;
            } catch (RuntimeException e) {
                LOG.error("Reconciling failed. Starting again from the cluster's state.", e);
            }
        } while (pause());
    }

    /** False once the thread is told to end. */
    private static boolean pause() {
        try {
            Thread.sleep(PAUSE.toMillis());
            return true;
        } catch (InterruptedException ending) {
            return false;
        }
    }

    @Override
    public void close() {
        standDown();
        Wakeup.stop(campaigner);
    }

    /** Logs one line for a failure. The elector's own log, a stack trace at every attempt, is turned off. */
    private final class LoggingLock extends LeaseLock {
        private final FailureLog failures = new FailureLog("take the lease", client);

        LoggingLock() {
            super(properties.namespace(), LEASE, identity);
        }

        @Override
        public synchronized @Nullable LeaderElectionRecord get(KubernetesClient api) {
            try {
                return super.get(api);
            } catch (KubernetesClientException e) {
                throw failures.warn(e);
            }
        }

        @Override
        public synchronized void create(KubernetesClient api, LeaderElectionRecord first) {
            try {
                super.create(api, first);
            } catch (KubernetesClientException e) {
                throw failures.warn(e);
            }
        }
    }
}
