package dev.belfry.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Api;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** UCX's DEVX path hangs on db_lock, so that mode is proved only where jobs cannot take that path. */
class DbLockTest {
    @RegisterExtension
    static final TestService service =
            new TestService("--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info"), "--belfry.drift.interval=100ms");

    @ParameterizedTest
    @ValueSource(strings = {"mmioMode: db_lock", "transports: {dc_mlx5: {mmioMode: db_lock}}"})
    void itIsRefusedWhereJobsCanTakeDevx(String settings) {
        JsonNode finding = service.admin().put("config", settings).refused(422, "ucx_defect");

        assertThat(finding.get("fix").asString()).contains("Use db", "UCX_IB_MLX5_DEVX=no");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "transports: {ud_mlx5: {mmioMode: db_lock}}",
                "{mmioMode: db_lock, ucx: {IB_MLX5_DEVX: no, FENCE_MODE: weak}}"
            })
    void itIsProvedWhereTheyCannot(String settings) {
        JsonNode result = service.admin().put("config", settings).ok();

        assertThat(ApplyTest.passed(result)).contains("rc_mlx5 verbs db_lock").doesNotContain("rc_mlx5 devx db_lock");
    }

    @Test
    void withNoProofItIsPublishedButStandsAsAFindingAndItsJobFailsTheVerdict() throws IOException {
        Api.Response unproved = service.admin().put("config?verify=none", "mmioMode: db_lock");
        assertThat(unproved.codes()).contains("ucx_defect");
        service.admin().put("config", "mmioMode: db").ok();
        String restore = "revisions/" + unproved.ok().get("revision") + "/restore";
        service.admin().post(restore, null).refused(422, "ucx_defect");
        service.admin().post(restore + "?force=true", null).ok();

        service.stop();
        Files.delete(service.publishedFile());
        Api api = service.start().admin();
        api.post("runs?wait=true", "{\"kind\": \"doorbell\"}").ok();

        assertThat(service.publishedFile()).content().contains("UCX_IB_MMIO_MODE=db_lock");
        assertThat(api.get("status").codes()).contains("ucx_defect");
        assertThat(service.awaitVerdict("failed").get("findings").toString()).contains("ucx_traffic_failed");
        assertThat(api.get("doctor").codes()).contains("ucx_defect");
    }
}
