package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.testing.Nodes;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobOverrideTest {
    private static final Node NODE = Nodes.of(Nodes.X86, 256, true);

    @Test
    void itSetsTheStrongestNames() {
        assertThat(trial("mmioMode: db", "UCX_RC_MLX5_MMIO_MODE=bf_post"))
                .isEqualTo(new JobOverride(
                        Stream.of("RC", "DC", "UD", "GGA")
                                .collect(Collectors.toMap(each -> "UCX_" + each + "_MLX5_MMIO_MODE", each -> "db")),
                        List.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ucx: {IB_SL: 1}                                  | UCX_RC_MLX5_SL=2 | UCX_IB_SL=1 UCX_RC_MLX5_SL=1
            ucx: {IB_SL: 1, RC_MLX5_SL: 3}                   | UCX_RC_MLX5_SL=2 | UCX_IB_SL=1 UCX_RC_MLX5_SL=3
            {mmioMode: db, bfCopyMode: generic}              | UCX_TLS=ud_x     | UCX_UD_MLX5_MMIO_MODE=db
            {mmioMode: db, ucx: {TLS: tcp, TCP_SNDBUF: 1m}}  | UCX_TLS=ud_x     | UCX_TCP_SNDBUF=1m UCX_TLS=tcp
            {mmioMode: db_lock}                              | UCX_TLS=ud_x     | UCX_UD_MLX5_MMIO_MODE=db_lock
            ucx: {TCP_SNDBUF: 1m, TCP_CM_REUSEADDR: y}       | UCX_TLS=rc       | UCX_TCP_CM_REUSEADDR=y
            """)
    void itBeatsTheJobsFilesAndSetsOnlyWhatTheJobReads(String settings, String file, String variables) {
        assertThat(trial(settings, file).variables().entrySet())
                .extracting(Object::toString)
                .containsExactlyInAnyOrder(variables.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bfCopyMode: st64b                 | ''                    | st64b_unsupported
            mmioMode: db_lock                 | ''                    | ucx_defect
            mmioMode: db                      | UCX_IB_MMIO_MODE=dbb  | bad_value
            mmioMode: db                      | UCX_RNDV_THRESH=16KiB | bad_value
            ucx: {RNDV_THRESH: 16KiB}         | ''                    | bad_value
            ucx: {IB_TRAFFIC_CLASS: 0x6a}     | ''                    | misread_value
            ucx: {TSL: rc}                    | ''                    | unknown_key
            ucx: {NET_DEVICES: 'mlx5_7:1'}    | ''                    | unknown_device
            """)
    void itRefusesWhatCannotWork(String settings, String file, String code) {
        assertThatThrownBy(() -> trial(settings, file))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.findings())
                                .filteredOn(finding -> finding.severity() == Severity.ERROR)
                                .extracting(Finding::code)
                                .containsExactly(code));
    }

    @Test
    void aLaunchersOwnDevicesMayBeThoseOfOtherNodes() {
        assertThat(trial("ucx: {RNDV_THRESH: 8k}", "UCX_NET_DEVICES=mlx5_7:1").findings())
                .extracting(Finding::code, Finding::severity)
                .containsExactly(tuple("unknown_device", Severity.WARNING));
    }

    private static JobOverride trial(String settings, String file) {
        Job job = new Job(
                Map.of(), List.of(new ConfFile("f", file.getBytes(UTF_8))), NODE.ucx(), Host.UNKNOWN, List.of());
        return JobOverride.of(Nodes.settings(settings), job, NODE, ThreadMode.ANY);
    }
}
