package dev.belfry.fleet.controller;

import static dev.belfry.fleet.controller.SmallFleet.PODS;
import static dev.belfry.fleet.controller.SmallFleet.SERVICE;
import static dev.belfry.fleet.controller.SmallFleet.awaitPhase;
import static dev.belfry.fleet.controller.SmallFleet.cluster;
import static dev.belfry.fleet.controller.SmallFleet.directory;
import static dev.belfry.fleet.controller.SmallFleet.eventually;
import static dev.belfry.fleet.controller.SmallFleet.fleetStatus;
import static dev.belfry.fleet.controller.SmallFleet.names;
import static dev.belfry.fleet.controller.SmallFleet.patchAs;
import static dev.belfry.fleet.controller.SmallFleet.policy;
import static dev.belfry.fleet.controller.SmallFleet.published;
import static dev.belfry.fleet.controller.SmallFleet.setStatus;
import static dev.belfry.fleet.controller.SmallFleet.startAgent;
import static dev.belfry.fleet.controller.SmallFleet.token;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belfry.common.findings.Refusal;
import dev.belfry.fleet.overview.Overview;
import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** What jobs and their scheduler get: ConfigMaps, labels and taints. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class JobSteps {
    @Test
    @Order(1)
    void aNodeThatIsNotReadyIsPutOffAndLaterGetsTheUcxMapAsItWasTyped() {
        setStatus("node-c", "{'conditions': [{'type': 'Ready', 'status': 'Unknown'}]}");
        eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-c .*NotReady"));
        policy("good", """
                matchExpressions: [{key: pool, operator: In, values: [good]}], canaryNodes: 1, maxFailures: 0,
                topologyKey: rack, soakSeconds: 0,
                settings: {mmioMode: db, ucx: {UCX_IB_ETH_PAUSE_ON: "no", RNDV_THRESH: "08192"}}""").ok();
        eventually(() -> assertThat(fleetStatus().out())
                .containsPattern("node-c .*put off: NotReady")
                .containsPattern("good .* 1/2"));
        assertThat(published("node-c")).doesNotContain("RNDV");

        setStatus("node-c", "{'conditions': [{'type': 'Ready', 'status': 'True'}]}");
        eventually(() -> assertThat(
                        cluster.get("tp", "good").at("/status/nodes/updated").asInt())
                .isEqualTo(2));
        assertThat(published("node-c")).contains("UCX_IB_ETH_PAUSE_ON=no\n", "UCX_RNDV_THRESH=08192\n");
    }

    @Test
    @Order(2)
    void aNodeCostsAtMostEightWritesWithItsWitnessItsSoakAndItsLabel() {
        String before = awaitPhase("good", "Complete").path("settingsDigest").asString();
        eventually(() -> assertThat(labelled(before)).hasSize(2));
        int earlier = cluster.writes().size();
        cluster.kubectl(
                        "patch",
                        "tp",
                        "good",
                        "--type=merge",
                        "--patch={\"spec\": {\"soakSeconds\": 1, \"settings\": {\"bfCopyMode\": \"generic\"}}}")
                .ok();
        JsonNode status = awaitPhase("good", "Complete");
        eventually(() ->
                assertThat(labelled(status.path("settingsDigest").asString())).hasSize(2));

        assertThat(status.at("/conditions/5").toString()).contains("\"True\"", "Witnessed");
        assertThat(cluster.writes().stream()
                        .skip(earlier)
                        .filter(write -> write.resource().startsWith("node") && write.code() == 200)
                        .map(write -> write.name() + " " + write.resource()))
                .hasSizeBetween(14, 16);
    }

    private static List<String> labelled(String digest) {
        return names("nodes", "--selector=simulated.belfry.dev/settings-digest=" + digest);
    }

    @Test
    @Order(3)
    void aBaselineNamespaceAdmitsTheJobThatReadsTheConfigMap() throws IOException {
        String digest = awaitPhase("good", "Complete").path("settingsDigest").asString();
        eventually(() -> assertThat(labelled(digest)).containsExactly("node-a", "node-c"));
        eventually(() -> assertThat(names(
                        "configmaps", "--namespace=jobs", "--selector=simulated.belfry.dev/settings-digest=" + digest))
                .containsExactly("simulated.belfry-good"));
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
        cluster.kubectl("create", "serviceaccount", "default", "--namespace=jobs")
                .ok();
        assertThat(create("job.yaml").err()).contains("violates PodSecurity", "hostPath");
        create("job-baseline.yaml").ok();
    }

    private static Command.Result create(String example) {
        return cluster.kubectl(
                "create",
                "--namespace=jobs",
                "--filename",
                Tools.CHECKOUT.resolve("helm/examples").resolve(example));
    }

    @Test
    @Order(4)
    void theControllersWiderRightsStillCoverOnlyWhatIsBelfrys() {
        cluster.kubectl("create", "configmap", "theirs", "--namespace=jobs").ok();
        assertThat(patchAs(token("second"), "/api/v1/namespaces/jobs/configmaps/theirs", "{\"data\": {\"a\": \"b\"}}"))
                .contains("own ConfigMaps");
        assertThat(patchAs(token("second"), "/api/v1/nodes/node-c/status", "{\"status\": {\"conditions\": []}}"))
                .contains("own labels, taint and condition");
        assertThat(patchAs(
                        token("second"),
                        "/api/v1/nodes/node-c",
                        "{\"spec\": {\"taints\": [{\"key\": \"belfry.dev/verdict\", \"effect\": \"NoExecute\"}]}}"))
                .contains("own labels, taint and condition");
    }

    @Test
    @Order(5)
    void aFailedVerdictTaintsItsNodeUntilAProbePasses() throws IOException {
        eventually(
                () -> assertThat(cluster.kubectl("describe", "node", "node-b").ok())
                        .contains("simulated.belfry.dev/verdict=failed:NoSchedule")
                        .containsPattern("BelfryVerdictFailed +True .*doorbell_lost"));
        assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-b .*Unmanaged +failed +False");

        PODS.get("node-b").stop("agent");
        startAgent("node-b");
        eventually(() -> PODS.get("node-b").exec(SERVICE, "belfry", "probe").ok());
        eventually(
                () -> assertThat(cluster.kubectl("describe", "node", "node-b").ok())
                        .doesNotContain("verdict=failed", "BelfryVerdictFailed"));
        assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-b .*Unmanaged +passed +True");
    }

    @Test
    @Order(6)
    void fleetStatusUsesAPodsAccountAndNamesTheRightThatAnotherLacks() throws IOException {
        assertThat(PODS.get("node-a").exec(SERVICE, "belfry", "fleet", "status").ok())
                .containsPattern("good +Complete");

        String token = cluster.kubectl("create", "token", "default", "--namespace=jobs")
                .ok()
                .strip();
        Path kubeconfig = Files.writeString(directory.resolve("jobs.conf"), cluster.kubeconfigText(token));
        assertThat(catchThrowableOfType(Refusal.class, () -> Overview.read(kubeconfig, null)))
                .hasMessageContaining(
                        "\"system:serviceaccount:jobs:default\" cannot list resource \"transportpolicies\"");
    }
}
