package dev.belfry.store.publish;

import static dev.belfry.model.ucxconf.PublishedFile.State.EDITED;
import static dev.belfry.model.ucxconf.PublishedFile.State.IN_STEP;
import static dev.belfry.model.ucxconf.PublishedFile.State.REMOVED;
import static dev.belfry.model.ucxconf.PublishedFile.State.UNREADABLE;
import static dev.belfry.testing.Nodes.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.PublishedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishedFilesTest {
    private static final Settings DB = settings("mmioMode: db");

    @TempDir
    Path directory;

    private Path conf;
    private PublishedFiles files;

    @BeforeEach
    void siteFile() throws IOException {
        conf = Files.writeString(directory.resolve("ucx.conf"), "UCX_TLS=rc\n");
        files = in(conf);
    }

    private PublishedFiles in(Path... places) {
        return new PublishedFiles(new Places(
                directory.resolve("state"), Stream.of(places).map(Place::new).toList(), true));
    }

    @Test
    void ifOnePlaceCannotBeWrittenNoneIs() throws IOException {
        Files.createDirectories(directory.resolve("other/.ucx.conf.belfry/in-the-way"));
        Path other = directory.resolve("other/ucx.conf");

        assertThatThrownBy(() -> in(conf, other).draft(DB).write()).hasMessageContaining("Cannot publish to " + other);

        assertThat(conf).hasContent("UCX_TLS=rc\n");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("ucx.conf", "other");
    }

    @Test
    void theSitesOwnLinesAreNoDriftAndAnotherRevisionIs() throws IOException {
        files.redraft(DB, 4).write();
        Files.writeString(conf, "UCX_LOG_LEVEL=info\n", StandardOpenOption.APPEND);
        assertThat(files.compare(DB, 4)).extracting(PublishedFile::state).containsExactly(IN_STEP, IN_STEP);
        assertThat(files.compare(DB, 5)).extracting(PublishedFile::state).containsExactly(EDITED, IN_STEP);

        Files.writeString(conf, Files.readString(conf).replace("# END Belfry\n", ""));
        Files.delete(files.env());
        assertThat(files.compare(DB, 4)).extracting(PublishedFile::state).containsExactly(EDITED, REMOVED);

        Files.writeString(conf, "");
        Files.createDirectory(files.env());
        assertThat(files.compare(DB, 4)).extracting(PublishedFile::state).containsExactly(REMOVED, UNREADABLE);
    }

    @Test
    void linesThatTheSitePutsInBelfrysUcxEnvAreNeverLost() throws IOException {
        files.draft(DB).write();
        Files.writeString(files.env(), "MINE=1\n");
        files.draft(DB).write();
        assertThat(files.env()).hasContent("UCX_IB_MMIO_MODE=db\n");
        assertThat(directory.resolve("ucx.env.replaced")).hasContent("MINE=1\n");

        Files.writeString(files.env(), "MINE=2\n");
        assertThat(files.withdraw()).isTrue();
        assertThat(files.env()).hasContent("MINE=2\n");
    }

    @Test
    void aUcxEnvWithQuotedValuesIsKnownAsBelfrys() {
        files.draft(settings("{mmioMode: db, ucx: {UCX_SELECT_DISTANCE_MD: 'a*', UCX_TLS: rc}}"))
                .write();
        assertThat(files.env()).content().contains("'a*'");

        files.withdraw();

        assertThat(files.env()).doesNotExist();
    }

    @Test
    void aJobThatHasTheFileOpenKeepsTheOldOneAndTheModeIsKept() throws IOException {
        Files.setPosixFilePermissions(conf, PosixFilePermissions.fromString("rw-r-----"));
        try (InputStream job = Files.newInputStream(conf)) {
            assertThat(files.draft(DB).write()).isTrue();
            assertThat(job).hasContent("UCX_TLS=rc\n");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(conf)))
                .isEqualTo("rw-r-----");
        assertThat(files.env()).hasContent("UCX_IB_MMIO_MODE=db\n");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("ucx.conf", "ucx.env");
        assertThat(files.draft(DB).write()).isFalse();
    }

    @Test
    void withdrawingLeavesTheSitesOwnFile() throws IOException {
        files.draft(DB).write();
        files.reserveRoom();
        assertThat(files.withdraw()).isTrue();
        assertThat(conf).hasContent("UCX_TLS=rc\n");
        assertThat(directory.toFile().list()).containsExactly("ucx.conf");
    }

    @Test
    void anEditMadeDuringTheApplyIsKept() throws IOException {
        Draft draft = files.draft(DB);
        Files.writeString(conf, "UCX_TLS=dc\n");
        assertThatThrownBy(() -> draft.write()).hasMessageContaining("Something else changed");
        assertThat(conf).hasContent("UCX_TLS=dc\n");
        assertThat(directory.toFile().list()).containsExactly("ucx.conf");
    }

    @Test
    void aSymbolicLinkIsRefusedAndItsTargetNamed() throws IOException {
        PublishedFiles link = in(Files.createSymbolicLink(directory.resolve("link.conf"), conf));
        assertThatThrownBy(() -> link.draft(DB)).hasMessageContaining("symbolic link to " + conf);
    }

    @Test
    void ifUcxEnvCannotBeWrittenUcxConfIsNotEither() throws IOException {
        Files.createDirectories(directory.resolve(".ucx.env.belfry/in-the-way"));
        Refusal refusal =
                catchThrowableOfType(Refusal.class, () -> files.draft(DB).write());
        assertThat(refusal.findings().get(0).code()).isEqualTo("publish_unwritable");
        assertThat(conf).hasContent("UCX_TLS=rc\n");
    }
}
