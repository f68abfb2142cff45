package dev.belfry.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.shell.Cli;
import dev.belfry.store.permissions.Permissions;
import dev.belfry.store.state.Restored;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The service starts on a node where another release, user or machine has been before it. */
class FoundStateTest {
    @TempDir
    Path directory;

    @Test
    void aDatabaseFromALaterReleaseIsRefusedAndTheFilesStay() throws IOException, SQLException {
        try (TestService service = new TestService().start()) {
            service.admin().put("config?verify=none", "mmioMode: db").ok();
            service.stop();
            Path database = service.stateDir().resolve("belfry.db");
            byte[] ours = Files.readAllBytes(database);
            String published = Files.readString(service.publishedFile()).replace("=db\n", "=db\nUCX_IB_LATER=y\n");
            Files.writeString(service.publishedFile(), published);

            for (String later : List.of(
                    "UPDATE revision SET document = json_set(document, '$.settings.later', 'y')",
                    "UPDATE revision SET document = json_set(document, '$.settings.mmioMode', 'later')",
                    "INSERT INTO flyway_schema_history VALUES (99, '99', 'later', 'SQL', 'V99__later.sql', 0, '', '2030-01-01 00:00:00', 0, 1)")) {
                Files.write(database, ours);
                try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database)) {
                    connection.createStatement().executeUpdate(later);
                }
                byte[] theirs = Files.readAllBytes(database);

                assertThat(refusal(service::start).code()).as(later).isEqualTo("state_too_new");
                assertThat(database).hasBinaryContent(theirs);
                assertThat(service.publishedFile()).hasContent(published);
            }
            assertThat(refusal(() -> Restored.from(database, directory)).code()).isEqualTo("state_too_new");
            assertThat(directory).isEmptyDirectory();
        }
    }

    @Test
    void stateThatAnotherUserOwnsOrCanWriteIsRefused() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");
        Path state = Files.createDirectories(directory.resolve("open/state"));
        Path token = Files.writeString(state.resolve("admin.token"), "planted-by-another-user\n");
        try (TestService service = new TestService("--state-dir=" + state)) {
            sh("chmod 1777 open; chown -R nobody open/state");
            assertUnsafe(service, state, "The user nobody owns");
            assertThat(state.toFile().list()).containsExactly("admin.token");

            sh("chown root open/state");
            assertUnsafe(service, token, "The user nobody owns");
            sh("rm open/state/admin.token; chmod 777 open/state");
            assertUnsafe(service, state, "Every user may write");
            sh("chmod 770 open/state; chgrp $(id -g nobody) open/state");
            assertUnsafe(service, state, "The group");
            sh("chmod 750 open/state; chmod -t open");
            assertUnsafe(service, state.getParent(), "and so can replace " + state);

            sh("chmod +t open");
            service.start();
            Api.admin(state).put("config?verify=none", "mmioMode: db").ok();
            Permissions permissions = service.bean(Permissions.class);
            sh("chgrp $(id -g nobody) open/state/*.token; chmod 640 open/state/reader.token");
            assertThat(permissions.findings()).isEmpty();
            sh("cd open/state; chmod 640 admin.token; chmod 644 reader.token; chmod 777 ucx; chmod 666 ucx/ucx.*");
            assertThat(permissions.findings())
                    .extracting(finding ->
                            state.relativize(Path.of(finding.where().file())).toString())
                    .containsExactly("admin.token", "reader.token", "ucx", "ucx/ucx.conf", "ucx/ucx.env");
        }
    }

    @Test
    void portsThatAnotherUserHoldsLeaveTheCommandsAndTheVerdictWorking() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket api = new ServerSocket(0, 1, loopback);
                ServerSocket scrape = new ServerSocket(0, 1, loopback);
                TestService service = new TestService(
                                "--port=" + api.getLocalPort(),
                                "--management.server.address=127.0.0.1",
                                "--management.server.port=" + scrape.getLocalPort())
                        .start()) {
            assertThat(service.admin().url()).doesNotEndWith(":" + api.getLocalPort());

            Cli.of(service).type("config set --mmio-mode db").ok();

            assertThat(service.stateDir().resolve("verdict")).content().contains("revision", "1");
            assertThat(service.admin().get("status").ok().get("findings"))
                    .filteredOn(finding -> finding.get("code").asString().equals("port_in_use"))
                    .extracting(finding -> finding.get("message").asString().replaceFirst("\\D*(\\d+).*", "$1"))
                    .containsExactlyInAnyOrder("" + api.getLocalPort(), "" + scrape.getLocalPort());
        }
    }

    @Test
    void aCloneGetsItsOwnTokensAndRailsAndKeepsTheHistory() throws IOException {
        try (TestService service = new TestService("--belfry.machine-id-file=" + directory.resolve("id"))) {
            boot(service, "first", 1);
            service.admin().put("config", "mmioMode: db").ok();
            List<String> tokens = tokens(service);
            service.bean(JdbcClient.class)
                    .sql("INSERT INTO expected_rail SELECT 'mlx5_7', port, document FROM expected_rail LIMIT 1")
                    .update();

            boot(service, "reinstalled", 1);
            boot(service, "reinstalled", 2);
            assertThat(tokens(service)).as("the same machine").isEqualTo(tokens);
            assertThat(rails(service)).contains("mlx5_7");

            boot(service, "clone", 3);
            assertThat(tokens(service)).doesNotContainAnyElementsOf(tokens);
            assertThat(rails(service)).doesNotContain("mlx5_7");
            assertThat(service.admin()
                            .get("revisions/1")
                            .ok()
                            .at("/settings/mmioMode")
                            .asString())
                    .isEqualTo("db");
        }
    }

    private void boot(TestService service, String machineId, int cards) throws IOException {
        service.stop();
        Files.writeString(directory.resolve("id"), machineId + "\n");
        service.start("--belfry.simulation.options=--node=" + cards);
    }

    private static List<String> tokens(TestService service) {
        return List.of(service.admin().token(), service.reader().token());
    }

    private static List<String> rails(TestService service) {
        return service.bean(JdbcClient.class)
                .sql("SELECT device FROM expected_rail")
                .query(String.class)
                .list();
    }

    private void sh(String script) {
        Command.of("sh", "-ec", script).in(directory).run().ok();
    }

    private static void assertUnsafe(TestService service, Path path, String words) {
        Finding finding = refusal(service::start);
        assertThat(finding.code()).isEqualTo("unsafe_permissions");
        assertThat(finding.where().file()).isEqualTo(path.toString());
        assertThat(finding.message()).contains(words);
    }

    private static Finding refusal(ThrowableAssert.ThrowingCallable start) {
        Throwable thrown = catchThrowable(start);
        return Stream.iterate(thrown, cause -> cause != null, Throwable::getCause)
                .filter(Refusal.class::isInstance)
                .map(cause -> ((Refusal) cause).findings().get(0))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no refusal", thrown));
    }
}
