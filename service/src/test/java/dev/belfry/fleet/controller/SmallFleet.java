package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.model.settings.Settings;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.Pod;
import dev.belfry.testing.Ports;
import dev.belfry.testing.SilentProxy;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;

/**
 * The chart on a real API server, with its controller and three of its nodes running under their own service accounts.
 * node-d has no pod, and login is outside the fleet.
 * Pods reach the API server through proxies.
 */
final class SmallFleet {
    static final String CONTROLLER = "controller";
    static final String SERVICE = "service";
    static final Map<String, Pod> PODS = new TreeMap<>();

    static final List<String> RUNNING = List.of("node-a", "node-b", "node-c");

    private static final Set<String> FAULTY = new HashSet<>();
    private static int writesBefore;

    static Path directory;

    static Kubernetes cluster;
    static SilentProxy nodesNetwork;
    static SilentProxy controllersNetwork;

    private SmallFleet() {}

    static void install(Path scratch) throws Exception {
        // A node passes only if other users can read what it publishes.
        directory = Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxr-xr-x"));
        cluster = new Kubernetes(directory.resolve("cluster"));
        cluster.start();
        nodesNetwork = new SilentProxy(cluster.port());
        controllersNetwork = new SilentProxy(cluster.port());
        cluster.kubectl("create", "namespace", "jobs").ok();
        cluster.kubectl("create", "serviceaccount", "default", "--namespace=jobs")
                .ok();
        assertThat(cluster.helm(
                                "install",
                                "belfry",
                                Kubernetes.CHART,
                                "--namespace",
                                Pod.NAMESPACE,
                                "--create-namespace",
                                "--set=simulate=true,nodeSelector.rdma=yes,controller.leaseSeconds=6,metrics.port="
                                        + Ports.reserve(),
                                "--set=dashboards.enabled=true,publishTo={jobs},taintFailedNodes.enabled=true",
                                "--set-json=service.properties={\"belfry.agent.handshake-timeout\": \"30s\", \"belfry.drift.interval\": \"2s\"}")
                        .ok())
                .contains("SIMULATED", "/var/lib/belfry-ucx-simulated");
        createNodes();
        startController("first");
        for (String node : RUNNING) {
            startNode(node);
        }
        RUNNING.forEach(node -> PODS.get(node).ready(SERVICE));
        PODS.get("first").ready(CONTROLLER);
    }

    /** Makes each Node anew, so that it has no label, taint or condition from before. The controller enrols it again. */
    private static void createNodes() {
        cluster.kubectl("delete", "transportpolicies,nodes", "--all", "--wait=false")
                .ok();
        String nodes = Stream.of("node-a", "node-b", "node-c", "node-d")
                .map(
                        "{apiVersion: v1, kind: Node, metadata: {name: %1$s, labels: {rdma: 'yes', name: %1$s}}}\n---\n"
                                ::formatted)
                .collect(Collectors.joining());
        cluster.submit(
                        "---\n" + nodes + "{apiVersion: v1, kind: Node, metadata: {name: login}}",
                        "create",
                        "--validate=false")
                .ok();
    }

    /** Undoes whatever a test did, though it may have failed halfway. */
    static void reset() throws IOException {
        nodesNetwork.resume();
        controllersNetwork.resume();
        createNodes();
        eventually(() -> assertThat(cluster.get("nt").findValues("policy")).isEmpty());
        for (String node : RUNNING) {
            Files.deleteIfExists(portFile(node));
            if (FAULTY.remove(node) || !PODS.get(node).runs("agent")) {
                replaceAgent(node);
            }
        }
        for (String node : RUNNING) {
            eventually(() -> {
                if (published(node).contains("\nUCX_")) {
                    api(node).post("revisions/0/restore?force=true", null).ok();
                }
                if (!api(node)
                        .get("status")
                        .ok()
                        .at("/verdict/outcome")
                        .asString()
                        .equals("passed")) {
                    probe(node);
                }
                assertThat(api(node).get("status").ok().at("/verdict/outcome").asString())
                        .isEqualTo("passed");
            });
        }
        // Without the digest, the label could be a pass from before the restore.
        String passed =
                "simulated.belfry.dev/verdict=passed,simulated.belfry.dev/settings-digest=" + Settings.NONE.digest();
        eventually(() -> assertThat(names("nodes", "--selector=" + passed)).isEqualTo(RUNNING));
        writesBefore = cluster.writes().size();
    }

    static void probe(String node) {
        api(node).post("runs?wait=true", "{\"kind\": \"doorbell\"}").ok();
    }

    static void stop() throws IOException {
        PODS.values().forEach(Pod::close);
        nodesNetwork.close();
        controllersNetwork.close();
        cluster.close();
        try (Stream<Path> files = Files.walk(directory, 2)) {
            files.filter(file -> file.toString().matches(".*/(service|agent|controller)\\.log"))
                    .forEach(log -> System.out.println("==> " + directory.relativize(log) + "\n" + Api.read(log)));
        }
    }

    static void startController(String name) throws IOException {
        PODS.put(
                name,
                new Pod(cluster, "deployment/belfry-controller", name, "login", directory)
                        .behind(controllersNetwork)
                        .start(CONTROLLER));
    }

    private static void startNode(String node) throws IOException {
        PODS.put(node, new Pod(cluster, "daemonset/belfry", node, node, directory).behind(nodesNetwork));
        startAgent(node);
        startService(node);
    }

    static void startAgent(String node, String... faults) throws IOException {
        PODS.get(node).start("agent", line -> {
            line.add(1, "--node=" + (1 + node.charAt(node.length() - 1) - 'a'));
            line.add(1, "--fault=port-down-while=" + portFile(node));
            line.addAll(1, List.of(faults));
        });
    }

    /** Returns once the service has met the new agent. Until then, its status may still show the old one as up. */
    static void replaceAgent(String node, String... faults) throws IOException {
        PODS.get(node).stop("agent");
        JsonNode oldPid = api(node).get("status").ok().at("/agent/pid");
        startAgent(node, faults);
        if (faults.length > 0) {
            FAULTY.add(node);
        }
        eventually(() -> {
            api(node).get("node").ok();
            JsonNode agent = api(node).get("status").ok().path("agent");
            assertThat(agent.path("state").asString()).isEqualTo("up");
            assertThat(agent.path("pid")).isNotEqualTo(oldPid);
        });
    }

    /** The software NIC follows the file a moment later, and only a probe after that makes the service notice. */
    static void takePortDown(String node) throws IOException {
        Files.createFile(portFile(node));
        eventually(() -> {
            probe(node);
            assertThat(api(node).get("status").ok().at("/verdict/outcome").asString())
                    .isEqualTo("failed");
        });
    }

    private static Path portFile(String node) {
        return directory.resolve(node + ".port-down");
    }

    /** Gives the chart's notes. */
    static String upgrade(String values) {
        return cluster.helm(
                        "upgrade",
                        "belfry",
                        Kubernetes.CHART,
                        "--namespace",
                        Pod.NAMESPACE,
                        "--reset-then-reuse-values",
                        "--set=" + values)
                .ok();
    }

    static String token(String pod) {
        return Api.read(PODS.get(pod).volume("service-account").resolve("token"));
    }

    /** These pods share one loopback, so the API's port alone cannot be the chart's. */
    static void startService(String node) throws IOException {
        PODS.get(node).start(SERVICE, line -> line.add("--port=0"));
    }

    static boolean leads(Pod pod) {
        return pod.runs(CONTROLLER)
                && pod.port(CONTROLLER, "metrics")
                        .get("/actuator/prometheus")
                        .body()
                        .contains("belfry_controller_leader 1");
    }

    static Api api(String node) {
        Pod pod = PODS.get(node);
        return new Api(
                Api.read(pod.volume("state").resolve("url")),
                Api.read(pod.volume("tokens").resolve("admin.token")),
                Map.of());
    }

    static int revision(String node) {
        return api(node).get("config").ok().path("revision").asInt();
    }

    static String published(String node) {
        Path file = PODS.get(node).volume("publish").resolve("ucx.conf");
        return Files.exists(file) ? Api.read(file) + "\n" : "";
    }

    static Pod leader() {
        return await().atMost(Duration.ofMinutes(2))
                .until(() -> PODS.values().stream().filter(SmallFleet::leads).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    /** The writes of this test. */
    static Stream<Kubernetes.Audited> writes() {
        return cluster.writes().stream().skip(writesBefore);
    }

    /** The nodes whose spec the controller has written in this test, in order. */
    static List<String> assignments() {
        return writes().filter(write ->
                        write.verb().equals("patch") && write.patch().contains("\"/spec\"") && write.code() == 200)
                .map(Kubernetes.Audited::name)
                .toList();
    }

    static Command.Result policy(String name, String spec) {
        return cluster.submit(
                "apiVersion: belfry.dev/v1alpha1\nkind: TransportPolicy\nmetadata: {name: %s}\nspec: {%s}"
                        .formatted(name, spec),
                "apply");
    }

    /** {@code spec} is a merge patch, with ' for ". */
    static void edit(String policy, String spec) {
        cluster.kubectl("patch", "tp", policy, "--type=merge", "--patch={\"spec\": " + spec.replace('\'', '"') + "}")
                .ok();
    }

    static Command.Result fleetStatus() {
        return Command.of(Tools.DIST.resolve("bin/belfry"), "fleet", "status", "--kubeconfig", cluster.kubeconfig())
                .run();
    }

    /** kubectl reads an object before it patches it, which a node may not do, so this goes to the wire. */
    static String patchAs(String token, String path, String patch) {
        return Command.of(
                        Tools.system("curl"),
                        "--silent",
                        "--noproxy",
                        "*",
                        "--cacert",
                        cluster.certificate(),
                        "--request",
                        "PATCH",
                        "--oauth2-bearer",
                        token,
                        "--header",
                        "Content-Type: application/merge-patch+json",
                        "--data",
                        patch,
                        "https://127.0.0.1:" + cluster.port() + path)
                .run()
                .ok();
    }

    static void setStatus(String node, String status) {
        cluster.kubectl(
                        "patch",
                        "node",
                        node,
                        "--subresource=status",
                        "--type=merge",
                        "--patch={\"status\": " + status.replace('\'', '"') + "}")
                .ok();
    }

    static void setReady(String node, boolean ready) {
        setStatus(node, "{'conditions': [{'type': 'Ready', 'status': '" + (ready ? "True" : "Unknown") + "'}]}");
    }

    static void label(String node, String label) {
        cluster.kubectl("label", "node", node, label, "--overwrite").ok();
    }

    static List<String> names(Object... what) {
        return cluster.get(what)
                .path("items")
                .valueStream()
                .map(item -> item.at("/metadata/name").asString())
                .toList();
    }

    static JsonNode awaitPhase(String policy, String phase) {
        eventually(() -> {
            JsonNode object = cluster.get("tp", policy);
            JsonNode status = object.path("status");
            assertThat(status.path("observedGeneration")).isEqualTo(object.at("/metadata/generation"));
            assertThat(status.path("phase").asString("")).as(status.toString()).isEqualTo(phase);
        });
        return cluster.get("tp", policy).path("status");
    }

    /** Waits for the node's own answer. The controller writes a state for a node that is late, but no generation. */
    static void awaitState(String node, String state) {
        eventually(() -> {
            JsonNode object = cluster.get("nt", node);
            assertThat(object.at("/status/observedGeneration")).isEqualTo(object.at("/metadata/generation"));
            assertThat(object.at("/status/state").asString("")).isEqualTo(state);
        });
    }

    static void awaitVerdict(String node, String outcome) {
        eventually(() -> assertThat(
                        cluster.get("nt", node).at("/status/verdict/outcome").asString(""))
                .isEqualTo(outcome));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(400))
                .untilAsserted(assertion);
    }
}
