package dev.belfry.fleet.controller;

import static org.awaitility.Awaitility.await;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.client.Passes;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.Pod;
import dev.belfry.testing.Ports;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The measuring half of bench/fleet: the chart's controller and a real API server, with {@link ScriptedNodes}. Prints {@code name=value} lines.
 */
public final class FleetBenchmark {
    private static final String CONTROLLER = "controller";

    /** Only to end a run that hangs: on a busy machine, a rollout to 10,000 nodes can take an hour. */
    private static final Duration PATIENCE = Duration.ofHours(3);

    /** Longer than the controller ever sleeps. */
    private static final Duration REST = Duration.ofSeconds(65);

    private final Kubernetes cluster;
    private final Connection admin;
    private final int nodes;

    private FleetBenchmark(Kubernetes cluster, Connection admin, int nodes) {
        this.cluster = cluster;
        this.admin = admin;
        this.nodes = nodes;
    }

    /** Takes the number of nodes, a directory to work in, and the rollouts to run: {@code tenths} and {@code singly}. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[1]);
        try (Kubernetes cluster = new Kubernetes(directory.resolve("cluster"))) {
            cluster.start();
            // One token serves every scripted node, which the admission policy would not allow.
            cluster.helm(
                            "install",
                            "belfry",
                            Kubernetes.CHART,
                            "--namespace",
                            Pod.NAMESPACE,
                            "--create-namespace",
                            "--set=admissionPolicies.enabled=false,metrics.port=" + Ports.reserve())
                    .ok();
            String token = cluster.kubectl(
                            "create", "token", "belfry-node", "--duration=24h", "--namespace", Pod.NAMESPACE)
                    .ok()
                    .strip();
            Path nodeConfig = Files.writeString(directory.resolve("node.conf"), cluster.kubeconfigText(token));
            try (Connection admin = connect(cluster.kubeconfig());
                    Connection node = connect(nodeConfig);
                    Pod controller =
                            new Pod(cluster, "deployment/belfry-controller", CONTROLLER, "node-0", directory)) {
                Passes script = ScriptedNodes.play(node);
                new FleetBenchmark(cluster, admin, Integer.parseInt(arguments[0]))
                        .measure(controller, List.of(arguments));
                script.close();
            }
        }
    }

    private static Connection connect(Path kubeconfig) {
        return Cluster.connect(
                new FleetProperties("", kubeconfig.toString(), "", Duration.ofSeconds(300), Duration.ofSeconds(30)));
    }

    private void measure(Pod controller, List<String> rollouts) throws Exception {
        IntStream.range(0, nodes).parallel().forEach(i -> {
            Map<String, String> labels =
                    Map.of("kubernetes.io/hostname", "node-" + i, "kubernetes.io/os", "linux", "rack", "r" + i / 40);
            admin.client()
                    .resource(new NodeBuilder()
                            .withNewMetadata()
                            .withName("node-" + i)
                            .withLabels(labels)
                            .endMetadata()
                            .build())
                    .create();
            admin.client()
                    .resource(new PodBuilder()
                            .withNewMetadata()
                            .withName("node-" + i)
                            .withNamespace(Pod.NAMESPACE)
                            .withLabels(NodePod.LABELS)
                            .endMetadata()
                            .withNewSpec()
                            .withNodeName("node-" + i)
                            .withServiceAccountName("belfry-node")
                            .addNewContainer()
                            .withName("service")
                            .withImage("belfry")
                            .endContainer()
                            .endSpec()
                            .build())
                    .create();
        });
        controller.start(CONTROLLER).ready(CONTROLLER);
        // Nodes are enrolled and labelled in order of name, so the last is the one to ask about.
        String last = IntStream.range(0, nodes)
                .mapToObj(i -> "node-" + i)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> admin.client()
                                .nodes()
                                .withName(last)
                                .get()
                                .getMetadata()
                                .getLabels()
                                .containsKey("simulated.belfry.dev/ls64")
                        && admin.client()
                                .nodes()
                                .withoutLabel("simulated.belfry.dev/ls64")
                                .list()
                                .getItems()
                                .isEmpty());
        System.out.println("enrol_writes=" + writes());

        rollOut(controller, "tenths", "db", "10%");
        if (rollouts.contains("singly")) {
            rollOut(controller, "singly", "bf_post_mt", "1");
        }
        System.out.println("status_bytes="
                + cluster.get("tp", "all").path("status").toString().length());

        long before = writes();
        Thread.sleep(REST.toMillis());
        System.out.println("rest_writes=" + (writes() - before));

        long pid = controller.pid(CONTROLLER);
        String heap = Command.of(Path.of(System.getProperty("java.home"), "bin/jcmd"), pid, "GC.class_histogram")
                .run()
                .ok();
        String limit = cluster.get("deployment/belfry-controller", "--namespace", Pod.NAMESPACE)
                .at("/spec/template/spec/containers/0/resources/limits/memory")
                .asString();
        System.out.println(
                "limit_kb=" + new Quantity(limit).getNumericalAmount().longValue() / 1024);
        System.out.println("heap_bytes=" + number("Total +\\d+ +(\\d+)", heap));
        System.out.println("resident_kb=" + number("VmHWM:\\s+(\\d+)", Api.read(Path.of("/proc/" + pid + "/status"))));
    }

    private void rollOut(Pod controller, String name, String mode, String maxUnavailable) throws InterruptedException {
        long before = writes();
        long policyBefore = policyWrites();
        Duration cpuBefore = cpu(controller);
        try (var policies = admin.watch(TransportPolicy.class, () -> {})) {
            long startNs = System.nanoTime();
            cluster.submit("""
                            apiVersion: belfry.dev/v1alpha1
                            kind: TransportPolicy
                            metadata: {name: all}
                            spec: {nodeSelector: {}, settings: {mmioMode: %s}, maxUnavailable: %s}
                            """.formatted(mode, maxUnavailable), "apply", "--validate=false")
                    .ok();
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(100))
                    .until(() -> Optional.ofNullable(policies.get("all"))
                            .filter(policy ->
                                    policy.settings().mmioMode().word().equals(mode))
                            .filter(policy -> policy.getStatus() != null
                                    && policy.getStatus().observedGeneration() == policy.generation())
                            .filter(policy -> policy.getStatus().phase() == PolicyStatus.Phase.COMPLETE
                                    && policy.getStatus().nodes().updated() == nodes)
                            .isPresent());
            System.out.println(name + "_ms=" + (System.nanoTime() - startNs) / 1_000_000);
        }
        System.out.println(name + "_cpu_ms=" + cpu(controller).minus(cpuBefore).toMillis());
        // The event that announces the end follows the status.
        Thread.sleep(2000);
        System.out.println(name + "_writes=" + (writes() - before));
        System.out.println(name + "_node_writes=" + (writes() - before - (policyWrites() - policyBefore)));
    }

    private static Duration cpu(Pod controller) {
        return ProcessHandle.of(controller.pid(CONTROLLER))
                .orElseThrow()
                .info()
                .totalCpuDuration()
                .orElseThrow();
    }

    /** Refused ones too. The lease's renewals are left out, since they do not depend on the fleet. */
    private long writes() {
        return cluster.writes().stream()
                .filter(write -> !write.resource().equals("leases"))
                .count();
    }

    private static String number(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private long policyWrites() {
        return cluster.writes().stream()
                .filter(write -> write.resource().matches("transportpolicies/status|events"))
                .count();
    }
}
