package dev.belfry.health.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.testing.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ChecksTest {
    private static final String HEALTHY = """
            {"name": "mlx5_0", "blueflameSize": 256, "threadDomain": true, "devx": true,
             "uar": {"blueflame": "ok", "nonCached": "ok"}, "ports": [{"number": 1, "state": "active"}]}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                                | 0.9 |                       |
            {}                                                                | 0.1 | not_combining         | belfry tune
            {}                                                                |     | not_evaluated         | belfry combining
            {"error": "permission denied"}                                    | 0.9 | device_access         | /dev/infiniband
            {"ports": [{"number": 1, "state": "down"}]}                       | 0.9 | port_down             | cable
            {"ports": [{"number": 1, "state": "init"}]}                       | 0.9 | port_down             | subnet manager
            {"blueflameSize": 0}                                              |     | blueflame_unavailable | kernel log
            {"threadDomain": false}                                           | 0.9 | no_thread_domain      | at auto
            {"uar": {"blueflame": "unsupported", "nonCached": "unsupported"}} | 0.9 | uar_unavailable       | UCX_IB_MLX5_DEVX=no
            {"uar": {"blueflame": "exhausted", "nonCached": "ok"}}            | 0.9 | uar_exhausted         | PF_LOG_BAR_SIZE
            """)
    void eachFaultOfADeviceGetsItsOwnFix(String fault, Double combining, String code, String fix) {
        Device device = changed(Json.MAPPER.readTree(HEALTHY), fault, Device.class);

        expect(DeviceChecks.of(device, Optional.ofNullable(combining)), code, fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            X86   | 0          | {}                            | {}                                    |               |
            X86   | 0          | {"memlockBytes": 65536}       | {}                                    | memlock_limit | LimitMEMLOCK
            X86   | 0          | {"shutUpBf": true}            | {}                                    | shut_up_bf    | Unset
            X86   | 0          | {}                            | transports: {dc_mlx5: {mmioMode: db}} | uar_budget    | one mode
            X86   | 0          | {}                            | ucx: {IB_MLX5_DEVX: n}                | ucx_defect    | FENCE_MODE
            X86   | 0          | {}                            | ucx: {IB_MLX5_DEVX: n, FENCE_MODE: weak} |            |
            GRACE | 0x410fd4f0 | {"libmlx5": {"release": 63}}  | {}                                    |               |
            GRACE | 0x4e0f0100 | {}                            | {}                                    | ls64_hidden   | 7.0
            VERA  | 0x4e0f0100 | {"libmlx5": {"release": 62}}  | {}                                    |               |
            VERA  | 0x4e0f0100 | {"libmlx5": {"release": 63}}  | bfCopyMode: generic                   | libmlx5_st64b | MLX5_SHUT_UP_BF
            """)
    void eachFaultOfAHostGetsItsOwnFix(
            String cpu, String midr, String fault, String settings, String code, String fix) {
        Node healthy = Nodes.of(
                Map.of("X86", Nodes.X86, "GRACE", Nodes.GRACE, "VERA", Nodes.VERA)
                        .get(cpu),
                256,
                true);
        Node node = changed(Json.MAPPER.valueToTree(healthy), fault, Node.class);

        expect(
                HostChecks.of(
                        new Resolver(Nodes.settings(settings), node, ThreadMode.ANY),
                        OptionalLong.of(Long.decode(midr))),
                code,
                fix);
    }

    @Test
    void filesThatJobsWillNotReadAreNamed(@TempDir Path prefix) throws IOException {
        Path read = prefix.resolve("etc/ucx/ucx.conf");
        Files.createDirectories(read.getParent());
        var ucx = new UcxInstallation(
                prefix + "/bin/ucx_info",
                "1.22.0",
                Map.of(),
                List.of("/etc/ucx/ucx.conf", read.toString()),
                Host.UNKNOWN,
                null);
        NodeFiles none = new NodeFiles(List.of(), null, List.of());
        expect(FileChecks.of(ucx, none, List.of(read)), null, null);

        Files.writeString(prefix.resolve("etc/ucx.conf"), "");
        assertThat(FileChecks.of(ucx, none, List.of(read)))
                .extracting(Finding::message)
                .containsExactly("UCX 1.22.0 does not read this file.");
    }

    @ParameterizedTest
    @CsvSource({"n, true", "OFF, true", "y, false"})
    void ucxsWarningAboutUnusedVariablesIsMissed(String value, boolean off) {
        ConfFile site = new ConfFile("ucx.conf", ("UCX_WARN_UNUSED_ENV_VARS=" + value).getBytes(UTF_8));

        List<Finding> findings =
                FileChecks.of(UcxInstallation.NONE, new NodeFiles(List.of(site), null, List.of()), List.of());

        assertThat(findings.stream().anyMatch(finding -> finding.is(Code.UNUSED_WARNING_OFF)))
                .isEqualTo(off);
        assertThat(Lint.silenced(Map.of("UCX_WARN_UNUSED_ENV_VARS", value)).isPresent())
                .isEqualTo(off);
    }

    @ParameterizedTest
    @CsvSource({"nfs4, true", "lustre, true", "ext4, false", "tmpfs, false"})
    void aNetworkFileSystemIsNoPlaceToPublish(String type, boolean flagged) {
        assertThat(FileChecks.onNetwork(Path.of("/shared/ucx.conf"), type).isPresent())
                .isEqualTo(flagged);
    }

    private static <T> T changed(JsonNode healthy, String fault, Class<T> type) {
        return Json.MAPPER.treeToValue(((ObjectNode) healthy).setAll((ObjectNode) Json.MAPPER.readTree(fault)), type);
    }

    private static void expect(List<Finding> findings, String code, String fix) {
        assertThat(findings)
                .extracting(Finding::code)
                .containsExactlyElementsOf(Stream.ofNullable(code).toList());
        findings.forEach(finding -> assertThat(finding.fix()).contains(fix));
    }
}
