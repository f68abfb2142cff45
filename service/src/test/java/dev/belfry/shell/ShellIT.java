package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The distribution's {@code bin/belfry}, one-shot and in a real terminal. */
class ShellIT {
    private static final String PROMPT = "belfry>";
    private static final String LONG_PROBE = "probe --messages 10000000";
    private static final String PROGRESS = "probe \\[[#.]{30}] \\d+%  running; Ctrl-C cancels";

    @TempDir
    static Path shared;

    private static ServiceProcess service;

    @TempDir
    Path home;

    @BeforeAll
    static void serve() throws IOException {
        service = ServiceProcess.start(
                Tools.DIST,
                shared.resolve("state"),
                "--simulate",
                "--belfry.ucx.info=none",
                "--belfry.canary.enabled=false");
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @Test
    void theInteractiveShellCompletesRecallsAndSurvivesMistakesAndCtrlC() {
        try (Tmux terminal = terminal()) {
            terminal.enter("belfry");
            terminal.awaitText("\\Ash> belfry\\n" + PROMPT + "\\z");
            terminal.type("conf\tse\t--tr\tud\t--mm\tdb_\t");
            terminal.awaitLastLine(PROMPT + " config set --transport ud_mlx5 --mmio-mode db_lock");
            terminal.enter("--comment 'at last!'");
            terminal.awaitText("is published and proved in part \\(simulated\\).*\\n" + PROMPT);
            assertThat(terminal.screenWithColours()).contains("\u001b[32m+ transports.ud_mlx5.mmioMode: db_lock");

            terminal.enter("stauts");
            terminal.awaitText("(?s)Did you mean status\\?.*" + PROMPT + "\\z");
            terminal.type("half a line");
            terminal.awaitLastLine(PROMPT + " half a line");
            terminal.press("C-c");
            terminal.awaitLastLine(PROMPT);
            terminal.enter(LONG_PROBE);
            terminal.awaitText(PROGRESS);
            terminal.press("C-c");
            terminal.awaitText("cancelled \\(simulated\\)\\n" + PROMPT);
            terminal.press("C-d");
            terminal.awaitLastLine("sh>");
            assertThat(terminal.screen()).doesNotContain("Exception", "Error while", "WARN", "Exiting");

            terminal.enter("clear; NO_COLOR=1 belfry");
            terminal.awaitLastLine(PROMPT);
            terminal.press("Up");
            terminal.awaitLastLine(PROMPT + " " + LONG_PROBE);
            terminal.type(" --\t");
            terminal.awaitText("--coverage");
            assertThat(terminal.screenWithColours()).doesNotContainPattern("\u001b\\[(\\d+;)*[39][0-7]");
        }
    }

    @Test
    void ctrlCCancelsAOneShotRunInTheService() {
        try (Tmux terminal = terminal()) {
            terminal.enter("belfry " + LONG_PROBE);
            terminal.awaitText(PROGRESS);
            terminal.press("C-c");
            terminal.awaitText("cancelled \\(simulated\\)\\nsh>");
            terminal.enter("echo status=$?");
            terminal.awaitText("status=1");
        }
        assertThat(service.belfry("runs", "--json")
                        .run()
                        .json()
                        .at("/items/0/state")
                        .asString())
                .isEqualTo("cancelled");
    }

    @Test
    void watchRedrawsInPlaceAsTheNodeChanges() {
        try (Tmux terminal = terminal()) {
            terminal.enter("belfry watch --interval 1");
            terminal.awaitText("dc_mlx5 +auto");
            service.belfry("config", "set", "--transport", "dc_mlx5", "--mmio-mode", "db")
                    .run()
                    .ok();
            terminal.awaitText("dc_mlx5 +db");
            // A frame is drawn over the last one line by line, so it is whole only once the next has put its time up.
            String time = terminal.screen().lines().findFirst().orElseThrow();
            terminal.awaitText("\\A(?!" + Pattern.quote(time) + ")");
            assertThat(terminal.screen()).doesNotContainPattern("dc_mlx5 +auto");
            terminal.press("C-c");
            terminal.awaitLastLine("sh>");
        }
    }

    @Test
    void thereIsNoColourInAPipeOrWithNoColor() {
        try (Tmux terminal = terminal()) {
            terminal.enter("belfry status | cat; NO_COLOR=1 belfry status; echo 'no'w");
            terminal.awaitText("(?s)TRANSPORT.*TRANSPORT.*\\nnow");
            assertThat(terminal.screenWithColours()).doesNotContain("\u001b");
            terminal.enter("belfry status");
            terminal.awaitText("(?s)\\nnow.*TRANSPORT");
            // After a coloured line, tmux resets the colour between the bold and the word.
            assertThat(terminal.screenWithColours()).containsPattern("\u001b\\[1m(\u001b\\[39m)?TRANSPORT");
        }
    }

    @Test
    void argumentsArriveIntactInAnyLocale() {
        // Written by sh, since this JVM's own locale may not be able to spell them.
        String script = """
                word=$(printf 'caf\\303\\251')
                echo 'bfCopyMode: generic' >"@$word x.yaml"
                "$0" config apply "@$word x.yaml" --verify none --comment "@$word  \\"it's\\" *" && rm ./@*
                """;
        Command.of("sh", "-c", script, Tools.DIST.resolve("bin/belfry"))
                .in(home)
                .env("LC_ALL", "C")
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run()
                .ok();
        assertThat(service.belfry("history", "--json")
                        .run()
                        .json()
                        .at("/items/0/comment")
                        .asString())
                .isEqualTo("@café  \"it's\" *");
    }

    @Test
    void anExportOntoAFullDiskFails() {
        Command.Result result = Command.of(
                        "sh", "-c", "\"$0\" config export >/dev/full", Tools.DIST.resolve("bin/belfry"))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
        assertThat(result.err()).contains("[unwritable]");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void statusLoadsFromTheClassArchive() {
        assumeFalse(Tools.DIST.toString().contains(" "), "Java 17 archives no class from a path with a space");
        assertThat(loadedBy(Tools.DIST)).contains("dev.belfry.shell.node.StatusView source: shared objects file");
    }

    @Test
    void aMovedDamagedOrMissingArchiveIsPassedOverInSilence() throws IOException {
        Path moved = home.resolve("moved tree");
        Path archive = moved.resolve("lib/shell.jsa");
        Command.of("cp", "-r", Tools.DIST, moved).run().ok();
        assertThat(loadedBy(moved)).contains("dev.belfry.shell.node.StatusView source: file:");
        Files.writeString(archive, "not an archive");
        assertThat(loadedBy(moved)).contains("dev.belfry.shell.node.StatusView source: file:");
        Files.delete(archive);
        assertThat(loadedBy(moved)).contains("dev.belfry.shell.node.StatusView source: file:");
        Path settled = Files.move(moved, home.resolve("settled"));
        Command.of(settled.resolve("libexec/belfry-archive-classes"), "shell")
                .run()
                .ok();
        assertThat(loadedBy(settled)).contains("dev.belfry.shell.node.StatusView source: shared objects file");
    }

    /** Where {@code status} got its view from, once it has printed the status and nothing else. */
    private String loadedBy(Path tree) {
        Path log = home.resolve("classes.log");
        Command.Result result = Command.of(tree.resolve("bin/belfry"), "status")
                .env("BELFRY_STATE_DIR", service.stateDir())
                .env("BELFRY_JAVA_OPTS", "-Xlog:class+load:file=" + log + "::filecount=0")
                .run();
        assertThat(result.ok()).startsWith("service ");
        assertThat(result.err()).isEmpty();
        return Api.read(log)
                .lines()
                .filter(line -> line.contains("StatusView source"))
                .collect(Collectors.joining());
    }

    private Tmux terminal() {
        return Tmux.open(
                home,
                Map.of(
                        "HOME",
                        home,
                        "XDG_STATE_HOME",
                        home,
                        "BELFRY_STATE_DIR",
                        service.stateDir(),
                        "PATH",
                        Tools.DIST.resolve("bin") + ":" + System.getenv("PATH")));
    }
}
