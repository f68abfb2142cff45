package dev.belfry.node.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belfry.store.state.Installation;
import dev.belfry.store.state.Simulation;
import dev.belfry.testing.Command;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An AArch64 UCX on x86-64 runs under the agent's emulator. The project builds no UCX, so a small program stands in. */
class EmulatedUcxIT {
    private static final Simulation LS64 = new Simulation("ls64", List.of(), List.of());
    private static final Simulation NATIVE = new Simulation("connectx7", List.of(), List.of());

    @TempDir
    static Path directory;

    private static Path standIn;

    @BeforeAll
    static void build() throws IOException {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "only x86-64 emulates AArch64");
        Tools.require(Tools.DIST.resolve("libexec/aarch64"));
        standIn = directory.resolve("ucx_info");
        Path source = Tools.CHECKOUT.resolve("service/src/test/resources/ucx-stand-in.c");
        Command.of(Tools.system("aarch64-linux-gnu-gcc"), "-o", standIn, source)
                .run()
                .ok();
    }

    @Test
    void aUcxOfAnotherArchitectureThanTheAgentsRunsNoJobAndTheFixIsNamed() {
        UcxBuild build = build(Tools.system("ucx_info"), LS64);

        assertThat(build.whyNoJob(build.current(), Nodes.of(Nodes.VERA, 256, true)))
                .contains("the agent runs as aarch64, and this UCX is built for another CPU:"
                        + " name one for aarch64 with belfry.ucx.info");
    }

    @Test
    void itSaysItsVersionUnderTheEmulatorAndElsewhereTheErrorNamesTheProfile() {
        assertThat(build(standIn, LS64).current().version()).isEqualTo("1.22.0");
        assertThat(build(standIn, NATIVE).current().error()).contains("--simulate=ls64");
    }

    /** Once it has answered. */
    private static UcxBuild build(Path ucxInfo, Simulation simulation) {
        Installation installation = new Installation(
                Tools.DIST.toString(), directory.resolve("state").toString());
        UcxBuild build = new UcxBuild(
                ucxInfo.toString(),
                new Sandbox(directory, Duration.ofMinutes(3)),
                simulation.wrap(installation, List.of()),
                null);
        await().atMost(Duration.ofMinutes(3))
                .until(() -> !"it has not answered yet".equals(build.current().error()));
        return build;
    }
}
