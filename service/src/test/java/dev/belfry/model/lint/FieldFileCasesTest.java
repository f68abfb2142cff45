package dev.belfry.model.lint;

import static dev.belfry.model.lint.Linted.mistakes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxVersion;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The kinds of mistake that people report. In a row's text, ~ is a newline. */
class FieldFileCasesTest {
    static Stream<Arguments> cases() throws IOException {
        return Linted.cases("/field-file-cases.json");
    }

    @ParameterizedTest
    @MethodSource("cases")
    void eachFileGetsOneFindingThatNamesTheCause(JsonNode file) {
        List<Finding> findings =
                Linted.findings(file.get("name").asString(), file.get("text").asString(), List.of());

        if (file.get("mentions").isNull()) {
            assertThat(findings).isEmpty();
        } else {
            assertThat(findings).singleElement().satisfies(finding -> {
                assertThat(finding.severity()).isNotEqualTo(Severity.INFO);
                assertThat(finding.message() + finding.fix())
                        .contains(file.get("mentions").asString());
            });
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh       § export UCX_TLS=tcp~module load a~export UCX_NET_DEVICES=mlx5_0:1              § 3 conflicting_keys
            a.sh       § export UCX_NET_DEVICES=ib0~./a~mpiexec -genv UCX_TLS rc,sm ./b                 § 3 conflicting_keys
            a.sh       § srun env \\~ UCX_MEM_EVENTS=n \\~ A=b \\~ UCX_RCACHE_ENABLE=y ./a              § 4 conflicting_keys
            a.sh       § if a; then~ export UCX_TLS=tcp~ export UCX_NET_DEVICES=mlx5_0:1~else~ export UCX_TLS=rc~fi § 3 conflicting_keys
            a.sh       § if a; then~export UCX_TLS=tcp~else~export UCX_NET_DEVICES=mlx5_0:1~fi         § ``
            a.sh       § if a; then export UCX_TLS=tcp; else export UCX_NET_DEVICES=mlx5_0:1; fi       § ``
            a.sh       § case $1 in~a) export UCX_TLS=tcp;;~b) export UCX_NET_DEVICES=mlx5_0:1;;~esac  § ``
            a.sh       § UCX_TLS=tcp ./a~UCX_NET_DEVICES=mlx5_0:1 ./b                                  § ``
            a.sh       § UCX_TLS=tcp ./a;UCX_NET_DEVICES=mlx5_0:1 ./b                                  § ``
            a.sh       § UCX_TLS=tcp ./a & UCX_NET_DEVICES=mlx5_0:1 ./b                                § ``
            a.sh       § UCX_TLS=tcp ./a~export UCX_NET_DEVICES=mlx5_0:1~./b                           § ``
            a.sh       § export UCX_TLS=tcp UCX_NET_DEVICES=mlx5_0:1~UCX_TLS=rc ./a                    § ``
            a.sh       § export UCX_TLS=tcp~./a~unset UCX_TLS~export UCX_NET_DEVICES=mlx5_0:1          § ``
            a.sh       § export UCX_TLS=tcp UCX_NET_DEVICES=mlx5_0:1,eth0                              § ``
            a.sh       § export UCX_TLS=$TLS UCX_NET_DEVICES=eth0                                      § ``
            a.sh       § export UCX_TCP_TX_SEG_SIZE=1m UCX_TCP_RX_SEG_SIZE=$SIZE                       § ``
            a.sh       § export UCX_TCP_TX_SEG_SIZE=1m UCX_TLS=rc                                      § ``
            a.env      § UCX_TLS=^ib~UCX_NET_DEVICES=mlx5_0:1                                          § 2 conflicting_keys
            Dockerfile § FROM a~ENV UCX_TLS=dc~RUN make~ENV UCX_NET_DEVICES=eth0                       § 4 conflicting_keys
            1.lua      § setenv("UCX_MEM_EVENTS", "n")~setenv("UCX_RCACHE_ENABLE", "y")                § 2 conflicting_keys
            1.tcl      § setenv UCX_MEM_EVENTS n~setenv UCX_RCACHE_ENABLE y                            § 2 conflicting_keys
            mca-params.conf § mca_base_env_list = UCX_TLS=rc;UCX_NET_DEVICES=eth0                      § 1 conflicting_keys
            a.service  § [Service]~Environment=UCX_TLS=rc~Environment=UCX_NET_DEVICES=eth0             § 3 conflicting_keys
            a.py       § os.environ["UCX_TLS"] = "rc"~os.environ["UCX_NET_DEVICES"] = "eth0"           § 2 conflicting_keys
            p.yaml     § env:~- name: UCX_TLS~  value: tcp~- name: A~  value: "b c"~- name: UCX_NET_DEVICES~  value: mlx5_0:1 § 7 conflicting_keys
            p.yaml     § args:~- -x~- UCX_TLS=rc~- -x~- UCX_NET_DEVICES=eth0                           § 5 conflicting_keys
            p.yaml     § - env:~  - {name: UCX_TLS, value: tcp}~- env:~  - {name: UCX_NET_DEVICES, value: "mlx5_0:1"} § ``
            c.yml      § a:~  environment:~    UCX_TLS: tcp~b:~  environment:~    UCX_NET_DEVICES: mlx5_0:1 § ``
            """)
    void keysConflictOnlyWhereOneJobGetsBoth(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh       § mpirun --mca pml ucx -x UCX_TLS=tcp,self ./a                          § 1 mpi_drops_ucx
            a.sh       § module load openmpi/5~export UCX_NET_DEVICES=ib0~srun ./a             § 2 mpi_drops_ucx
            p.yaml     § env:~- name: OMPI_MCA_pml~  value: ucx~- name: UCX_TLS~  value: tcp   § 5 mpi_drops_ucx
            p.yaml     § args:~- --mca~- pml~- ucx~- -x~- UCX_TLS=tcp                          § 6 mpi_drops_ucx
            1.lua      § setenv("OMPI_MCA_pml", "ucx")~setenv("UCX_TLS", "tcp")                § 2 mpi_drops_ucx
            mca-params.conf § pml = ucx~mca_base_env_list = UCX_TLS=tcp                        § 2 mpi_drops_ucx
            a.sh       § export UCX_NET_DEVICES=ib0~srun ./a                                   § ``
            a.sh       § # mpirun --mca pml ucx~export UCX_TLS=tcp                             § ``
            a.sh       § mpirun --mca pml ob1 -x UCX_NET_DEVICES=ib0 ./a                       § ``
            a.sh       § mpirun --mca pml ucx --mca pml_ucx_tls any -x UCX_TLS=tcp ./a         § ``
            a.sh       § . /opt/hpcx/hpcx-init.sh~mpirun --mca pml ucx -x UCX_TLS=tcp ./a      § ``
            a.sh       § mpirun -x UCX_NET_DEVICES=eth0 -x NCCL_DEBUG=WARN ./all_reduce_perf   § ``
            """)
    void openMpiIsReportedOnlyWhereItsDefaultListsApply(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh      § ulimit -l 65536~export UCX_TLS=rc                                   § 1 memlock_limit
            a.sh      § ulimit -S -l 8192                                                   § 1 memlock_limit
            a.csh     § limit memorylocked 1024                                             § 1 memlock_limit
            a.sh      § docker run \\~ --ulimit memlock=67108864:-1 -e UCX_TLS=rc a         § 2 memlock_limit
            c.yml     § ulimits:~  memlock: 67108864                                        § 2 memlock_limit
            c.yml     § ulimits:~  memlock:~    hard: -1~    soft: 65536                    § 4 memlock_limit
            c.yml     § ulimits: {memlock: {soft: 65536, hard: 65536}}                      § 1 memlock_limit
            a.service § LimitMEMLOCK=255M                                                   § 1 memlock_limit
            a.service § LimitMEMLOCK=256M~LimitMEMLOCK=infinity~LimitMEMLOCK=1G:2G          § ``
            a.service § LimitMEMLOCK=8M~AmbientCapabilities=CAP_IPC_LOCK                    § ``
            a.sh      § ulimit -l 262144~ulimit -l unlimited || ulimit -l 64                § ``
            a.sh      § ulimit -l 2>/dev/null~# ulimit -l 64~echo "not ulimit -l 64"        § ``
            a.sh      § ulimit -l 64~export UCX_TLS=tcp                                     § ``
            c.yml     § ulimits:~  memlock:~    soft: -1~    hard: -1~  stack: 8192         § ``
            """)
    void aLimitOnLockedMemoryIsJudgedInItsOwnUnit(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh       § mpirun -x MLX5_CQE_SIZE=32 ./a                      § 1 bad_value
            a.sh       § MLX5_CQE_SIZE=128~./a                               § 1 not_exported
            a.sh       § export MLX5_TOTAL_UUARS=4                           § 1 conflicting_keys
            a.sh       § export MLX5_TOTAL_UUARS=4 MLX5_NUM_LOW_LAT_UUARS=$N § ``
            a.sh       § export MLX5_DEVICES=a MLX5_TOTAL_UUARS=64           § ``
            a.env      § MLX5_QP_SIGNATURE=0                                 § 1 bad_value
            p.yaml     § env:~- {name: MLX5_CQE_SIZE, value: "32"}           § 2 bad_value
            Dockerfile § FROM a~ENV MLX5_CQE_SIZE 32                         § 2 bad_value
            1.lua      § setenv("MLX5_CQE_SIZE", "32")                       § 1 bad_value
            a.service  § Environment=MLX5_CQE_SIZE=32                        § 1 bad_value
            ucx.conf   § MLX5_TOTAL_UUARS=4                                  § 1 unknown_key
            """)
    void libmlx5sVariablesAreJudgedWhereTheyReachTheEnvironment(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh       § export UCX_IB_SL="${SL-high}"                                          § 1 bad_value
            a.sh       § : "${UCX_IB_SL:=high}"~export UCX_IB_SL                                § 1 bad_value
            a.sh       § export UCX_IB_SL=${SL:-} UCX_TLS=${A:-$B} UCX_RNDV_THRESH=${A:-8}k     § ``
            c.yml      § environment:~- UCX_IB_SL=${SL:-high}                                   § 2 bad_value
            Dockerfile § FROM a~ENV UCX_IB_SL=${SL:-high}                                       § 2 bad_value
            a.sh       § spark-submit --conf=spark.yarn.appMasterEnv.UCX_IB_SL=x a.jar          § 1 bad_value
            a.sh       § spark-submit --conf spark.executorEnv.UCX_ERROR_SIGNALS= a.jar         § ``
            spark-defaults.conf § spark.master yarn~spark.executorEnv.UCX_IB_SL   x             § 2 bad_value
            a.py       § builder.config("spark.executorEnv.UCX_IB_SL", "x")                     § 1 bad_value
            s.yaml     § sparkConf:~  spark.executorEnv.UCX_IB_SL: x                            § 2 bad_value
            a.sh       § echo UCX_IB_SL=x | sudo tee -a /etc/ucx/ucx.conf                       § 1 bad_value
            a.sh       § printf 'UCX_TLS=rc\\nUCX_IB_SL=x\\n' > ucx.conf                        § 1 bad_value
            Dockerfile § FROM a~RUN true && \\~ echo "export UCX_IB_SL=x" >> /etc/profile       § 3 bad_value
            p.yaml     § runcmd:~- echo 'UCX_IB_SL=x' | tee -a /etc/environment                 § 2 bad_value
            a.sh       § echo "UCX_IB_SL=x" >&2~echo "UCX_IB_SL=x" >> run.log                   § ``
            a.sh       § echo "Trying UCX_IB_SL=x" >> notes~echo UCX_IB_SL=x | grep x           § ``
            a.sh       § echo "UCX_CHECKSUM=1a" > build.env                                     § ``
            a.sh       § export UCX_TLS=rc, sm, self                                            § 1 malformed_line
            a.sh       § mpirun -x UCX_NET_DEVICES=mlx5_0:1 mlx5_1:1 ./a                        § 1 malformed_line
            a.env      § UCX_ALLOC_PRIO=huge ,mmap                                              § 1 malformed_line
            a.service  § Environment=UCX_TLS=rc, sm                                             § 1 malformed_line
            a.sh       § UCX_TLS=rc, ./app~docker run -e UCX_NET_DEVICES=mlx5_0:1 image:1       § ``
            """)
    void aValueIsReadInEachFormThatPeopleWrite(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            a.sh   § docker build --build-arg UCX_SONAME_SUFFIX=a .                  § ``
            a.sh   § ARGS+=" --build-arg UCX_SONAME_SUFFIX=$SUFFIX"                  § ``
            a.sh   § docker build --build-arg UCX_TSL=rc .                           § 1 unknown_key
            c.yml  § build:~  args:~    UCX_FLAVOUR: debug                           § ``
            c.yml  § run: if a; then UCX_FLAVOUR="b c"; else UCX_FLAVOUR=d; fi       § ``
            c.yml  § run: if a; then UCX_FLAVOUR=b ./app; fi                         § 1 unknown_key
            a.sh   § export UCX_MODULE=ucx/1.17 UCX_LEGACY_PATH=/a UCX_PLUGIN_DIR=/b § ``
            """)
    void aBuildsOwnVariableIsNoSetting(String name, String text, String expected) {
        assertThat(mistakes(name, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '`', textBlock = """
            command: [sh, -c, "mpirun~  -x A_B=c~  -x UCX_IB_SL=x~  ./a_b"]            § 3 bad_value
            command: &a_b 'mpirun~~  -x UCX_TLS=rc~  -x UCX_IB_SL=x'                   § 4 bad_value
            command: "# why\\n\\~  export UCX_TLS=rc\\n\\~  export UCX_IB_SL=x\\n"     § 3 bad_value
            command: | # a_b~  a_b~~  UCX_IB_SL=x ./a                                  § 4 bad_value
            """)
    void aFindingInAYamlStringIsOnTheLineOfItsName(String text, String expected) {
        assertThat(mistakes("job.yaml", text)).isEqualTo(expected);
    }

    @Test
    void aByteThatIsNotUtf8MattersOnlyInAValue() {
        assertThat(lint("# caf\u00e9\nexport UCX_IB_SL=1\n".getBytes(ISO_8859_1)))
                .isEmpty();
        assertThat(lint("export UCX_TLS=rc\u00a0\n".getBytes(ISO_8859_1)))
                .singleElement()
                .satisfies(finding -> assertThat(finding.fix()).contains("not UTF-8"));
        assertThat(lint("export UCX_IB_SL=1\n".getBytes(UTF_16)))
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).contains("UTF-16"));
    }

    private static List<Finding> lint(byte[] script) {
        return Lint.of("a.sh", script, FileKind.SCRIPT, Dialect.of(UcxVersion.NEWEST));
    }
}
