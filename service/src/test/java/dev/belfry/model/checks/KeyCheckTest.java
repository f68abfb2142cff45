package dev.belfry.model.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyCheckTest {
    private static final List<Device> NODE = List.of(Json.MAPPER.readValue("""
            [{"name": "mlx5_0", "ports": [{"number": 1, "state": "active", "linkLayer": "infiniband",
                "gids": [{"index": 0}], "pkeys": [{"index": 0, "pkey": 32767}, {"index": 1, "pkey": 2}]}]},
             {"name": "mlx5_1", "ports": [{"number": 1, "state": "active", "linkLayer": "ethernet",
                "gids": [{"index": 0}, {"index": 3}], "pkeys": [{"index": 0, "pkey": 32767}]}]}]
            """, Device[].class));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            22 | UCX_IB_PCI_RELAXED_ORDERING=true  | error bad_value            | jobs run on tcp
            22 | UCX_RNDV_THRESH=16KiB             | error bad_value            | a whole size such as
            22 | UCX_RNDV_SCHEME=get_zcpy          | error bad_value            | Did you mean get_zcopy?
            22 | UCX_IB_TX_QUEUE_LEN="256"         | error bad_value            | Remove the quotes
            22 | UCX_TLS="rc"                      | error bad_value            | Remove the quotes
            13 | UCX_MEM_EVENTS=off                | error bad_value            | need UCX 1.15
            22 | UCX_IB_PKEY=                      | error bad_value            | Give it a value
            22 | UCX_IB_PKEY=0x8002                | error bad_value            | write 0x2
            22 | UCX_IB_SL=16                      | error bad_value            | 0 to 15
            22 | UCX_KEEPALIVE_INTERVAL=0          | error bad_value            | inf turns
            22 | UCX_TLS=                          | error bad_value            | empty list
            22 | UCX_IB_TRAFFIC_CLASS=0x6a         | warning misread_value      | as "0"
            22 | UCX_IB_TRAFFIC_CLASS=262          | warning misread_value      | which is 6
            22 | UCX_IB_PCI_RELAXED_OREDERING=try  | warning unknown_key        | Did you mean UCX_IB_PCI_RELAXED_ORDERING?
            22 | UCX_TSL=rc                        | warning unknown_key        | Did you mean UCX_TLS?
            22 | UCX_GID_INDEX=3                   | warning unknown_key        | Did you mean UCX_IB_GID_INDEX?
            22 | UCX_DEVICES=mlx5_0:1              | warning unknown_key        | Did you mean UCX_NET_DEVICES?
            22 | UCX_MEMTYPE_REG_WHOLE=n           | warning unknown_key        | Did you mean UCX_MEMTYPE_REG_WHOLE_ALLOC_TYPES?
            22 | UCX_IB_HOP_LIMIT=256              | warning misread_value      | which is 0
            22 | UCX_RC_RNR_TIMEOUT=1s             | warning misread_value      | UCX uses 655.36ms
            22 | UCX_SOCKADDR_TLS_PRIORITY=rdma_cm,tcp | warning bad_value      | Did you mean rdmacm?
            13 | UCX_IB_REG_METHODS=cache          | error bad_value            | Did you mean rcache?
            22 | UCX_TLS=rc,rocm_ipc               | warning conflicting_keys   | Add rocm_copy
            22 | UCX_TURBO=y                       | warning unknown_key        | Remove it, or look
            13 | UCX_GGA_MLX5_SL=1                 | info unknown_key           | GGA module
            13 | UCX_IB_ROCE_SUBNETS=x             | warning unknown_key        | and later
            22 | UCX_IB_REG_METHODS=rcache         | warning unknown_key        | belongs to UCX 1.12 to
            22 | UCX_ROCM_COPY_D2H_THRESH=1        | info unknown_key           | ROCM module
            22 | UCX_CUDA_IPC_CACHE=maybe_not      | error bad_value            | It takes
            22 | UCX_SOCKADDR_AUX_TLS=ud           | warning unsupported_by_ucx | deprecated
            22 | UCX_TLS=rc,smUCX_RNDV_SCHEME=am   | warning unknown_transport  | Put a space
            22 | UCX_TLS=rcx,sm                    | error unknown_transport    | Did you mean rc
            22 | UCX_TLS=^tcp,^ud                  | warning unknown_transport  | one ^ at the start
            22 | UCX_TLS=rc_mlx5,self              | error ucx_cannot_start     | rc_x
            22 | UCX_TLS=sm,self                   | warning ucx_cannot_start   | one node only
            20 | UCX_NET_DEVICES=mlx5_0            | error unknown_device       | mlx5_0:1
            20 | UCX_NET_DEVICES=^mlx5_0:1         | error unknown_device       | needs UCX 1.21
            22 | UCX_NET_DEVICES=mlx5_ib0:1        | error unknown_device       | It has mlx5_0:1, mlx5_1:1
            22 | UCX_NET_DEVICES=mlx5_[0-2]:1      | warning unknown_device     | "mlx5_2:1"
            22 | UCX_NET_DEVICES=mlx5_0:2,eth0     | warning unknown_device     | "mlx5_0:2"
            22 | UCX_IB_GID_INDEX=3                | warning unknown_device     | mlx5_0:1 has no GID index 3
            22 | UCX_IB_GID_INDEX=5                | error unknown_device       | cannot use mlx5_0:1, mlx5_1:1
            22 | UCX_GGA_GID_INDEX=255             | error unknown_device       | so gga_mlx5 cannot use mlx5_0:1
            22 | UCX_RC_PKEY=0x3                   | warning unknown_device     | one of 0x7fff, 0x2
            """)
    void eachMistakeGetsOneFindingThatSaysWhatToDo(int minor, String line, String expected, String words) {
        assertThat(check(minor, line, Assignment.Origin.FILE)).singleElement().satisfies(finding -> {
            assertThat(finding.severity().word() + " " + finding.code()).isEqualTo(expected);
            assertThat(finding.message() + " " + finding.fix()).contains(words);
            assertThat(finding.where().key()).isEqualTo(line.split("=")[0]);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            22 | UCX_TLS=^tcp
            22 | UCX_TLS=tcp
            22 | UCX_TLS=^cuda_copy
            22 | UCX_SOCKADDR_TLS_PRIORITY=tcp,sockcm
            22 | UCX_TLS=rc_mlx5,\\ud_verbs:aux,cuda,rocm,knem
            22 | UCX_NET_DEVICES=mlx5_0,mlx5_1:1,ib0,hfi1_0:1
            22 | UCX_NET_DEVICES=^mlx5_1
            22 | UCX_IB_PKEY=0x2
            22 | UCX_IB_GID_INDEX=auto
            22 | UCX_MAX_RNDV_LANES=2
            22 | UCX_CUDA_COPY_DMABUF=try
            22 | UCX_CONFIG_DIR=/etc/site
            21 | UCX_RNDV_SCHEME=get_zcopy
            13 | UCX_KEEPALIVE_INTERVAL=0
            """)
    void whatWorksHasNoFinding(int minor, String line) {
        assertThat(check(minor, line, Assignment.Origin.FILE)).isEmpty();
    }

    @Test
    void noDefaultOfAnyReleaseIsCalledAMistake() {
        IntStream.rangeClosed(12, 22)
                .forEach(minor -> assertThat(KeyTable.ofRelease(minor).keys().stream()
                                .filter(key -> key.byDefault() != null)
                                .flatMap(key ->
                                        check(minor, key.name() + "=" + key.byDefault(), Assignment.Origin.FILE)
                                                .stream()))
                        .isEmpty());
    }

    @Test
    void whatUcxLetsPassIsAnErrorInTheSettings() {
        assertThat(Stream.of(
                        "UCX_IB_SL=0x3",
                        "UCX_TURBO=y",
                        "UCX_SOCKADDR_TLS_PRIORITY=sockcm",
                        "UCX_TLS=rc,cuda_ipc",
                        "UCX_TLS=rc,foo",
                        "UCX_NET_DEVICES=mlx5_0:1,mlx5_9:1"))
                .allMatch(line -> Finding.anyError(check(22, line, Assignment.Origin.SETTINGS)))
                .noneMatch(line -> Finding.anyError(check(22, line, Assignment.Origin.FILE)));
    }

    @Test
    void aPortThatJobsDoNotUseNeedNotHaveTheGidIndex() {
        KeyCheck check = new KeyCheck(Dialect.of(UcxVersion.NEWEST), NODE, DeviceList.parse("mlx5_1:1"));

        assertThat(check.check(Assignment.inFile("UCX_IB_GID_INDEX", "3", "f", 1)))
                .isEmpty();
    }

    @Test
    void theInstalledUcxOutranksTheTableButForModulesThatDidNotLoad() {
        KeyTable vendors = KeyTable.ofInstalled(22, """
                # syntax:    comma-separated list (or "all") of: string
                UCX_TLS=all

                # syntax:    [slow|fast]
                UCX_TURBO=slow

                # syntax:    a new kind of value
                UCX_ACME_SEG_SIZE=?!
                """, Set.of());
        KeyCheck check = new KeyCheck(new Dialect(UcxVersion.NEWEST, Map.of(), vendors), List.of());

        assertThat(Stream.of("UCX_TURBO=fast", "UCX_ACME_SEG_SIZE=any", "UCX_TLS=acme", "UCX_CUDA_COPY_DMABUF=try"))
                .allMatch(line ->
                        check.check(assignment(line, Assignment.Origin.FILE)).isEmpty());
        assertThat(Stream.of("UCX_TURBO=y", "UCX_RNDV_SCHEME=am"))
                .noneMatch(line ->
                        check.check(assignment(line, Assignment.Origin.FILE)).isEmpty());
    }

    @Test
    void aScriptsOwnVariablesAreNotForUcx() {
        assertThat(List.of("UCX_HOME", "UCX_INSTALL_DIR", "UCX_VERSION", "UCX_CFLAGS", "PATH"))
                .noneMatch(KeyCheck::isForUcx);
        assertThat(List.of("UCX_MODULE_DIR", "UCX_DEVICES", "UCX_TSL", "UCX_CONFIG_DIR"))
                .allMatch(KeyCheck::isForUcx);
    }

    /** From ucp_context.c of each release. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            22 | all             | rc_mlx5 dc_mlx5 ud_mlx5 | true
            22 | dc_mlx5,self    | dc_mlx5                 | false
            22 | dc              | dc_mlx5                 | true
            12 | dc              | dc_mlx5                 | false
            22 | rc_v            | ''                      | false
            22 | rc_mlx5,ud:aux  | rc_mlx5                 | true
            22 | ^ud             | rc_mlx5 dc_mlx5         | true
            22 | ^ud,ud:aux      | rc_mlx5 dc_mlx5         | false
            13 | ^ud             | rc_mlx5 dc_mlx5         | false
            22 | ^rc             | dc_mlx5 ud_mlx5         | true
            13 | ^rc             | dc_mlx5                 | false
            22 | ^ib             | ''                      | false
            """)
    void aTransportListSaysWhatCarriesDataAndWhetherUdIsOpen(int minor, String text, String carrying, boolean udOpen) {
        TransportList list = TransportList.parse(text, minor);

        assertThat(String.join(
                        " ",
                        Stream.of("rc_mlx5", "dc_mlx5", "ud_mlx5")
                                .filter(list::carries)
                                .toList()))
                .isEqualTo(carrying);
        assertThat(list.opens("ud_mlx5")).isEqualTo(udOpen);
    }

    private static List<Finding> check(int minor, String line, Assignment.Origin origin) {
        return new KeyCheck(Dialect.of(new UcxVersion(1, minor)), NODE).check(assignment(line, origin));
    }

    private static Assignment assignment(String line, Assignment.Origin origin) {
        String[] pair = line.split("=", 2);
        return new Assignment(pair[0], pair[1], origin, null, null);
    }
}
