package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.text.Json;
import dev.belfry.runs.Run;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.DeserializationFeature;

/** The commands against the real service, its agent and the software NIC. */
class CommandsTest {
    @RegisterExtension
    static final TestService SERVICE = new TestService("--belfry.drift.interval=100ms");

    private final Cli cli = Cli.of(SERVICE);

    @TempDir
    Path directory;

    @BeforeEach
    void startFromNothing() {
        cli.type("config unset --all --verify none").ok();
    }

    @Test
    void aSetIsProvedPublishedAndShownInStatus() {
        assertThat(cli.type("config set --mmio-mode bf_post_mt").ok())
                .startsWith("+ mmioMode: bf_post_mt\n")
                .containsPattern("mlx5_0 +rc_mlx5 +devx +bf_post_mt +generic +[\\d,]+ +passed")
                .endsWith(
                        "is published and proved in part (simulated). Not proved: a real job cannot be run: belfry.ucx.info is none.\n");
        cli.type("config set --transport RC_MLX5 --mmio-mode=db").ok();
        assertThat(SERVICE.publishedFile())
                .content()
                .contains("UCX_IB_MMIO_MODE=bf_post_mt\nUCX_RC_MLX5_MMIO_MODE=db\n");
        assertThat(cli.type("status").ok())
                .contains("(simulated)")
                .containsPattern("rc_mlx5 +db ")
                .containsPattern("dc_mlx5 +bf_post_mt ");
        assertThat(cli.type("config set --mmio-mode bf_post_mt").ok()).contains("No change");
    }

    @Test
    void statusFailsWhileThePublishedFileHasDrifted() throws IOException {
        long revision = set("--mmio-mode db");
        Files.writeString(
                SERVICE.publishedFile(),
                Files.readString(SERVICE.publishedFile()).replace("=db", "=bf_post"));
        await().atMost(Duration.ofMinutes(1)).until(() -> cli.type("status").status() == 1);
        assertThat(cli.type("status").out()).contains("(drifted)", "[drift_edited]");
        assertThat(cli.type("rollback " + revision).ok()).contains("[drift_repaired]");
        await().atMost(Duration.ofMinutes(1)).until(() -> cli.type("status").status() == 0);
    }

    @Test
    void unsetRemovesJustWhatItNames() {
        set("--mmio-mode db --bf-copy-mode generic");
        set("--transport rc_mlx5 --transport ud_mlx5 --mmio-mode auto --bf-copy-mode auto");
        cli.type("config unset --bf-copy-mode --verify none").ok();
        cli.type("config unset --transport rc_mlx5 --verify none").ok();
        cli.type("config unset --transport ud_mlx5 --mmio-mode --verify none").ok();
        assertThat(exported()).isEqualTo("UCX_IB_MMIO_MODE=db\nUCX_UD_MLX5_BF_COPY_MODE=auto\n");
    }

    @Test
    void aPlanShowsAColouredDiffAndChangesNothing() throws IOException {
        set("--mmio-mode db");
        Path file = Files.writeString(directory.resolve("@my site.yaml"), "mmioMode: bf_post_mt\n");
        assertThat(cli.onTerminal().run("config", "plan", file).ok())
                .contains(
                        "\u001b[31m- mmioMode: db\u001b[0m\n\u001b[32m+ mmioMode: bf_post_mt\u001b[0m\n",
                        "not applied");
        assertThat(exported()).isEqualTo("UCX_IB_MMIO_MODE=db\n");
        cli.input(Files.readString(file)).type("config apply -").ok();
        assertThat(exported()).isEqualTo("UCX_IB_MMIO_MODE=bf_post_mt\n");
    }

    @Test
    void aMistakeInAFileIsPlacedOnItsLine() throws IOException {
        Path file = Files.writeString(directory.resolve("site.yaml"), "# site\nmmioMode: bf_psot\n");
        Command.Result result = cli.run("config", "apply", file);
        assertThat(result.err()).startsWith(file + ":2: error: ").contains("Did you mean bf_post?");
        assertThat(result.status()).isEqualTo(1);
        assertThat(cli.run("config", "apply", file, "--json")
                        .json()
                        .at("/findings/0/where/file")
                        .asString())
                .isEqualTo(file.toString());
    }

    @Test
    void aSecondRollbackSaysThatItUndoesTheFirstAndHowToGoFurtherBack() {
        long first = set("--mmio-mode db");
        long second = set("--mmio-mode bf_post_mt");
        assertThat(cli.type("rollback --verify none").err()).isEmpty();

        assertThat(cli.type("rollback --verify none").err())
                .contains("undoes it", "settings of revision " + second, "belfry rollback " + (first - 1));
        assertThat(exported()).isEqualTo("UCX_IB_MMIO_MODE=bf_post_mt\n");
    }

    @Test
    void devicesShowsWhatAPortIsAddressedBy() {
        assertThat(cli.type("devices").ok())
                .containsPattern("GID 0 +fe80:.*used by the probe")
                .containsPattern("pkey 0 +0x7fff, full member")
                .containsPattern("rc_mlx5 +yes, by devx or verbs");
    }

    @Test
    void rollbackGoesBackOneRevisionOrToTheOneNamed() {
        long first = set("--mmio-mode db");
        long second = set("--mmio-mode bf_post_mt");
        assertThat(cli.type("history diff " + first).ok()).isEqualTo("- mmioMode: db\n+ mmioMode: bf_post_mt\n");
        cli.type("rollback").ok();
        assertThat(exported()).isEqualTo("UCX_IB_MMIO_MODE=db\n");
        assertThat(cli.type("history " + (second + 1)).ok())
                .contains("revision " + first)
                .containsPattern("rc_mlx5 +devx +db .* passed");
        assertThat(cli.type("rollback " + second + " --force").ok()).contains("unverified");
        assertThat(cli.type("history --limit 1").ok())
                .contains("forced (simulated)", "back to " + second, "--before " + (second + 2));
    }

    @Test
    void aStaleRevisionAndTheReadersTokenChangeNothing() {
        long revision = set("--mmio-mode db");
        assertThat(cli.type("config set --mmio-mode auto --if-revision " + (revision - 1))
                        .err())
                .contains("[stale_revision]");
        Cli reader = cli.env("BELFRY_TOKEN_FILE", SERVICE.stateDir().resolve("reader.token"));
        assertThat(reader.type("config set --mmio-mode auto").err()).contains("[forbidden]");
        assertThat(reader.type("config export --format env").ok()).isEqualTo("UCX_IB_MMIO_MODE=db\n");
    }

    @Test
    void aCommentIsKeptExactlyAndCannotDriveTheTerminal() {
        String comment = "50% a+b&c=d é \u001b]0;title\u0007\u009b2J\nforged";
        cli.run("config", "set", "--mmio-mode", "db", "--verify", "none", "--comment", comment)
                .ok();
        Command.Result json = cli.type("history --json");
        assertThat(json.json().at("/items/0/comment").asString()).isEqualTo(comment);
        assertThat(json.out()).isASCII();
        for (String line : List.of("history", "history " + json.json().at("/items/0/revision"))) {
            assertThat(cli.type(line).ok()).contains("50% a+b&c=d é \\u001b]0;title\\u0007\\u009b2J\\nforged");
        }
    }

    @Test
    void aProbeDrawsItsLatencyAndCanBeShownAgain() {
        String shown = cli.type("probe --transport rc_mlx5 --mmio-mode db --messages 300")
                .ok();
        assertThat(shown)
                .containsPattern("rc_mlx5 +devx +db +generic +300 +passed")
                .contains("#".repeat(40))
                .endsWith("passed (simulated)\n");
        assertThat(cli.type("runs " + cli.type("runs --json").json().at("/items/0/id"))
                        .ok())
                .isEqualTo(shown);
    }

    @Test
    void aRunThatProvesNothingDoesNotSucceed() {
        Command.Result result = cli.type("probe --transport gga_mlx5");
        assertThat(result.out()).endsWith("skipped (simulated)\n");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void anotherCallersRunCanBeCancelled() {
        Client client = new Client(
                Endpoint.find(Map.of("BELFRY_STATE_DIR", SERVICE.stateDir().toString())), Map.of());
        long id = client.post("/runs", Map.of("kind", "doorbell", "messages", 10_000_000))
                .as(Run.class)
                .id();
        cli.type("runs cancel " + id).ok();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> cli.type("runs " + id).ok().contains("cancelled"));
    }

    @Test
    void rotationLocksOutTheOldTokenAndCommandsFollow() {
        Cli old = cli.env("BELFRY_TOKEN", Api.read(SERVICE.stateDir().resolve("admin.token")));
        String fresh = cli.type("token rotate admin").ok();
        assertThat(old.type("status").err()).contains("[unauthorized]");
        cli.env("BELFRY_TOKEN", fresh).type("status").ok();
        cli.type("status").ok();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status",
                "watch --count 1",
                "config show",
                "config export",
                "config export --format env",
                "config set --mmio-mode db",
                "rollback 0",
                "history",
                "history 0",
                "history diff 0",
                "probe --messages 10",
                "runs",
                "token rotate reader",
                "help",
                "version"
            })
    void withJsonACommandPrintsOneObjectAndNothingElseEvenOnATerminal(String line) {
        Command.Result result = cli.onTerminal().type(line + " --json");
        assertThat(Json.MAPPER
                        .reader()
                        .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                        .readTree(result.ok())
                        .isObject())
                .isTrue();
        assertThat(result.err()).isEmpty();
    }

    private long set(String options) {
        return cli.type("config set --verify none --json " + options)
                .json()
                .get("revision")
                .asLong();
    }

    private String exported() {
        return cli.type("config export --format env").ok();
    }
}
