package dev.belfry.health.verdict;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.PublishedFile;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.Expected;
import dev.belfry.model.verdict.NodeReading;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.model.verdict.Published;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.node.platform.Boot;
import dev.belfry.testing.Command;
import dev.belfry.testing.Probes;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code belfry check} over files that the service's own code writes.  This JVM stands for the service. */
class CheckTest {
    private static final String CONF = "UCX_IB_MMIO_MODE=db\n";
    private static final Instant AT = Instant.parse("2026-03-01T10:15:00Z");

    @TempDir
    Path state;

    private Path conf;

    @BeforeEach
    void layOutTheNode() throws IOException {
        Path directory = Files.createDirectory(state.resolve("the site's \\ ucx"));
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        conf = Files.writeString(directory.resolve("ucx.conf"), CONF);
        Files.writeString(
                Files.createDirectories(state.resolve("sys/mlx5_0/ports/1")).resolve("state"), "4: ACTIVE\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sed -i s/db/bf/ the*/ucx.conf",
                "rm the*/ucx.conf",
                "chmod 750 the*",
                "echo UCX_TLS=rc_mlx5 >own.conf",
                "echo '1: DOWN' >sys/mlx5_0/ports/1/state",
                "rm -r sys/mlx5_0",
                "rm verdict.watched",
                "sed -i 's/^[0-9]*/1/' verdict.watched",
                "sed -i -E \"s/^([0-9]+) [0-9]+/\\\\1 $$/\" verdict.watched",
                "echo '-x $(id)' >verdict.watched"
            })
    void aPassIsUnknownOnceTheFilesThePortsOrTheServiceAreNotAsItSaysAndAFailureStands(String change)
            throws IOException {
        write(Outcome.PASSED);
        assertThat(check("--strict").ok()).startsWith("passed");

        Command.of(Path.of("/bin/sh"), "-c", change).in(state).run().ok();

        assertThat(check().ok()).startsWith("unknown: ");
        assertThat(check("--strict").status()).isOne();
        assertThat(check("--json").json().path("outcome").asString()).isEqualTo("unknown");
        Files.writeString(
                state.resolve("verdict"),
                Files.readString(state.resolve("verdict")).replace("outcome=passed", "outcome=failed"));
        assertThat(check().status()).isOne();
    }

    @Test
    void aSimulatedServiceThatHasStoppedSaysNothingOfTheNode(@TempDir Path states) throws IOException {
        write(Outcome.FAILED);
        lease().end();
        Files.createSymbolicLink(states.resolve("belfry-simulated"), state);

        assertThat(Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"))
                        .env("XDG_STATE_HOME", states)
                        .run()
                        .ok())
                .startsWith("unknown: no verdict can be read");
    }

    @ParameterizedTest
    @CsvSource({"PASSED, 0, 0", "SKIPPED, 0, 1", "INCONCLUSIVE, 0, 1", "FAILED, 1, 1"})
    void onlyAProvenFaultFailsUnlessItIsStrict(Outcome outcome, int status, int strict) throws IOException {
        write(outcome);

        assertThat(check().status()).isEqualTo(status);
        assertThat(check().out())
                .startsWith(outcome.word() + ": revision 7, ")
                .contains((outcome == Outcome.SKIPPED ? "nothing probed as of" : "probed at")
                        + " 2026-03-01T10:15:00Z\n");
        assertThat(check("--strict").status()).isEqualTo(strict);
        assertThat(check("--quiet").out().isEmpty()).isEqualTo(status == 0);
        assertThat(check("--json").status()).isEqualTo(status);
        assertThat(check("--json").json().path("outcome").asString()).isEqualTo(outcome.word());
    }

    @Test
    void aFindingsTextCannotAddALine() throws IOException {
        write(Outcome.FAILED);
        assertThat(check().out()).endsWith("\n  doorbell_lost on mlx5_0: No completion came.\\noutcome=passed\n");
    }

    @Test
    void neitherAFilesTextNorItsNameCanDriveTheTerminal() throws IOException {
        Path file = write(Outcome.FAILED).path();
        Files.writeString(
                file,
                Files.readString(file)
                        .replace("No completion", "\u001b]0;title\u0007\u009b2J\r")
                        .replace("revision=7", "revision=\u001b[8m"));

        assertThat(check().status()).isOne();
        assertThat(check().out()).startsWith("failed: revision ?[8m,").contains("?]0;title???2J? came.");
        assertThat(check("--json").out()).matches("[ -~]+\n");
        assertThat(check("--file", "\u001b[2J").ok()).endsWith("from ?[2J\n");
    }

    @Test
    void aFaultFromBeforeTheNodeBootedNoLongerCounts() throws IOException {
        VerdictFile file = write(Outcome.FAILED);
        assertThat(file.evidence(false).probes()).hasSize(1);
        assertThat(file.evidence(true)).isEqualTo(Evidence.NONE);

        Files.writeString(file.path(), Files.readString(file.path()).replace("boot=", "boot=0"));
        assertThat(check().ok()).startsWith("unknown: ").contains("booted");
        assertThat(file.evidence(false)).isEqualTo(Evidence.NONE);
    }

    @Test
    void aMissingOrDamagedVerdictDrainsNoNode() throws IOException {
        assertThat(check().ok()).startsWith("unknown: ").contains(state.toString());
        Files.write(state.resolve("verdict"), "outcome=failed\n\u00ff\0".getBytes(ISO_8859_1));
        assertThat(check("--json").json().path("outcome").asString()).isEqualTo("unknown");
        assertThat(new VerdictFile(state.resolve("verdict"), state.resolve("sys")).evidence(false))
                .isEqualTo(Evidence.NONE);
        assertThat(check("--file", state.toString()).ok()).startsWith("unknown: ");
    }

    @Test
    void aNamedFileIsReadInPlaceOfTheStateDirectorys() throws IOException {
        Path moved = Files.move(write(Outcome.FAILED).path(), state.resolve("a b"));
        assertThat(check("--file", moved.toString()).status()).isOne();
        assertThat(check("--file=" + moved).status()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--file", "--file=", "--qiet", "verdict"})
    void wrongUsageIsNotTakenForAFault(String argument) {
        assertThat(check(argument).status()).isEqualTo(2);
        assertThat(check("--json", argument).json().at("/findings/0/fix").asString())
                .contains("--help");
    }

    @Test
    void aPassGoesStaleByTheBootsClockAlone() throws IOException {
        write(Outcome.PASSED, Duration.ofMinutes(45));
        assertThat(check("--strict").ok()).doesNotContain("stale");

        write(Outcome.PASSED, Duration.ofSeconds(-2));
        assertThat(check().ok()).startsWith("passed").contains("stale");
        assertThat(check("--strict").status()).isOne();
        assertThat(check("--json").json().path("stale").asBoolean()).isTrue();
    }

    @Test
    void aVerdictThatCannotBeWrittenDoesNotLeaveTheOldPassStanding() throws IOException {
        write(Outcome.PASSED).markInstead(Verdict.Outcome.FAILED);
        assertThat(check().status()).isOne();
        assertThat(check("--json").json().path("outcome").asString()).isEqualTo("failed");

        write(Outcome.PASSED);
        assertThat(check("--strict").status()).isZero();
        write(Outcome.PASSED).markInstead(Verdict.Outcome.INCONCLUSIVE);
        assertThat(check("--strict").out()).startsWith("unknown");
    }

    @Test
    void aMarkCarriesFaultsOverARestartButNoPasses() throws IOException {
        VerdictFile file = write(Outcome.FAILED);
        file.markInstead(Verdict.Outcome.FAILED);
        assertThat(file.evidence(false).probes().values()).singleElement().matches(ProbeEvidence::fault);

        write(Outcome.PASSED).markInstead(Verdict.Outcome.FAILED);
        assertThat(file.evidence(false)).isEqualTo(Evidence.NONE);
    }

    @Test
    void aThreadThatIsBeingStoppedStillWritesItsVerdict() throws IOException {
        Thread.currentThread().interrupt();
        VerdictFile file;
        try {
            file = write(Outcome.FAILED, Duration.ofMinutes(45));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(file.evidence(false).probes()).hasSize(1);
        assertThat(check().status()).isOne();
    }

    private VerdictFile write(Outcome outcome) throws IOException {
        return write(outcome, null);
    }

    private VerdictFile write(Outcome outcome, Duration freshFor) throws IOException {
        ProbeEvidence entry = Probes.entry(Probes.RC_DB, outcome, Coverage.QUICK, 1, null, 1);
        Verdict verdict = new Verdict(
                Verdict.Outcome.valueOf(outcome.name()),
                AT,
                AT,
                false,
                false,
                1,
                1,
                List.of(),
                List.of(),
                AT,
                7,
                false,
                entry.findings());
        VerdictFile file = new VerdictFile(state.resolve("verdict"), state.resolve("sys"));
        file.write(
                verdict,
                freshFor == null ? OptionalLong.empty() : OptionalLong.of(Boot.uptimeMs() + freshFor.toMillis()),
                snapshot(entry));
        lease().renew();
        return file;
    }

    /** The node of {@link #layOutTheNode}, as its service would judge it. */
    private Snapshot snapshot(ProbeEvidence entry) {
        Node node = Probes.node(Probes.card("mlx5_0", "active", 1));
        UcxInstallation ucx = new UcxInstallation(
                null, "1.22.0", Map.of(), List.of(state.resolve("own.conf").toString()), null, null);
        PublishedFile file = new PublishedFile(conf, PublishedFile.Kind.CONF, CONF, CONF, null);
        return new Snapshot(
                new Published(
                        7, Settings.NONE, AT, true, null, List.of(file), Map.of(conf.getParent(), 0755), List.of()),
                new NodeReading(node, List.of(), Map.of(Probes.RC_DB.rail(), "4: ACTIVE"), false),
                new Expected(Map.of(), false),
                List.of(),
                ThreadMode.ANY,
                List.of(new Build("", ucx, "", null, new NodeFiles(List.of(), null, List.of()), List.of())),
                Evidence.NONE.with(List.of(entry), List.of()));
    }

    private Lease lease() {
        return new Lease(state.resolve("verdict"), Duration.ofMinutes(1));
    }

    private Command.Result check(String... arguments) {
        Command.Result result = Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"), List.of(arguments))
                .env("PATH", "/nonexistent")
                .env("BELFRY_STATE_DIR", state)
                .run();
        assertThat(result.err().isEmpty())
                .as(result.err())
                .isEqualTo(result.status() != 2 || List.of(arguments).contains("--json"));
        return result;
    }
}
