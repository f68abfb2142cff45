package dev.belfry.store.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.conf.Reach;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.testing.Command;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Publishing in several places, with the real UCX as the judge of what a job reads. */
class PlacesTest {
    @TempDir
    Path root;

    private PrivateUcx ucx;
    private Path shared;
    private TestService service;

    @BeforeEach
    void node() throws IOException {
        chmod("rwxr-xr-x", root);
        ucx = PrivateUcx.in(root.resolve("ucx"));
        shared = root.resolve("shared/ucx.conf");
        service = new TestService("--belfry.ucx.info=" + ucx.info(), "--belfry.publish.allow-simulated=true");
    }

    @AfterEach
    void stop() throws IOException {
        service.close();
    }

    @Test
    void aNewPlaceWaitsForAnApplyAndThenKeepsInStep() throws IOException, SQLException {
        Files.writeString(ucx.conf(), "UCX_RNDV_THRESH=9999\n");
        start(shared);
        assertThat(obstacles()).isEmpty();
        apply("mmioMode: db");
        assertThat(jobsMode()).isEqualTo("auto");
        assertThat(obstacles()).singleElement().asString().contains("never looks for " + shared);
        service.stop();

        start(shared, "--belfry.publish.also=" + ucx.conf());
        assertThat(jobsMode()).isEqualTo("auto");
        assertThat(obstacles()).singleElement().asString().contains("belfry rollback 1");
        assertThat(service.bean(Reach.class).obstaclesAfterApply(build())).isEmpty();

        service.admin().post("revisions/1/restore?verify=none", null).ok();
        assertThat(jobsMode()).isEqualTo("db");
        assertThat(obstacles()).isEmpty();

        // What a kill between the two places leaves: an intent, and its revision in the first alone.
        String first = Files.readString(ucx.conf());
        apply("mmioMode: bf_post_mt");
        service.stop();
        Files.writeString(ucx.conf(), first);
        Files.writeString(ucx.conf().resolveSibling("ucx.env"), "UCX_IB_MMIO_MODE=db\n");
        uncommit(2);
        start(shared, "--belfry.publish.also=" + ucx.conf());
        assertThat(List.of(shared, ucx.conf()))
                .allSatisfy(conf -> assertThat(conf).content().contains("Revision 1.", "MODE=db"));
        service.stop();

        assertThatUnpublishClearsNoPlaceIfALaterOneCannotBeRead();
        assertThat(Unpublished.from(List.of(service.stateDir()), null, state -> false)
                        .places())
                .extracting(Unpublished.Cleared::changed)
                .containsExactly(true, true);
        assertThat(ucx.conf()).hasContent("UCX_RNDV_THRESH=9999\n");
        assertThat(ucx.conf().getParent().toFile().list()).containsExactly("ucx.conf");
        assertThat(shared).isEmptyFile();
    }

    @Test
    void anApplyThatIsCutOffLeavesNothingInAPlaceThatWasWaiting() throws IOException, SQLException {
        start(shared);
        apply("mmioMode: db");
        service.stop();
        start(shared, "--belfry.publish.also=" + ucx.conf());
        Path record = service.stateDir().resolve("published");
        String places = Files.readString(record);
        apply("mmioMode: bf_post_mt");
        service.stop();
        Files.writeString(record, places);
        uncommit(2);
        assertThat(Places.writtenBy(service.stateDir()))
                .as("what unpublish would clear")
                .containsExactly(new Place(shared), new Place(ucx.conf()));

        start(shared, "--belfry.publish.also=" + ucx.conf());

        assertThat(jobsMode()).isEqualTo("auto");
        assertThat(shared).content().contains("Revision 1.");
    }

    @Test
    void aBlockThatIsLeftInAFormerPlaceFollowsEachRevision() throws IOException {
        start(root.resolve("unused/ucx.conf"));
        Path packaged = Path.of(service.stateDir() + "-ucx", "ucx.conf");
        service.stop();
        start(packaged);
        apply("mmioMode: db");
        service.stop();
        // As release 0.2.0 left it: only the latest place is on record.
        Files.writeString(service.stateDir().resolve("published"), ucx.conf() + "\n");

        start(ucx.conf());
        apply("mmioMode: bf_post_mt");

        assertThat(jobsMode()).isEqualTo("bf_post_mt");
        assertThat(packaged).content().contains("Revision 2.", "MODE=bf_post_mt");
        assertThat(packaged.resolveSibling("ucx.env")).hasContent("UCX_IB_MMIO_MODE=bf_post_mt\n");
        assertThat(root.resolve("unused")).doesNotExist();
    }

    @Test
    void whatKeepsAJobFromTheFileIsNamedWithItsFix() throws IOException {
        start(ucx.conf(), "--belfry.publish.also=" + shared.resolveSibling("belfry.conf"));
        apply("mmioMode: db");
        assertThat(obstacles()).singleElement().asString().contains("only files named ucx.conf");

        Path directory = ucx.conf().getParent();
        chmod("rwxr-x---", directory);
        assertThat(obstacles()).extracting(Finding::fix).anyMatch(fix -> fix.contains("chmod o+x " + directory));
        chmod("rwxr-xr-x", directory);
        chmod("rw-r-----", ucx.conf());
        assertThat(obstacles()).extracting(Finding::fix).anyMatch(fix -> fix.contains("chmod o+r " + ucx.conf()));
        assertThat(service.bean(Reach.class).paths()).contains(ucx.conf(), directory, root);
    }

    @Test
    void aSitesOwnUcxEnvIsNeitherReplacedNorDeleted() throws IOException {
        Path own = Files.writeString(Files.createDirectory(shared.getParent()).resolve("ucx.env"), "UCX_TLS=rc\n");
        start(shared, "--belfry.publish.reaches-jobs=by-environment");

        service.admin().put("config?verify=none", "mmioMode: db").refused(422, "foreign_file");
        assertThat(shared).doesNotExist();
        assertThat(Unpublished.from(List.of(service.stateDir()), null, state -> false)
                        .places())
                .extracting(Unpublished.Cleared::kept)
                .containsExactly(own.toString());
        assertThat(own).hasContent("UCX_TLS=rc\n");

        Files.delete(own);
        apply("mmioMode: db");
        assertThat(obstacles()).isEmpty();
    }

    private void assertThatUnpublishClearsNoPlaceIfALaterOneCannotBeRead() throws IOException {
        for (Path file : List.of(ucx.conf(), ucx.conf().resolveSibling("ucx.env"))) {
            byte[] published = Files.readAllBytes(file);
            Files.write(file, new byte[2 << 20]);
            assertThatThrownBy(() -> Unpublished.from(List.of(service.stateDir()), null, state -> false))
                    .hasMessageContaining(file + " is not a regular file of at most 1 MiB");
            assertThat(shared).content().contains("MODE=db");
            Files.write(file, published);
        }
    }

    private void start(Path file, String... more) {
        service.start(Stream.concat(Stream.of("--belfry.publish.file=" + file), Stream.of(more))
                .toArray(String[]::new));
    }

    private void apply(String settings) {
        service.admin().put("config?verify=none", settings).ok();
    }

    private void uncommit(long revision) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + service.stateDir() + "/belfry.db")) {
            database.createStatement()
                    .executeUpdate("UPDATE revision SET committed = FALSE WHERE number = " + revision);
        }
    }

    private UcxInstallation build() {
        return await().atMost(Duration.ofMinutes(1))
                .until(service.bean(InstalledUcx.class)::current, build -> build.version() != null);
    }

    private List<Finding> obstacles() {
        return service.bean(Reach.class).obstacles(build());
    }

    /** What the real UCX takes with no variable set. */
    private String jobsMode() {
        String printed = Command.of(ucx.info(), "-c").env("HOME", root).run().ok();
        return printed.replaceFirst("(?s).*\nUCX_RC_MLX5_MMIO_MODE=(\\w+).*", "$1");
    }

    private static void chmod(String mode, Path path) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
}
