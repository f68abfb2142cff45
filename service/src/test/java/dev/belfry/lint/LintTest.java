package dev.belfry.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.findings.Finding;
import dev.belfry.testing.Tools;
import dev.belfry.ucxconf.Dialect;
import dev.belfry.ucxconf.UcxVersion;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LintTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx.conf | UCX_IB_MLX5_MMIO_MODE=db                      | 1 warning unknown_key       | Use UCX_IB_MMIO_MODE
            ucx.conf | ~UCX_UD_MMIO_MODE=db                          | 2 warning unknown_key       | Use UCX_UD_MLX5_MMIO_MODE
            ucx.conf | UCX_RC_GDAKI_MMIO_MODE=db                     | 1 warning unknown_key       | Use UCX_RC_GDA_MMIO_MODE
            ucx.conf | UCX_DC_MLX5_BFCOPY_MODE=auto                  | 1 warning unknown_key       | Use UCX_DC_MLX5_BF_COPY_MODE
            ucx.conf | ucx_ib_mmio_mode=db                           | 1 warning unknown_key       | capitals
            ucx.conf | TLS=rc                                        | 1 warning unknown_key       | start with UCX_
            ucx.conf | export UCX_IB_MMIO_MODE=db                    | 1 warning unknown_key       | not a shell script
            ucx.conf | ~\ufeffUCX_IB_MMIO_MODE=db                    | 2 warning unknown_key       | invisible
            ucx.conf | UCX_IB_MMIO_MODE="db"                         | 1 error bad_value           | quotes
            ucx.conf | UCX_TLS='rc'                                  | 1 warning bad_value         | quotes
            ucx.conf | UCX_IB_MMIO_MODE=db # why                     | 1 error bad_value           | comment
            ucx.conf | UCX_IB_MMIO_MODE=dbl                          | 1 error bad_value           | Did you mean db_lock
            ucx.conf | UCX_IB_MMIO_MODE=db~  UCX_TLS=rc              | 2 error malformed_line      | indentation
            ucx.conf | UCX_TLS=rc~  UCX_IB_MMIO_MODE=db              | 2 warning malformed_line    | indentation
            ucx.conf | UCX_IB_MMIO_MODE db                           | 1 warning malformed_line    | NAME=value
            ucx.conf | [rc_mlx5]~UCX_IB_MMIO_MODE=db                 | 1 warning section_not_scope | UCX_RC_MLX5_MMIO_MODE
            ucx.conf | [a]~cpu model=Grace                           | 2 warning unknown_key       | CPU model
            ucx.conf | [a]~UCX_TLS=rc~CPU model=Grace                | 3 warning filter_ignored    | Move it up
            ucx.conf | [a]~CPU model=Grace~[a]                       | 3 warning malformed_line    | another name
            ucx.conf | UCX_IB_MMIO_MODE=db~[b]~UCX_IB_MMIO_MODE=auto | 3 warning shadowed          | Keep one
            ucx.conf | UCX_IB_BF_COPY_MODE=auto                      | 1 warning unsupported_by_ucx | BF_COPY_MODE
            job.sh   | export UCX_UD_MMIO_MODE=db                    | 1 warning unknown_key       | UCX_UD_MLX5_MMIO_MODE
            job.sh   | UCX_IB_MMIO_MODE=db~srun ./app                | 1 warning not_exported      | export
            job.sh   | export UCX_IB_MMIO_MODE = db                  | 1 warning malformed_line    | no blank
            job.sh   | export UCX_IB_MMIO_MODE=$MODE                 | 1 info not_evaluated        | --pid
            job.sh   | mpirun -np 2 \\~ -x UCX_IB_MMIO_MODE=bf ./app | 2 error bad_value           | Did you mean bf_post
            job.sh   | #SBATCH --export=ALL,UCX_IB_MMIO_MODE=x       | 1 error bad_value           | Accepted
            job.sh   | export UCX_IB_MMIO_MODE="db "                 | 1 error bad_value           | white space
            job.sh   | UCX_IB_MMIO_MODE=db \\ ~./app                 | 1 warning malformed_line    | Remove the blank
            job.sh   | OPTIONS="-np 2 -x UCX_UD_MMIO_MODE=db"        | 1 warning unknown_key       | UCX_UD_MLX5_MMIO_MODE
            job.env  | UCX_IB_MMIO_MODE=db~UCX_IB_MMIO_MODE=auto     | 2 warning shadowed          | Keep one
            """)
    void eachMistakeGetsItsLineAndAFix(String name, String text, String expected, String fix) {
        List<Finding> findings = lint(name, text.replace('~', '\n') + "\n", UcxVersion.NEWEST);

        assertThat(summaries(findings)).containsExactly(expected);
        assertThat(findings.get(0).fix()).contains(fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx.conf | \ufeffUCX_IB_MMIO_MODE = DB ; why~  # note~[rc]~UCX_RC_MMIO_MODE: auto
            job.sh   | UCX_IB_MMIO_MODE='db' # why~export UCX_IB_MMIO_MODE
            job.sh   | set -a~UCX_IB_MMIO_MODE=db~UCX_HOME=/opt/ucx
            job.sh   | echo UCX_IB_MMIO_MODE=junk; UCX_IB_MMIO_MODE=db ./app
            job.sh   | cat <<EOF~don't UCX_IB_MMIO_MODE=junk~EOF~export UCX_TLS="rc,$more"
            job.sh   | srun bash -c "UCX_IB_MMIO_MODE=db ./app"
            job.env  | UCX_IB_MMIO_MODE="db"
            """)
    void whatWorksIsLeftAlone(String name, String text) {
        assertThat(lint(name, text.replace('~', '\n'), UcxVersion.NEWEST)).isEmpty();
    }

    @Test
    void aLineIsTooLongOnlyPast199Bytes() {
        assertThat(lint("ucx.conf", "#".repeat(199) + "\r\n", UcxVersion.NEWEST))
                .isEmpty();
        assertThat(summaries(
                        lint("ucx.conf", "UCX_IB_MMIO_MODE=db\n" + "#".repeat(199) + " and on\n", UcxVersion.NEWEST)))
                .containsExactly("2 error malformed_line");
    }

    @Test
    void aWayOfSavingThatSpoilsTheFileIsNamed() {
        byte[] utf16 = "UCX_IB_MMIO_MODE=db\n".getBytes(StandardCharsets.UTF_16);

        assertThat(Lint.of("ucx.conf", utf16, FileKind.CONF, Dialect.of(UcxVersion.NEWEST))
                        .get(0)
                        .message())
                .contains("UTF-16");
        assertThat(lint("ucx.conf", "UCX_TLS=rc\rUCX_IB_MMIO_MODE=db\r", UcxVersion.NEWEST)
                        .get(0)
                        .message())
                .contains("carriage return");
        assertThat(summaries(lint("job.sh", "export UCX_IB_MMIO_MODE=db\r\n", UcxVersion.NEWEST)))
                .containsExactly("1 error malformed_line");
    }

    @Test
    void theFileThatUcx122ShipsIsCleanForItAndNotForAnOlderOne() throws IOException {
        String shipped = Files.readString(Tools.tool("ucx-1.22", "ucx_info").resolveSibling("../etc/ucx/ucx.conf"));

        assertThat(lint("ucx.conf", shipped, UcxVersion.NEWEST)).isEmpty();
        assertThat(lint("ucx.conf", shipped, new UcxVersion(1, 16)))
                .isNotEmpty()
                .allMatch(finding -> finding.code().equals("filter_ignored"));
    }

    @Test
    void aFloodOfWarningsHidesNoError() {
        assertThat(summaries(lint("ucx.conf", "junk\n".repeat(5000) + "UCX_IB_MMIO_MODE=x\n", UcxVersion.NEWEST)))
                .hasSize(102)
                .contains("5001 error bad_value");
    }

    private static List<Finding> lint(String name, String text, UcxVersion version) {
        byte[] bytes = text.getBytes(UTF_8);
        return Lint.of(name, bytes, FileKind.of(name, bytes), Dialect.of(version));
    }

    private static List<String> summaries(List<Finding> findings) {
        return findings.stream()
                .map(finding ->
                        finding.where().line() + " " + finding.severity().word() + " " + finding.code())
                .toList();
    }
}
