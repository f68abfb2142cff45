package dev.belfry.fleet.overview;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.model.settings.Settings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** Every policy and node, as the cluster has them now. */
public record Overview(List<Policy> policies, List<Entry> nodes) {
    /**
     * One policy.
     *
     * @param observed whether a controller has seen its latest edit
     */
    public record Policy(
            String name,
            boolean observed,
            Settings settings,
            @Nullable PolicyStatus status) {}

    /**
     * One node.
     *
     * @param conflict the policies that select it, when there are several; else empty
     */
    public record Entry(
            String name,
            @Nullable String policy,
            @Nullable Integer wave,
            NodeState state,
            String reason,
            String message,
            String conflict,
            @Nullable String settingsDigest,
            @Nullable NodeCapabilities capabilities,
            @Nullable NodeVerdict verdict,
            @Nullable Deferral deferred) {

        /** Whether it is changing, or in trouble. */
        public boolean notable() {
            return state.underway() || state.failure() || !conflict.isEmpty() || deferred != null || verdictFailed();
        }

        public boolean verdictFailed() {
            return verdict != null && verdict.failed();
        }

        /** Why rollouts put the node off, or else why its verdict is not {@code passed}. */
        public Optional<String> cause() {
            return deferred != null
                    ? Optional.of(deferred.message())
                    : Optional.ofNullable(verdict)
                            .filter(known -> !known.hasPassed())
                            .map(NodeVerdict::cause);
        }
    }

    /** Refuses as {@code UNAVAILABLE} unless an API server that has Belfry's objects answers. */
    public static Overview read(Path kubeconfig, @Nullable String context) {
        return read(Cluster.fromKubeconfig(kubeconfig, context));
    }

    /** The same, as the service account of the pod whose environment this is. */
    public static Overview readInPod(Map<String, String> env) {
        String account = env.getOrDefault("BELFRY_FLEET_SERVICE_ACCOUNT_DIR", FleetProperties.SERVICE_ACCOUNT_DIR);
        return read(Cluster.inPod(env, Path.of(account)));
    }

    private static Overview read(Config config) {
        // The client would log to standard output, into the middle of the command's JSON.
        LoggingSystem.get(Overview.class.getClassLoader()).setLogLevel("io.fabric8", LogLevel.OFF);
        try (Connection cluster = new Connection(config, Duration.ZERO)) {
            return new Overview(
                    cluster.list(TransportPolicy.class).stream()
                            .map(Overview::policy)
                            .toList(),
                    cluster.list(NodeTransport.class).stream()
                            .map(Overview::entry)
                            .toList());
        } catch (RuntimeException e) {
            int status = e instanceof KubernetesClientException failed ? failed.getCode() : 0;
            boolean denied = status == 401 || status == 403;
            // The body of any other answer is not quoted, since another kind of server may send a whole page.
            String cause = denied || (status <= 0 && e instanceof KubernetesClientException)
                    ? Cluster.cause(e)
                    : status > 0 ? "it answered with HTTP status " + status : "its answer is not an API server's";
            throw new Refusal(
                    denied ? Refusal.Kind.REFUSED : Refusal.Kind.UNAVAILABLE,
                    Finding.error(
                            Code.CLUSTER_UNREACHABLE,
                            "Cannot read the fleet from " + config.getMasterUrl() + ": " + cause + ".",
                            status == 404
                                    ? "Check that it is the right cluster, and install Belfry's Helm chart there."
                                    : status == 403
                                            ? "Give that account the verb list on transportpolicies and nodetransports, in the API group belfry.dev."
                                            : "Check that kubectl get belfry works."));
        }
    }

    private static Policy policy(TransportPolicy policy) {
        PolicyStatus status = policy.getStatus();
        boolean observed = status != null && status.observedGeneration() == policy.generation();
        return new Policy(policy.name(), observed, policy.settings(), status);
    }

    private static Entry entry(NodeTransport node) {
        NodeAssignment spec = node.spec();
        NodeTransport.Report report = node.report();
        String deferred = node.annotation(NodeTransport.DEFERRED);
        return new Entry(
                node.name(),
                spec == null ? null : spec.policy(),
                spec == null ? null : spec.wave(),
                node.state(),
                node.reason(),
                node.message(),
                node.conflict(),
                report.settingsDigest(),
                report.capabilities(),
                report.verdict(),
                deferred.isEmpty() ? null : new Deferral(deferred, node.annotation(NodeTransport.DEFERRED_MESSAGE)));
    }
}
