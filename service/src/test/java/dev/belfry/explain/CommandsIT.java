package dev.belfry.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Transport;
import dev.belfry.testing.Command;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Explain, lint, exec and import, from the distribution. */
class CommandsIT {
    private static final String ST64B_LINE = Stream.of("MMIO_MODE=bf_post", "BF_COPY_MODE=st64b")
            .flatMap(value -> Stream.of("RC", "DC", "UD", "GGA")
                    .map(transport -> "UCX_" + transport + "_MLX5_" + value + " \\\n"))
            .collect(Collectors.joining("", "", "./gtest\n"));

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"false, 1.13., /etc/ucx", "true, 1.22., ucx-1.22/etc/ucx"})
    void aRunningJobIsExplainedFromWhatItHasLoaded(boolean newer, String version, String configDir) throws Exception {
        Path libucp = newer
                ? Tools.tool("ucx-1.22", "ucx_info").resolveSibling("../lib/libucp.so.0")
                : Tools.system("ucx_info")
                        .resolveSibling("../lib")
                        .resolve(System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu/libucp.so.0");
        Path file = Files.writeString(directory.resolve("ucx.conf"), "\nUCX_RC_MMIO_MODE=bf_post_mt\n");
        Process job = Command.of("sleep", 600)
                .in(directory)
                .env("LD_PRELOAD", libucp)
                .env("UCX_IB_MMIO_MODE", "db")
                .env("API_KEY", "hunter2")
                .start(directory.resolve("log"));
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Files.readString(Path.of("/proc/" + job.pid() + "/maps"))
                            .contains("libucs"));
            Command explain = belfry("explain", "--json", "--pid", job.pid()).env("BELFRY_UCX_INFO", "none");

            Command.Result result = explain.run();

            assertThat(result.ok()).doesNotContain("hunter2", "changed_since_start");
            assertThat(result.json().get("ucxVersion").asString()).startsWith(version);
            assertThat(result.json()
                            .at("/transports/dc_mlx5/mmioMode/source/file")
                            .asString())
                    .isEqualTo(file.toString());
            assertThat(result.json().at("/transports/ud_mlx5/mmioMode/value").asString())
                    .isEqualTo("db");
            assertThat(Jobs.running(job.pid(), UcxInstallation.NONE, null)
                            .ucx()
                            .files()
                            .get(0))
                    .endsWith(configDir + "/ucx.conf");
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                Files.writeString(file, "# edited\n");
                return Jobs.running(job.pid(), UcxInstallation.NONE, null).findings().stream()
                        .anyMatch(finding -> finding.is(Code.CHANGED_SINCE_START));
            });
        } finally {
            job.destroyForcibly().waitFor();
        }
        assertThatThrownBy(() -> Jobs.running(job.pid(), UcxInstallation.NONE, null))
                .hasMessage("There is no process " + job.pid() + ".");
    }

    @Test
    void execBeatsEveryFileAndBecomesTheJob() throws IOException {
        Files.writeString(directory.resolve("ucx.conf"), "UCX_RC_MLX5_MMIO_MODE=bf_post\n");
        String job = Tools.system("ucx_info") + " -c | grep RC_MLX5_MMIO_MODE=; echo \"$1 $PPID $LC_ALL\"; exit 7";

        Command.Result result = belfry("exec", "--mmio-mode", "db", "--", "sh", "-c", job, "sh", "-- a  *")
                .in(directory)
                .env("LC_ALL", "C")
                .run();

        assertThat(result.out())
                .isEqualTo("UCX_RC_MLX5_MMIO_MODE=db\n-- a  * "
                        + ProcessHandle.current().pid() + " C\n");
        assertThat(result.err()).contains("UCX_UD_MLX5_MMIO_MODE=db");
        assertThat(result.status()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"exec --mmio-mode db -- env", "simulate -- env"})
    void aJobGetsItsCallersEnvironment(String line) {
        assertThat(belfry((Object[]) line.split(" "))
                        .env("BASH_FUNC_module%%", "() { true; }")
                        .env("home", "mine")
                        .env("SHELLOPTS", "braceexpand")
                        .run()
                        .ok()
                        .lines())
                .contains("BASH_FUNC_module%%=() { true; }", "home=mine")
                .noneMatch(variable -> variable.contains("noglob"));
    }

    @Test
    void execDoesNotStartAJobThatCannotWorkHere() {
        Command.Result result = belfry(
                        "simulate",
                        "--profile=no-blueflame",
                        "--",
                        Tools.DIST.resolve("bin/belfry"),
                        "exec",
                        "--mmio-mode",
                        "bf_post",
                        "--",
                        "touch",
                        "ran")
                .in(directory)
                .run();

        assertThat(result.err()).contains("blueflame_unavailable");
        assertThat(result.status()).isEqualTo(1);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void lintFailsOnlyWhatTheReleaseWouldChokeOn() throws IOException {
        Path file = Files.writeString(directory.resolve("ucx.conf"), "UCX_UD_MLX5_MMIO_MODE=db_lock\n");

        assertThat(belfry("lint", file, "--ucx-version", "1.13").run().status()).isEqualTo(1);
        assertThat(belfry("lint", file, "--ucx-version", "1.14").run().ok()).startsWith("0 errors");
    }

    @ParameterizedTest
    @CsvSource({"false, connectx7, 'rc_x,sm'", "true, connectx7, 'dc_mlx5,self'", "true, bluefield3, all"})
    void realUcxCallsNothingThatExecSetsUnused(boolean newer, String profile, String transports) throws IOException {
        Path info = newer ? Tools.tool("ucx-1.22", "ucx_info") : Tools.system("ucx_info");
        Path settings = Files.writeString(directory.resolve("trial.yaml"), """
                {mmioMode: db, bfCopyMode: generic, ucx: {TLS: '%s', IB_SL: 1, RC_VERBS_TX_QUEUE_LEN: 64, TCP_SNDBUF: 1m}}
                """.formatted(transports));

        String said = belfry(
                        "simulate",
                        "--loopback-only",
                        "--profile",
                        profile,
                        "--",
                        Tools.DIST.resolve("bin/belfry"),
                        "exec",
                        "--settings",
                        settings,
                        "--",
                        info,
                        "-w",
                        "-u",
                        "t")
                .env("BELFRY_UCX_INFO", info)
                .env("UCX_LOG_LEVEL", "info")
                .env("UCX_MISSPELT", "1")
                .run()
                .ok();

        assertThat(said)
                .containsPattern("unused env\\w* variable: UCX_MISSPELT")
                .contains("UCX_IB_SL=1", "MLX5_MMIO_MODE=db");
        assertThat(said.contains("UCX_GGA_MLX5_MMIO_MODE=db")).isEqualTo(profile.equals("bluefield3"));
    }

    @Test
    void lintSearchesDirectoriesAndReadsEachFileOnce() throws IOException {
        Path modules = Files.createDirectories(directory.resolve("site/modules"));
        Path module = Files.writeString(modules.resolve("ucx.lua"), "setenv('UCX_NET_DEVICES', 'mlx5_7:1')\n");
        Files.createSymbolicLink(modules.resolve("zz-default.lua"), module);
        Files.createSymbolicLink(modules.resolve("loop"), directory);
        Files.writeString(modules.resolveSibling("README.md"), "UCX_TLS=junk\n");
        Files.writeString(modules.resolveSibling("job.sh"), "export UCX_TSL=rc\n");

        Command.Result anywhere = belfry("lint", "site", "site/job.sh", "--ucx-version", "1.22")
                .in(directory)
                .run();
        Command.Result here = belfry(
                        "simulate", "--", Tools.DIST.resolve("bin/belfry"), "lint", "site", "absent", "--node")
                .in(directory)
                .run();

        assertThat(anywhere.ok()).contains("site/job.sh:1: warning", "0 errors and 1 warning in 2 files");
        assertThat(here.out())
                .contains("site/modules/ucx.lua:1: error", "[unreadable]", "2 errors and 1 warning", "simulated");
        assertThat(here.status()).isEqualTo(1);
    }

    @Test
    void theLineThatTestsSt64bUpstreamIsRefusedWithoutLs64AndAppliesWithIt() throws IOException {
        Path line = Files.writeString(directory.resolve("line.txt"), ST64B_LINE);
        try (ServiceProcess plain = ServiceProcess.start(Tools.DIST, directory.resolve("plain"), "--simulate")) {
            Command.Result refused =
                    plain.belfry("config", "import", line, "--apply").run();

            assertThat(refused.err()).contains("st64b_unsupported", "thread_unsafe");
            assertThat(refused.status()).isEqualTo(1);
        }
        Tools.require(Tools.DIST.resolve("libexec/aarch64"));
        try (ServiceProcess ls64 = ServiceProcess.start(
                Tools.DIST,
                directory.resolve("ls64"),
                "--simulate=ls64",
                "--belfry.thread-mode=single",
                "--belfry.agent.handshake-timeout=60s")) {
            JsonNode applied = Json.MAPPER.readTree(ls64.belfry("config", "import", line, "--apply", "--json")
                    .run()
                    .ok());

            assertThat(applied.get("probes")
                            .valueStream()
                            .map(probe -> Stream.of("transport", "mmioMode", "bfCopyMode", "outcome")
                                    .map(field -> probe.get(field).asString())
                                    .collect(Collectors.joining(" "))))
                    .hasSameElementsAs(Transport.PROBED.stream()
                            // The installed UCX has no BF_COPY_MODE, so its jobs get generic.
                            .flatMap(transport -> Stream.of("st64b", "generic")
                                    .map(copy -> transport.word() + " bf_post " + copy + " passed"))
                            .toList());
            assertThat(applied.at("/ucxEndpoint/outcome").asString()).isEqualTo("skipped");
            assertThat(Files.readAllLines(ls64.stateDir().resolve("ucx/ucx.env")))
                    .hasSize(8)
                    .allMatch(ST64B_LINE::contains);
        }
    }

    private static Command belfry(Object... arguments) {
        return Command.of(Tools.DIST.resolve("bin/belfry"), List.of(arguments));
    }
}
