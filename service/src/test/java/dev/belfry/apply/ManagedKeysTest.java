package dev.belfry.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The ucx map on a node with two RoCE cards, published in a file that the real UCX 1.22 reads by itself. */
class ManagedKeysTest {
    /** Keeps a proof to one probe. */
    private static final String NARROW = "mmioMode: db\nucx:\n  TLS: ud_x\n  NET_DEVICES: mlx5_1:1\n";

    private static PrivateUcx ucx;
    private static TestService service;
    private static Cli cli;

    /** mlx5_1 is absent while this file exists. */
    private static Path gone;

    @BeforeAll
    static void start(@TempDir Path prefix) throws IOException {
        ucx = PrivateUcx.in(prefix);
        gone = prefix.resolve("gone");
        service = new TestService(
                        "--belfry.ucx.info=" + ucx.info(),
                        "--belfry.ucx.allow-unsafe=posix_dir",
                        "--belfry.publish.file=" + ucx.conf(),
                        "--belfry.publish.allow-simulated=true",
                        "--belfry.simulation.options=--devices=2,--link-layer=roce",
                        "--belfry.simulation.faults=absent-while=" + gone + "@mlx5_1")
                .start();
        cli = Cli.of(service);
    }

    @AfterAll
    static void stop() throws IOException {
        if (service != null) {
            service.close();
        }
    }

    @BeforeEach
    void setNothing() throws IOException {
        Files.writeString(ucx.conf(), "");
        service.admin().post("revisions/0/restore?force=true", null).ok();
    }

    @Test
    void aKeyIsProvedPublishedListedExportedAndRolledBack() {
        long first = service.admin().put("config", NARROW).ok().get("revision").asLong();

        String applied = cli.type("config set ib_traffic_class=106 UCX_RNDV_THRESH=16k IB_MLX5_DEVX=no")
                .ok();

        assertThat(applied)
                .containsPattern("UCX read-back +confirmed +UCX_IB_MLX5_DEVX, UCX_IB_TRAFFIC_CLASS, UCX_NET_DEVICES,"
                        + " UCX_RNDV_THRESH, UCX_TLS\n")
                .contains("is published and proved (simulated).");
        assertThat(Command.of(ucx.info(), "-c").run().ok()).contains("\nUCX_RC_MLX5_TRAFFIC_CLASS=106\n");
        assertThat(ucx.conf().resolveSibling("ucx.env")).content().contains("UCX_RNDV_THRESH=16k\n");
        assertThat(cli.type("config export").ok()).contains("  UCX_IB_MLX5_DEVX: 'no'\n");
        assertThat(cli.run("history", first + 1).ok()).contains("+ ucx.UCX_RNDV_THRESH: 16k", "UCX read-back");
        assertThat(cli.type("keys dc_mlx5_traffic_class").ok())
                .contains("106 from UCX_IB_TRAFFIC_CLASS in the settings", "Traffic Class", "as the node has them");
        assertThat(service.reader().get("ucx/keys?match=NET_DEVICES").ok().at("/keys/0/values"))
                .hasToString("[\"all\",\"mlx5_0:1\",\"mlx5_1:1\"]");
        assertThat(cli.type("config unset RNDV_TRESH").err()).contains("Did you mean UCX_RNDV_THRESH?");

        cli.type("config unset rndv_thresh IB_MLX5_DEVX --verify none").ok();
        assertThat(cli.run("history", "diff", first).ok()).isEqualTo("+ ucx.UCX_IB_TRAFFIC_CLASS: 106\n");

        cli.run("rollback", first, "--verify", "none").ok();
        assertThat(ucx.conf()).content().contains("UCX_TLS=ud_x\n").doesNotContain("TRAFFIC_CLASS");

        cli.type("config unset --all --verify none").ok();
        assertThat(ucx.conf()).content().doesNotContain("UCX_");
    }

    @Test
    void aSitesWholeFileIsAdoptedInOneStepAndALaterImportReplacesIt() throws IOException {
        Files.writeString(
                ucx.conf(),
                "UCX_TLS=ud_x\nUCX_NET_DEVICES=mlx5_0:1\nUCX_IB_SL=1\nUCX_UD_SL=2\nUCX_UD_MLX5_MMIO_MODE=db\n");
        Cli site = cli.env("BELFRY_UCX_INFO", "none");

        assertThat(site.run("config", "import", ucx.conf(), "--all-keys", "--apply")
                        .ok())
                .contains("is published and proved");
        assertThat(cli.type("config export --format env").ok())
                .isEqualTo(
                        "UCX_UD_MLX5_MMIO_MODE=db\nUCX_IB_SL=1\nUCX_NET_DEVICES=mlx5_0:1\nUCX_TLS=ud_x\nUCX_UD_SL=2\n");

        site.input("export UCX_IB_MMIO_MODE=db UCX_TLS=ud")
                .type("config import - --apply --verify none")
                .ok();

        assertThat(cli.type("config export --format env").ok()).isEqualTo("UCX_IB_MMIO_MODE=db\nUCX_TLS=ud\n");
    }

    @Test
    void onlyAForcedRollbackGoesThroughWhenADeviceThatItNamesHasGone() throws IOException {
        long narrow = service.admin()
                .put("config?verify=none", NARROW)
                .ok()
                .get("revision")
                .asLong();
        service.admin().put("config?verify=none", "{}").ok();
        Files.createFile(gone);
        try {
            service.awaitPort("mlx5_1", "gone");
            service.admin().post("revisions/" + narrow + "/restore", null).refused(422, "unknown_device");

            service.admin()
                    .post("revisions/" + narrow + "/restore?force=true", null)
                    .ok();
        } finally {
            Files.delete(gone);
            service.awaitPort("mlx5_1", "ACTIVE");
            service.bean(Platform.class).readNow();
        }
    }

    @Test
    void theProbesAndTheVerdictFollowTheAddressingTransportsAndDevices() {
        JsonNode result = service.admin()
                .put("config", NARROW + "  IB_GID_INDEX: 3\n  UD_SL: 2\n  IB_TRAFFIC_CLASS: 106\n  IB_PATH_MTU: 512\n")
                .ok();

        assertThat(result.get("probes")
                        .valueStream()
                        .map(probe -> probe.get("device").asString() + " "
                                + probe.get("transport").asString()))
                .containsExactly("mlx5_1 ud_mlx5");
        assertThat(service.bean(Snapshots.class).look().evidence().probes().keySet())
                .map(Combination::addressing)
                .contains(new Addressing(3, null, 2, 106, 512));
        JsonNode verdict = service.reader().get("status").ok().get("verdict");
        assertThat(verdict.get("outcome").asString()).isEqualTo("passed");
        assertThat(verdict.get("required").asInt()).isOne();

        // What passed with one GID proves nothing about another.
        service.admin().patch("config?verify=none", "ucx: {IB_GID_INDEX: 4}").ok();
        assertThat(service.reader()
                        .get("status")
                        .ok()
                        .at("/verdict/missing/0/device")
                        .asString())
                .isEqualTo("mlx5_1");
    }

    @Test
    void theAgentIsGivenTheGidIndexOfASitesOwnLine() throws IOException {
        Files.writeString(ucx.conf(), "UCX_IB_GID_INDEX=2\n");

        assertThat(cli.type("probe --device mlx5_0 --transport ud_mlx5").out())
                .contains("no GID at index 2", "[unknown_device]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            IB_PCI_RELAXED_ORDERING: true | bad_value
            IB_TRAFFIC_CLASS: 0x6a        | misread_value
            IB_GID_IDNEX: 3               | unknown_key
            TLS: rc,sn                    | unknown_transport
            TLS: rc_mlx5                  | ucx_cannot_start
            NET_DEVICES: mlx5_2:1         | unknown_device
            NET_DEVICES: mlx5_0:2         | unknown_device
            IB_GID_INDEX: 2               | unknown_device
            IB_MLX5_DEVX_OBJECTS:         | bad_value
            """)
    void aPlanRefusesAMistakeAndNamesItsKey(String line, String code) {
        JsonNode finding =
                service.reader().put("config?dryRun=plan", "ucx:\n  " + line).refused(422, code);

        assertThat(finding.at("/where/key").asString()).isEqualTo("UCX_" + line.substring(0, line.indexOf(':')));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?verify=none", "?dryRun=plan", "?dryRun=probe"})
    void anUnsafeKeyIsRefusedBeforeUcxIsShownIt(String query, @TempDir Path directory) {
        service.admin()
                .put("config" + query, "ucx: {PROFILE_MODE: log, PROFILE_FILE: " + directory + "/written}")
                .refused(422, "unsafe_key");

        assertThat(directory).isEmptyDirectory();
        assertThat(ucx.conf()).content().doesNotContain("PROFILE");
    }

    @Test
    void aSlipThatEndsLikeAPathGetsItsSuggestionAndKeysThatConflictAreRefused() {
        assertThat(service.admin()
                        .put("config", "ucx: {IB_NUM_PATH: 2}")
                        .refused(422, "unknown_key")
                        .get("fix")
                        .asString())
                .contains("UCX_IB_NUM_PATHS");
        service.admin().put("config", "ucx: {MEM_EVENTS: n, RCACHE_ENABLE: y}").refused(422, "conflicting_keys");
    }

    @Test
    void theServicesOwnConfigurationAllowsOneByName() {
        service.admin().put("config?dryRun=plan", "ucx: {POSIX_DIR: /dev/shm}").ok();
    }

    /** UCX stores PKEY=auto as 8 bytes, which wipes the MTU beside it. The model knows nothing of that. */
    @Test
    void theRealUcxHasTheLastWordOnAValue() {
        JsonNode finding = service.admin()
                .put("config?verify=none", "ucx: {IB_PATH_MTU: 512, RC_MLX5_PKEY: auto}")
                .refused(422, "misread_value");

        assertThat(finding.get("message").asString()).contains("UCX_RC_MLX5_PATH_MTU=default");
    }

    @Test
    void aKeyThatStopsJobsIsRefusedAndOnceForcedInCanBeUnset() {
        String noCards = "mmioMode: db\nucx:\n  TLS: ud_x,tcp\n  MODULES: cma\n";
        JsonNode finding = service.admin().put("config", noCards).refused(422, "ucx_no_rdma");
        assertThat(finding.at("/where/key").asString()).isEqualTo("UCX_MODULES");
        service.admin().put("config?verify=none", noCards).ok();

        JsonNode unset = service.admin().patch("config", "ucx: {MODULES: null}").ok();

        assertThat(unset.at("/ucxEndpoint/lanes/0/transport").asString()).isEqualTo("ud_mlx5");
    }

    @Test
    void aListThatCannotLeaveTheNodeIsAWarningInAPlanAndIsNeverProved() {
        String local = "ucx: {TLS: 'sm,self'}";

        assertThat(service.reader()
                        .put("config?dryRun=plan", local)
                        .ok()
                        .at("/findings/0/code")
                        .asString())
                .isEqualTo("ucx_cannot_start");
        assertThat(service.admin().put("config", local).codes()).containsExactly("ucx_cannot_start");
        assertThat(ucx.conf()).content().doesNotContain("UCX_TLS");
    }

    @Test
    void theDoctorNamesEachWrongValueOfTheSitesOwnAndWhatItDoes() throws IOException {
        Files.writeString(ucx.conf(), "UCX_IB_TRAFFIC_CLASS=0x6a\nUCX_IB_PCI_RELAXED_ORDERING=true\n");

        assertThat(service.reader()
                        .get("doctor")
                        .ok()
                        .get("findings")
                        .valueStream()
                        .filter(finding -> finding.get("where").has("line")
                                && !finding.get("severity").asString().equals("info"))
                        .map(finding -> finding.at("/where/line") + " "
                                + finding.get("code").asString()))
                .containsExactlyInAnyOrder("1 misread_value", "2 bad_value", "2 ucx_no_rdma");
    }

    @Test
    void aMoreSpecificLineOfTheSitesRefusesTheKeyThatItDefeats() throws IOException {
        Files.writeString(ucx.conf(), "UCX_IB_SL=1\nUCX_DC_SL=2\nUCX_UD_SL=03\n");

        Api.Response refused = service.reader().put("config?dryRun=plan", "ucx: {IB_SL: 3}");

        assertThat(refused.refused(422, "shadowed").at("/where/line").asInt()).isEqualTo(2);
        assertThat(refused.codes()).hasSize(1);
    }
}
