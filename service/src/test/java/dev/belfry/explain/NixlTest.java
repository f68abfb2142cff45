package dev.belfry.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.testing.Command;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NixlTest {
    @Test
    void aRunningJobThatHasLoadedNixlLosesItsFilesLinesButNotItsVariables(@TempDir Path directory) throws Exception {
        Files.writeString(
                directory.resolve("ucx.conf"), "UCX_RNDV_THRESH=8k\nUCX_MAX_RMA_RAILS=4\nUCX_RC_FENCE=none\n");
        // Only the library's name tells NIXL, so any library will do.
        Path library = Files.copy(
                Tools.tool("ucx-1.22", "ucx_info").getParent().resolveSibling("lib/libnl-3.so.200"),
                directory.resolve("libnixl.so"));
        Process job = Command.of("sleep", 600)
                .in(directory)
                .env("LD_PRELOAD", library)
                .env("UCX_MAX_RMA_RAILS", "4")
                .env("MLX5_CQE_SIZE", "128")
                .start(directory.resolve("log"));
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Files.readString(Path.of("/proc/" + job.pid() + "/maps"))
                            .contains("libnixl"));

            Explanation explanation = Jobs.running(job.pid(), UcxInstallation.NONE, null)
                    .explain(Nodes.of(Nodes.X86, 256, true), ThreadMode.ANY);

            assertThat(explanation.findings())
                    .filteredOn(finding -> finding.message().contains("NIXL"))
                    .extracting(Finding::severity, finding -> finding.where().line())
                    .containsExactly(tuple(Severity.WARNING, 1), tuple(Severity.INFO, null));
            assertThat(explanation.keys()).extracting(KeySetting::name).contains("MLX5_CQE_SIZE");
        } finally {
            job.destroyForcibly().waitFor();
        }
    }
}
