package dev.belfry.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** The database is lost, replaced, backed up and restored, as operators and accidents do it. */
class LostHistoryTest {
    private static final String NEWEST = "{mmioMode: bf_post_mt, ucx: {UCX_TLS: 'rc,sm,self', UCX_IB_SL: 3}}";

    @TempDir
    Path directory;

    private final TestService service =
            new TestService(TestService.withUcx(), "--belfry.drift.interval=50ms", "--belfry.drift.repair=true");

    @AfterEach
    void stop() throws IOException {
        service.close();
    }

    @Test
    void anOlderBackupLeavesTheNewerSettingsInForceUntilTheyAreReplaced() throws IOException {
        Path backup = directory.resolve("backup.db");
        service.start().admin().put("config", "mmioMode: db").ok();
        Cli belfry = Cli.of(service);
        belfry.run("backup", backup).ok();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
                .isEqualTo("rw-------");
        assertThat(belfry.run("backup", backup).err()).contains("[unwritable]");
        apply("mmioMode: auto");
        service.admin().put("config", NEWEST).ok();
        assertThat(verdictFile()).contains("outcome=passed");
        assertThat(belfry.run("restore", backup).err()).contains("[state_in_use]");
        service.stop();
        String published = Files.readString(service.publishedFile());

        Path previous = Path.of(
                belfry.run("restore", backup, "--json").json().get("previous").asString());
        service.start();

        assertThat(previous).isNotEmptyFile();
        assertThat(service.reader().get("status").codes()).startsWith("history_lost");
        assertThat(verdictFile()).contains("outcome=inconclusive", "holds revision 3, but the history ends at 1");
        service.admin().post("runs?wait=true", "{\"kind\": \"doorbell\"}").ok();
        assertThat(verdictFile()).contains("outcome=inconclusive");
        service.admin().patch("config", "bfCopyMode: generic").refused(422, "history_lost");
        assertThat(service.publishedFile()).hasContent(published);

        JsonNode rolledBack = belfry.run("rollback", "--json").json();
        assertThat(rolledBack.get("revision").asLong())
                .as("no number is used twice")
                .isEqualTo(4);
        assertThat(service.publishedFile()).content().contains("Revision 4.", "UCX_IB_MMIO_MODE=db");
        assertThat(service.reader().get("status").codes()).isEmpty();
        assertThat(verdictFile()).contains("outcome=passed");
        assertThat(belfry.run("rollback", "--json").json().get("changed").asBoolean())
                .as("back over the gap to revision 1, which has the same settings")
                .isFalse();
    }

    @Test
    void settingsThatOutliveTheWholeHistoryAreAdoptedAsTheFindingSays() throws IOException {
        String digest = service.start()
                .admin()
                .put("config", NEWEST)
                .ok()
                .get("settingsDigest")
                .asString();
        service.stop();
        Files.write(database(), new byte[0]);

        Api.Response status = service.start().reader().get("status");
        assertThat(status.codes()).startsWith("history_lost", "drift_unrecorded");
        assertThat(verdictFile()).contains("outcome=inconclusive");
        String command = status.json().at("/findings/0/fix").asString().replaceAll(".*?run belfry (.*?\\.env).*", "$1");
        Cli.of(service).type(command).ok();

        JsonNode adopted = service.reader().get("status").ok();
        assertThat(adopted.get("settingsDigest").asString()).isEqualTo(digest);
        assertThat(adopted.get("revision").asLong()).isEqualTo(2);
        assertThat(adopted.get("findings").findValuesAsString("severity")).doesNotContain("error");
    }

    @Test
    void aBlockThatNamesNoRevisionAndHasNoHistoryIsReportedUntilTheNextApply() throws IOException {
        Path released = Tools.CHECKOUT.resolve("service/src/test/stored-state/0.1.0/state/ucx");
        FileSystemUtils.copyRecursively(released, directory.resolve("ucx"));
        service.start("--state-dir=" + directory);
        Api admin = Api.admin(directory);

        await().atMost(Duration.ofMinutes(1))
                .until(() -> admin.get("status").codes().contains("drift_unrecorded"));
        assertThat(directory.resolve("ucx/ucx.conf")).hasSameBinaryContentAs(released.resolve("ucx.conf"));
        admin.put("config", "mmioMode: db").ok();
        assertThat(admin.get("status").codes()).isEmpty();
    }

    @Test
    void aDeletedDatabaseIsWrittenAgainAndAReplacedOneTakesNoRevision() throws IOException {
        service.start();
        apply("mmioMode: db");
        Path older = Files.copy(database(), directory.resolve("older.db"));
        Files.delete(database());
        apply("mmioMode: auto");
        assertThat(service.reader().get("status").codes()).contains("database_deleted");
        Files.delete(database());
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(database()));
        apply("mmioMode: bf_post_mt");
        byte[] whole = Files.readAllBytes(database());

        Files.write(database(), Files.readAllBytes(older));
        service.admin().put("config?verify=none", "mmioMode: db").refused(503, "state_unusable");
        Files.move(Files.write(older, whole), database(), StandardCopyOption.REPLACE_EXISTING);
        service.admin().put("config?verify=none", "mmioMode: db").refused(503, "state_unusable");
        assertThat(service.reader().get("status").codes()).contains("state_unusable");

        service.stop();
        assertThat(service.start().reader().get("revisions").ok().get("items")).hasSize(3);
        assertThat(service.reader().get("status").codes()).doesNotContain("history_lost", "state_unusable");
    }

    @Test
    void whatIsNotAWholeBackupIsRefusedAndChangesNothing() throws IOException {
        byte[] real = Files.readAllBytes(Tools.CHECKOUT.resolve("service/src/test/stored-state/0.1.0/state/belfry.db"));
        Path state = Files.createDirectory(directory.resolve("state"));
        Path present = Files.writeString(state.resolve("belfry.db"), "the present one");
        Path backup = directory.resolve("backup.db");

        for (byte[] bytes : List.of(new byte[0], "text".getBytes(UTF_8), Arrays.copyOf(real, real.length / 2))) {
            Files.write(backup, bytes);
            assertThat(Cli.withNoService()
                            .run("restore", backup, "--state-dir", state)
                            .err())
                    .contains("[state_damaged]");
            assertThat(state.toFile().list()).containsExactly("belfry.db");
            assertThat(present).hasContent("the present one");
        }
        Files.write(backup, real);
        Path leftover = Files.writeString(state.resolve("belfry.db-wal"), "of the present one");
        assertThat(Cli.withNoService()
                        .run("restore", backup, "--state-dir", state)
                        .ok())
                .contains("up to revision 4");
        assertThat(present).hasBinaryContent(real);
        assertThat(leftover).doesNotExist();
    }

    private void apply(String settings) {
        service.admin().put("config?verify=none", settings).ok();
    }

    private Path database() {
        return service.stateDir().resolve("belfry.db");
    }

    private String verdictFile() {
        return Api.read(service.stateDir().resolve("verdict"));
    }
}
