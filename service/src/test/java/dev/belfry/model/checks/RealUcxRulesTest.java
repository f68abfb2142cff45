package dev.belfry.model.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.lint.Lint;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the rules about names, clamps, pairs of keys and Open MPI to the real programs, on the software NIC. */
class RealUcxRulesTest {
    private static final List<Object> SIMULATE =
            List.of(Tools.STAGE.resolve("libexec/belfry-simulate"), "--loopback-only", "--");

    /** Each row has a mistake, Belfry's finding, what UCX then prints, and the settings once the fix is followed. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UCX_TLS=tcp UCX_NET_DEVICES=mlx5_0:1           | error conflicting_keys   | no usable transports         | UCX_TLS=tcp,rc UCX_NET_DEVICES=mlx5_0:1
            UCX_TLS=rc UCX_NET_DEVICES=lo                  | error conflicting_keys   | ERROR                        | UCX_TLS=rc UCX_NET_DEVICES=mlx5_0:1
            UCX_RCACHE_ENABLE=y UCX_MEM_EVENTS=n           | error conflicting_keys   | registration cache           | UCX_RCACHE_ENABLE=try UCX_MEM_EVENTS=n
            UCX_RCACHE_ENABLE=y UCX_MEM_MMAP_HOOK_MODE=none | warning conflicting_keys | registration cache          | UCX_RCACHE_ENABLE=y
            UCX_FENCE_MODE=ep_based UCX_PROTO_ENABLE=n     | error conflicting_keys   | requires UCX_PROTO_ENABLE    | UCX_FENCE_MODE=ep_based
            UCX_TCP_TX_SEG_SIZE=128k                       | warning conflicting_keys | RX segment size              | UCX_TCP_TX_SEG_SIZE=128k UCX_TCP_RX_SEG_SIZE=128k
            UCX_RC_FC_HARD_THRESH=0.6 UCX_RC_FC_SOFT_THRESH=0.6 | error conflicting_keys | soft FC threshold        | UCX_RC_FC_HARD_THRESH=0.6 UCX_RC_FC_SOFT_THRESH=0.7
            UCX_RC_RNR_RETRY_COUNT=8                       | warning misread_value    | using maximal value          | UCX_RC_RNR_RETRY_COUNT=7
            UCX_ALLOC_PRIO=md:sysv,hugetlb                 | error bad_value          | Invalid allocation method    | UCX_ALLOC_PRIO=md:sysv,huge,heap
            UCX_RNDV_FRAG_SIZE=4M                          | error bad_value          | invalid memory type          | UCX_RNDV_FRAG_SIZE=host:512K
            UCX_TCP_AF_PRIO=ipv4                           | warning bad_value        | invalid address family       | UCX_TCP_AF_PRIO=inet
            UCX_RC_SRQ_TOPO=ring                           | error bad_value          | SRQ topology                 | UCX_RC_SRQ_TOPO=list
            UCX_IB_SUBNET_PREFIX=fe80::                    | error bad_value          | subnet filter                | UCX_IB_SUBNET_PREFIX=fe80:0:0:0
            MLX5_TOTAL_UUARS=513                           | error bad_value          | tcp/lo                       | MLX5_TOTAL_UUARS=512
            MLX5_NUM_LOW_LAT_UUARS=32                      | warning conflicting_keys | tcp/lo                       | MLX5_NUM_LOW_LAT_UUARS=32 MLX5_TOTAL_UUARS=33
            MLX5_CQE_SIZE=32                               | error bad_value          | ibv_create_cq                | MLX5_CQE_SIZE=128
            MLX5_QP_SIGNATURE=0                            | error bad_value          | invalid parameters           | MLX5_SHUT_UP_BF=0
            """)
    void ucx122ObjectsToEachMistakeAndAJobRunsUnderItsFix(
            String mistake, String expected, String words, String mended) {
        assertThat(findings(mistake)).containsExactly(expected);
        assertThat(endpoint(mistake)).contains(words);

        assertThat(findings(mended)).isEmpty();
        Path ucx = Tools.tool("ucx-1.22", "ucx_info");
        assertThat(run(mended, Tools.STAGE.resolve("libexec/belfry-try"), "--ucx", ucx, "--json"))
                .containsPattern("^\\{\\s*\"outcome\":\\s*\"passed\"")
                .contains("rc_mlx5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UCX_NET_DEVICES=mlx5_0:1                                                    | support level is transports
            UCX_NET_DEVICES=lo                                                          | support level is none
            UCX_TLS=tcp,self OMPI_MCA_pml=ucx                                           | No components were able to be opened
            UCX_TLS=tcp,self OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any      | enabled on any transport
            """)
    void openMpiDropsUcxJustWhereTheRuleSaysSo(String variables, String words, @TempDir Path directory)
            throws IOException {
        Path source = Files.writeString(directory.resolve("init.c"), """
                int MPI_Init(int *, char ***), MPI_Finalize(void);
                int main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }
                """);
        Path lib = Tools.tool("openmpi", "mpirun").getParent().resolveSibling("lib");
        Path program = directory.resolve("init");
        Command.of(Tools.system("cc"), source, "-o", program, "-L" + lib, "-Wl,-rpath," + lib, "-lmpi")
                .run()
                .ok();
        String all = variables
                + " OMPI_MCA_pml_ucx_verbose=2 OMPI_MCA_mtl=^ofi OMPI_MCA_btl=self PMIX_MCA_ptl_base_if_include=lo";

        assertThat(run(all, program)).contains(words);
        assertThat(OpenMpi.seenIn(environment(all))
                        .flatMap(mpi -> mpi.dropsUcx(config(all)))
                        .isEmpty())
                .isEqualTo(words.contains("transport"));
    }

    private static List<String> findings(String variables) {
        return Lint.values(config(variables), List.of()).stream()
                .map(finding -> finding.severity().word() + " " + finding.code())
                .toList();
    }

    private static String endpoint(String variables) {
        return run(variables, Tools.tool("ucx-1.22", "ucx_info"), "-e", "-u", "t", "-P", "inter");
    }

    private static String run(String variables, Object... program) {
        Command.Result result = Command.of(SIMULATE, "env", List.of(variables.split(" ")), List.of(program))
                .run();
        return result.out() + result.err();
    }

    private static UcxConfig config(String variables) {
        return UcxConfig.of(Dialect.of(UcxVersion.NEWEST), Host.UNKNOWN, List.of(), environment(variables));
    }

    private static Map<String, String> environment(String variables) {
        return Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
