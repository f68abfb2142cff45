package dev.belfry.health.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Nodes that are no plain host with a card, under Debian's UCX 1.13. A pass means that a real job has run. */
class VirtualNodesTest {
    @TempDir
    Path directory;

    @Test
    void aVmWithNoBlueFlamePassesAndItsUcxsMemmoveIsNamed() throws IOException {
        try (TestService vm = new TestService(TestService.withUcx(), "--belfry.canary.enabled=true")
                .start("--simulate=no-blueflame")) {
            JsonNode verdict = vm.awaitVerdict("passed");

            assertThat(verdict.at("/findings/0/code").asString()).isEqualTo("ucx_defect");
            assertThat(vm.reader().get("status").ok().get("findings").toString())
                    .contains("memmove");
        }
    }

    @Test
    void aNewPodWithAnotherVirtualFunctionIsHealthy() throws IOException {
        Path second = Files.createFile(directory.resolve("second"));
        try (TestService pod = new TestService(
                        TestService.withUcx(),
                        "--belfry.canary.enabled=true",
                        "--belfry.simulation.options=--devices=2,--role=virtual-function",
                        "--fault=absent-while=" + directory.resolve("first@mlx5_0"),
                        "--fault=absent-while=" + second + "@mlx5_1")
                .start()) {
            pod.awaitVerdict("passed");
            assertThat(pod.admin().post("devices/accept", null).ok().get("expected"))
                    .isEmpty();
            pod.stop();
            Files.move(second, directory.resolve("first"));
            pod.start();

            assertThat(pod.awaitVerdict("passed").get("lost")).isEmpty();
            assertThat(pod.reader().get("node").ok().at("/devices/0/name").asString())
                    .isEqualTo("mlx5_1");
        }
    }

    @Test
    void anLs64NodeThatLosesGenericCopiesIsRefusedUnderAReleasedUcx() throws IOException {
        Tools.require(Tools.STAGE.resolve("libexec/aarch64"));
        try (TestService vera =
                new TestService(TestService.withUcx(), "--fault=lost-doorbell=blueflame").start("--simulate=ls64")) {
            JsonNode finding = vera.admin().put("config", "mmioMode: auto").refused(422, "doorbell_lost");

            assertThat(finding.get("message").asString()).contains("generic");
        }
    }
}
