package dev.belfry.fleet.controller;

import static dev.belfry.fleet.controller.SmallFleet.PODS;
import static dev.belfry.fleet.controller.SmallFleet.SERVICE;
import static dev.belfry.fleet.controller.SmallFleet.awaitPhase;
import static dev.belfry.fleet.controller.SmallFleet.awaitVerdict;
import static dev.belfry.fleet.controller.SmallFleet.cluster;
import static dev.belfry.fleet.controller.SmallFleet.directory;
import static dev.belfry.fleet.controller.SmallFleet.eventually;
import static dev.belfry.fleet.controller.SmallFleet.fleetStatus;
import static dev.belfry.fleet.controller.SmallFleet.label;
import static dev.belfry.fleet.controller.SmallFleet.names;
import static dev.belfry.fleet.controller.SmallFleet.patchAs;
import static dev.belfry.fleet.controller.SmallFleet.policy;
import static dev.belfry.fleet.controller.SmallFleet.probe;
import static dev.belfry.fleet.controller.SmallFleet.published;
import static dev.belfry.fleet.controller.SmallFleet.replaceAgent;
import static dev.belfry.fleet.controller.SmallFleet.setReady;
import static dev.belfry.fleet.controller.SmallFleet.startAgent;
import static dev.belfry.fleet.controller.SmallFleet.startService;
import static dev.belfry.fleet.controller.SmallFleet.token;
import static dev.belfry.fleet.controller.SmallFleet.writes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belfry.common.findings.Refusal;
import dev.belfry.fleet.overview.Overview;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.Pod;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** What jobs and their scheduler get: ConfigMaps, labels and taints. */
abstract class JobCases {
    @Test
    void aNodeThatIsNotReadyIsPutOffAndLaterGetsTheUcxMapAsItWasTyped() throws IOException {
        setReady("node-c", false);
        eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-c .*NotReady"));
        policy("good", """
                matchExpressions: [{key: name, operator: In, values: [node-a, node-c]}], canaryNodes: 1, maxFailures: 0,
                topologyKey: rack, soakSeconds: 0,
                settings: {mmioMode: db, ucx: {UCX_IB_ETH_PAUSE_ON: "no", RNDV_THRESH: "08192"}}""").ok();
        eventually(() -> assertThat(fleetStatus().out())
                .containsPattern("node-c .*put off: NotReady")
                .containsPattern("good .* 1/2"));
        assertThat(published("node-c")).doesNotContain("RNDV");

        setReady("node-c", true);
        eventually(() -> assertThat(
                        cluster.get("tp", "good").at("/status/nodes/updated").asInt())
                .isEqualTo(2));
        assertThat(published("node-c")).contains("UCX_IB_ETH_PAUSE_ON=no\n", "UCX_RNDV_THRESH=08192\n");
        aBaselineNamespaceAdmitsTheJobThatReadsTheConfigMap();
    }

    @Test
    void aNodeCostsAtMostEightWritesWithItsWitnessItsSoakAndItsLabel() {
        label("node-a", "pool=good");
        label("node-c", "pool=good");
        policy("good", "nodeSelector: {pool: good}, settings: {bfCopyMode: generic}, soakSeconds: 1")
                .ok();
        JsonNode status = awaitPhase("good", "Complete");
        eventually(() ->
                assertThat(labelled(status.path("settingsDigest").asString())).hasSize(2));

        assertThat(status.at("/conditions/5").toString()).contains("\"True\"", "Witnessed");
        // A rollout begins with the policy's status. The audit log may get an earlier write after this test has begun.
        assertThat(writes().dropWhile(write -> !write.resource().equals("transportpolicies/status"))
                        .filter(write -> write.resource().startsWith("node") && write.code() == 200)
                        .filter(write -> !marksALateNode(write))
                        .map(write -> write.name() + " " + write.resource()))
                .hasSizeBetween(14, 16);
    }

    /** A node that takes 3 s to answer, as on a busy machine, costs one more write. DeferralTest covers that one. */
    private static boolean marksALateNode(Kubernetes.Audited write) {
        return write.user().endsWith(":belfry-controller") && write.resource().equals("nodetransports/status");
    }

    private static List<String> labelled(String digest) {
        return names("nodes", "--selector=simulated.belfry.dev/settings-digest=" + digest);
    }

    private static void aBaselineNamespaceAdmitsTheJobThatReadsTheConfigMap() throws IOException {
        String digest = awaitPhase("good", "Complete").path("settingsDigest").asString();
        eventually(() -> assertThat(labelled(digest)).containsExactly("node-a", "node-c"));
        eventually(() -> assertThat(names(
                        "configmaps", "--namespace=jobs", "--selector=simulated.belfry.dev/settings-digest=" + digest))
                .containsExactly("simulated.belfry-good", "simulated.belfry-settings-" + digest));
        JsonNode data = cluster.get("configmap/simulated.belfry-good", "--namespace=jobs")
                .path("data");
        assertThat(data.path("UCX_RNDV_THRESH").asString()).isEqualTo("08192");
        Path volume = Files.createDirectory(directory.resolve("volume"));
        Files.writeString(volume.resolve("ucx.conf"), data.path("ucx.conf").asString());
        assertThat(Command.of(Tools.tool("ucx-1.22", "ucx_info"), "-c")
                        .env("UCX_CONFIG_DIR", volume)
                        .run()
                        .ok())
                .contains("UCX_RC_MLX5_MMIO_MODE=db\n");

        cluster.kubectl("label", "namespace", "jobs", "pod-security.kubernetes.io/enforce=baseline")
                .ok();

        assertThat(create("job.yaml", digest).err()).contains("violates PodSecurity", "hostPath");
        create("job-baseline.yaml", digest).ok();

        JsonNode job = cluster.get("pod/ucx-job", "--namespace=jobs").path("spec");
        String selector = job.path("nodeSelector")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asString())
                .collect(Collectors.joining(","));
        assertThat(names("nodes", "--selector=" + selector)).containsExactly("node-a", "node-c");
        cluster.get("configmap", job.at("/volumes/0/configMap/name").asString(), "--namespace=jobs");
    }

    /** As the how-to does, but with the names that a simulated fleet has. */
    private static Command.Result create(String example, String digest) {
        String manifest = Api.read(Tools.CHECKOUT.resolve("helm/examples").resolve(example))
                .replace("DIGEST", digest)
                .replaceAll("belfry.dev/|belfry-settings-", "simulated.$0");
        return cluster.submit(manifest, "create", "--namespace=jobs");
    }

    @Test
    void theControllersWiderRightsStillCoverOnlyWhatIsBelfrys() {
        setReady("node-c", true);
        cluster.kubectl("create", "configmap", "theirs", "--namespace=jobs").ok();
        assertThat(patchAs(token("first"), "/api/v1/namespaces/jobs/configmaps/theirs", "{\"data\": {\"a\": \"b\"}}"))
                .contains("own ConfigMaps");
        assertThat(patchAs(token("first"), "/api/v1/nodes/node-c/status", "{\"status\": {\"conditions\": []}}"))
                .contains("own labels, taint and condition");
        assertThat(patchAs(
                        token("first"),
                        "/api/v1/nodes/node-c",
                        "{\"spec\": {\"taints\": [{\"key\": \"belfry.dev/verdict\", \"effect\": \"NoExecute\"}]}}"))
                .contains("own labels, taint and condition");
    }

    @Test
    void aFailedVerdictTaintsItsNodeUntilAProbePasses() throws IOException {
        replaceAgent("node-b", "--fault=lost-doorbell");
        probe("node-b");
        eventually(
                () -> assertThat(cluster.kubectl("describe", "node", "node-b").ok())
                        .contains("simulated.belfry.dev/verdict=failed:NoSchedule")
                        .containsPattern("BelfryVerdictFailed +True .*doorbell_lost"));
        assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-b .*Unmanaged +failed +False");
        assertThat(fleetStatus().out()).containsPattern("\nnode-b: .*nothing completed");

        replaceAgent("node-b");
        eventually(() -> PODS.get("node-b").exec(SERVICE, "belfry", "probe").ok());
        eventually(
                () -> assertThat(cluster.kubectl("describe", "node", "node-b").ok())
                        .doesNotContain("verdict=failed", "BelfryVerdictFailed"));
        // The trial job follows the probe.
        eventually(() ->
                assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-b .*Unmanaged +passed +True"));
    }

    @Test
    void aPassEndsWithTheAgentOrThePodAndDoesNotComeBackFromWipedState() throws IOException {
        Pod pod = PODS.get("node-a");
        pod.kill("agent");
        awaitVerdict("node-a", "inconclusive");

        startAgent("node-a");
        eventually(() -> {
            probe("node-a");
            assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-a .*passed +True");
        });
        pod.kill(SERVICE);
        pod.kill("agent");
        try {
            setPodReady("node-a", "False");
            eventually(() ->
                    assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-a .*unknown +False +NoPod"));
            assertThat(names("nodes", "--selector=simulated.belfry.dev/verdict=passed"))
                    .doesNotContain("node-a");
        } finally {
            setPodReady("node-a", "True");
            // The object says what it would if the pod had been replaced before the controller saw it go.
            cluster.kubectl(
                            "patch",
                            "nt",
                            "node-a",
                            "--subresource=status",
                            "--type=merge",
                            "--patch={\"status\": {\"verdict\": {\"outcome\": \"passed\"}}}")
                    .ok();
            for (String volume : List.of("state", "publish")) {
                FileSystemUtils.deleteRecursively(pod.volume(volume));
                Files.createDirectory(pod.volume(volume));
            }
            startService("node-a");
            pod.ready(SERVICE);
        }
        eventually(() -> assertThat(cluster.kubectl("get", "nt", "node-a").ok()).doesNotContain("passed"));
    }

    private static void setPodReady(String pod, String ready) {
        cluster.kubectl(
                        "patch",
                        "pod",
                        pod,
                        "--namespace",
                        Pod.NAMESPACE,
                        "--subresource=status",
                        "--type=merge",
                        "--patch={\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"" + ready
                                + "\"}]}}")
                .ok();
    }

    @Test
    void withTheChartsDefaultsSettingsUnderWhichNoJobStartsAreRefused() {
        policy("bad", "nodeSelector: {}, witness: false, settings: {ucx: {UCX_RC_MLX5_RX_QUEUE_LEN: '65536'}}")
                .ok();

        assertThat(awaitPhase("bad", "Stopped").path("message").asString()).startsWith("node-a failed (ucx_");
        assertThat(published("node-a")).doesNotContain("QUEUE_LEN");
    }

    @Test
    void fleetStatusUsesAPodsAccountAndNamesTheRightThatAnotherLacks() throws IOException {
        assertThat(PODS.get("node-a").exec(SERVICE, "belfry", "fleet", "status").ok())
                .containsPattern("node-c .*Unmanaged +passed");

        String token = cluster.kubectl("create", "token", "default", "--namespace=jobs")
                .ok()
                .strip();
        Path kubeconfig = Files.writeString(directory.resolve("jobs.conf"), cluster.kubeconfigText(token));
        assertThat(catchThrowableOfType(Refusal.class, () -> Overview.read(kubeconfig, null)))
                .hasMessageContaining(
                        "\"system:serviceaccount:jobs:default\" cannot list resource \"transportpolicies\"");
    }
}
