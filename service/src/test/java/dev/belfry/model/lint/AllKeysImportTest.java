package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.testing.Nodes;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllKeysImportTest {
    private static final Settings SITE =
            Nodes.settings("{mmioMode: db, ucx: {TLS: 'rc,sm', IB_TRAFFIC_CLASS: '106', MEMTYPE_CACHE: 'no'}}");

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            ucx.conf        § UCX_IB_MMIO_MODE=db~UCX_TLS="rc,sm" # why~ucx_ib_traffic_class: 106~UCX_MEMTYPE_CACHE=no
            job.sh          § export UCX_IB_MMIO_MODE=db UCX_TLS=rc,sm~mpirun -x UCX_IB_TRAFFIC_CLASS=106 -genv UCX_MEMTYPE_CACHE no ./a
            Dockerfile      § FROM a~ENV UCX_IB_MMIO_MODE=db UCX_TLS=rc,sm UCX_IB_TRAFFIC_CLASS=106~ENV UCX_MEMTYPE_CACHE no
            compose.yaml    § environment: {UCX_IB_MMIO_MODE: db, UCX_TLS: 'rc,sm', UCX_IB_TRAFFIC_CLASS: 106, UCX_MEMTYPE_CACHE: no}
            mca-params.conf § mca_base_env_list = UCX_IB_MMIO_MODE=db;UCX_TLS=rc,sm;UCX_IB_TRAFFIC_CLASS=106;UCX_MEMTYPE_CACHE=no
            """)
    void eachFormatGivesTheSameSettings(String name, String text) {
        assertThat(read(name, text).settings()).isEqualTo(SITE);
    }

    @Test
    void whatSettingsCannotHoldIsLeftOutWithItsReason() {
        Imported imported = read("job.sh", """
                export UCX_TLS=rc UCX_ROCM_COPY_H2D_THRESH=256
                export UCX_LOG_FILE=/tmp/ucx.log
                export UCX_NET_DEVICES=$device
                export UCX_TSL=rc
                export UCX_CONFIG_DIR=/etc/site
                """);

        assertThat(imported.settings().ucx()).isEqualTo(Map.of("UCX_TLS", "rc", "UCX_ROCM_COPY_H2D_THRESH", "256"));
        assertThat(imported.leftOut())
                .extracting(each -> each.line() + " " + each.reason())
                .containsExactly(
                        "2 it is unsafe for every job",
                        "3 its value is computed",
                        "4 UCX never reads it",
                        "5 UCX reads it from the environment alone");
        assertThat(imported.findings())
                .extracting(Finding::code)
                .containsExactly("unsafe_key", "left_out", "unknown_key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UCX_RNDV_THRESH=16KiB     | bad_value
            UCX_IB_TRAFFIC_CLASS=0x6a | misread_value
            UCX_TLS=rc,smm            | unknown_transport
            """)
    void aValueThatAPlanWouldRefuseIsRefusedAtItsLine(String line, String code) {
        assertThatThrownBy(() -> read("ucx.conf", "UCX_IB_SL=1~" + line))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.findings())
                                .extracting(
                                        Finding::code,
                                        finding -> finding.where().line())
                                .containsExactly(tuple(code, 2)));
    }

    @Test
    void ofAFileThatListsEveryKeyOnlyWhatChangesSomethingIsTaken() {
        String listing = KeyTable.ofRelease(22).keys().stream()
                .filter(key -> key.aliasOf() == null && !Names.aboutModes(key.name()) && key.byDefault() != null)
                .filter(key -> key.inherits().isEmpty() || key.name().startsWith("UCX_RC_MLX5_"))
                .map(key -> key.name() + "=" + key.byDefault() + "~")
                .collect(Collectors.joining());

        assertThat(read("ucx.conf", listing + "UCX_TLS=rc~UCX_IB_SL=1")
                        .settings()
                        .ucx())
                .isEqualTo(Map.of("UCX_TLS", "rc", "UCX_IB_SL", "1", "UCX_RC_MLX5_SL", "auto"));
    }

    @Test
    void keysThatConflictAreRefusedAtTheirLine() {
        assertThat(catchThrowableOfType(Refusal.class, () -> read("job.env", "UCX_TLS=rc~UCX_NET_DEVICES=eth0"))
                        .findings())
                .extracting(finding -> finding.where().line() + " " + finding.code())
                .containsExactly("2 conflicting_keys");
    }

    /** In {@code text}, ~ is a newline. */
    private static Imported read(String name, String text) {
        byte[] bytes = text.replace('~', '\n').getBytes(UTF_8);
        return Imported.from(name, bytes, FileKind.of(name, bytes), Host.UNKNOWN, Dialect.of(UcxVersion.NEWEST));
    }
}
