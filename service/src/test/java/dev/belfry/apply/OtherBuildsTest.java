package dev.belfry.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.files.WholeFile;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A node whose installed UCX is Debian's 1.13, with a vendor's 1.22 beside it, and its keys in a desired file. */
class OtherBuildsTest {
    private static final String SETTINGS = "mmioMode: db\nucx:\n  TLS: ud_x,tcp\n  IB_PKEY: 0x10\n";

    /** Adds a key that no release has to what it lists. */
    private static final String VENDORS_KEY = "[ \"$1\" != -vsfa ] || printf '# syntax: <y|n>\\nUCX_TURBO=n\\n'";

    private static PrivateUcx vendors;
    private static TestService service;

    @BeforeAll
    static void start(@TempDir Path prefix) throws IOException {
        vendors = PrivateUcx.in(prefix);
        vendors.firstRun(VENDORS_KEY);
        service = new TestService(
                        "--belfry.ucx.info=" + Tools.system("ucx_info"),
                        "--belfry.ucx.also=" + vendors.info(),
                        "--belfry.desired-file=" + Files.writeString(prefix.resolve("desired.yaml"), SETTINGS),
                        "--belfry.simulation.options[0]=--pkeys=0xffff,0x8010",
                        "--belfry.drift.interval=100ms")
                .start();
        awaitVerdict("passed");
    }

    @AfterAll
    static void stop() throws IOException {
        if (service != null) {
            service.close();
        }
    }

    @Test
    void eachBuildIsReadBackAndRunsTheTrialJob() {
        JsonNode result = service.admin()
                .patch("config?dryRun=probe", "ucx: {FENCE_MODE: strong}")
                .ok();

        assertThat(result.at("/keyReadBack/UCX_IB_PKEY/status").asString()).isEqualTo("confirmed");
        assertThat(result.at("/keyReadBack/UCX_FENCE_MODE/status").asString()).isEqualTo("not_observable");
        JsonNode other = result.at("/otherBuilds/0");
        assertThat(other.get("path").asString()).isEqualTo(vendors.info().toString());
        assertThat(other.at("/keyReadBack/UCX_FENCE_MODE/detail").asString()).isEqualTo("UCX_FENCE_MODE=strong");
        assertThat(other.at("/readBack/ud_mlx5/status").asString()).isEqualTo("confirmed");
        assertThat(other.at("/ucxEndpoint/lanes/0/transport").asString()).isEqualTo("ud_mlx5");
    }

    @Test
    void thePartitionKeyIsProbedAndOneThatThePortLacksIsRefused() {
        assertThat(service.bean(Snapshots.class).look().evidence().probes().keySet())
                .map(probed -> probed.addressing().pkey())
                .containsOnly(0x10);
        assertThat(service.reader()
                        .patch("config?dryRun=plan", "ucx: {IB_PKEY: 0x11}")
                        .refused(422, "unknown_device")
                        .get("fix")
                        .asString())
                .contains("0x7fff, 0x10");
    }

    @Test
    void aValueThatOnlyTheOtherRejectsIsRefusedInItsNameAndOneThatBothRejectOnce() {
        JsonNode finding = service.reader()
                .patch("config?dryRun=plan", "ucx: {FENCE_MODE: stronk}")
                .refused(422, "bad_value");

        assertThat(finding.get("message").asString()).startsWith("With " + vendors.info() + ": UCX_FENCE_MODE");
        assertThat(service.reader()
                        .patch("config?dryRun=plan", "ucx: {IB_SL: high}")
                        .codes())
                .containsOnlyOnce("bad_value");
    }

    @Test
    void aKeyThatOnlyTheOtherReadsIsNoMistake() {
        service.reader().patch("config?dryRun=plan", "ucx: {TURBO: y}").ok();
        service.reader().patch("config?dryRun=plan", "ucx: {TURBO: very}").refused(422, "bad_value");
        service.reader().patch("config?dryRun=plan", "ucx: {NITRO: y}").refused(422, "unknown_key");
    }

    @Test
    void aLineInTheOthersOwnFileFailsTheVerdictAndAnApply() throws IOException {
        Files.writeString(vendors.conf(), "UCX_IB_PCI_RELAXED_ORDERING=true\n");
        try {
            assertThat(awaitVerdict("failed").at("/findings/0/message").asString())
                    .startsWith("With " + vendors.info() + ": A job under UCX 1.22");
            assertThat(service.admin()
                            .patch("config", "mmioMode: bf_post_mt")
                            .refused(422, "ucx_no_rdma")
                            .at("/where/file")
                            .asString())
                    .isEqualTo(vendors.conf().toString());
        } finally {
            Files.delete(vendors.conf());
        }
        awaitVerdict("passed");
    }

    @Test
    void aBuildThatCannotBeAskedLeavesTheVerdictInconclusive() throws IOException {
        vendors.firstRun("exit 3");
        try {
            // A build is inconclusive while it is being asked too, and a process that is just starting could keep the
            // next ucx_info open for writing.
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> service.reader().get("status").body().contains("exited with status 3"));
            assertThat(awaitVerdict("inconclusive").get("findings").toString())
                    .contains(vendors.info().toString(), "belfry.ucx.also");
        } finally {
            vendors.firstRun(VENDORS_KEY);
        }
        awaitVerdict("passed");
    }

    @Test
    void anEditedKeyAndALineThatDefeatsOneAreDrift() throws IOException {
        String published = Files.readString(service.publishedFile());
        try {
            replacePublished(published.replace("0x10", "0x7fff"));
            awaitFinding("drift_edited");
            replacePublished("UCX_UD_PKEY=0x7fff\n" + published);
            awaitFinding("shadowed");
        } finally {
            replacePublished(published);
        }
        awaitVerdict("passed");
    }

    private static void replacePublished(String text) throws IOException {
        WholeFile.write(service.publishedFile(), text.getBytes(UTF_8), PosixFilePermissions.fromString("rw-r--r--"));
    }

    private static void awaitFinding(String code) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> service.reader().get("status").codes().contains(code));
    }

    private static JsonNode awaitVerdict(String outcome) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> service.reader().get("status").ok(),
                        status -> status.at("/verdict/outcome").asString().equals(outcome));
    }
}
