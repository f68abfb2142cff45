package dev.belfry.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import dev.belfry.testing.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Processes that carry Slurm's variables. SlurmIT explains a job that a real Slurm started. */
class SlurmJobTest {
    /** No other process on the machine has this id in its environment. */
    private static final String ARRAY =
            String.valueOf(900_000_000 + ProcessHandle.current().pid());

    private final List<Process> tasks = new ArrayList<>();

    @TempDir
    Path state;

    @AfterEach
    void endTasks() {
        tasks.forEach(Process::destroyForcibly);
    }

    @Test
    void tasksThatMissTheRevisionAreToldApartFromThoseThatHaveItAsVariables() throws IOException {
        Files.write(
                Files.createDirectory(state.resolve("ucx")).resolve("ucx.conf"),
                ManagedBlock.with(new byte[0], ManagedBlock.Block.of(7, Nodes.settings("mmioMode: db"))));
        long exported = task("3", "UCX_IB_MMIO_MODE=db");
        long missing = task("3");
        long otherElement = task("4");

        String out = explain(ARRAY + "_3").ok();

        assertThat(out)
                .contains("Process " + exported + ", under Belfry's revision 7\n", "Process " + missing + "\n")
                .containsOnlyOnce("The job is not reading Belfry's revision 7.")
                .contains("UCX_CONFIG_DIR=" + state.resolve("ucx"))
                .doesNotContain("Process " + otherElement);
    }

    @Test
    void aJobThatIsNotHereAndAWordThatIsNoIdAreRefused() {
        assertThat(explain(ARRAY).err()).contains("has no process on this node", "not_found");
        assertThat(explain("my-job").status()).isEqualTo(2);
    }

    private long task(String element, String... variables) throws IOException {
        Process task = Command.of(
                        List.of("env", "-i", "SLURM_ARRAY_JOB_ID=" + ARRAY, "SLURM_ARRAY_TASK_ID=" + element),
                        List.of(variables),
                        List.of("/bin/sleep", "600"))
                .in(state)
                .start(state.resolve("log"));
        tasks.add(task);
        await().until(() -> task.info().command().orElse("").endsWith("sleep"));
        return task.pid();
    }

    private Command.Result explain(String id) {
        return Cli.withNoService().env("BELFRY_STATE_DIR", state).run("explain", "--job", id);
    }
}
