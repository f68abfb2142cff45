package dev.belfry.fleet.controller;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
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
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Campaigns for the lease, reconciles while it holds it, and campaigns again when it is lost. */
final class Leadership implements SmartLifecycle {
    /** One name for every installation, since policies are cluster-wide. */
    private static final String LEASE = "belfry-controller";

    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final Duration PAUSE = Duration.ofSeconds(2);

    private static final int STOP_SECONDS_MAX = 10;

    private final Connection connection;
    private final KubernetesClient client;
    private final ControllerProperties properties;
    private final RolloutMetrics metrics;
    private final String identity = System.getenv().getOrDefault("HOSTNAME", "belfry") + "_" + UUID.randomUUID();
    private final ThreadPoolTaskScheduler campaigns = new ThreadPoolTaskScheduler();
    private volatile boolean running;
    private @Nullable Reconciler reconciler;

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

    @Override
    public void start() {
        LOG.info("Campaigning for the lease {}/{} at {}.", properties.namespace(), LEASE, client.getMasterUrl());
        running = true;
        campaigns.setThreadNamePrefix("belfry-election-");
        campaigns.setAwaitTerminationSeconds(STOP_SECONDS_MAX);
        campaigns.initialize();
        var unused = campaigns.scheduleWithFixedDelay(this::campaign, PAUSE);
    }

    /** Returns once the lease has been won and lost again. */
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
        try {
            client.leaderElector().withConfig(election).build().run();
        } catch (RuntimeException e) {
            LOG.warn("The election failed: {}.", Cluster.cause(e));
        }
        standDown();
    }

    private synchronized void lead() {
        if (running && reconciler == null) {
            LOG.info("Leading, as {}.", identity);
            metrics.leading(true);
            reconciler = new Reconciler(connection, properties, metrics);
            reconciler.start();
        }
    }

    private synchronized void standDown() {
        if (reconciler != null) {
            reconciler.close();
            reconciler = null;
            metrics.leading(false);
            LOG.info("No longer leading.");
        }
    }

    /** The reconciler ends before the lease is given up, so that two controllers never write at once. */
    @Override
    public void stop() {
        running = false;
        standDown();
        campaigns.shutdown();
    }

    @Override
    public boolean isRunning() {
        return running;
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
