package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.testing.Nodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportedTest {
    private static final Host GRACE = new Host("Nvidia", "Grace", "unknown");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UCX_RC_MMIO_MODE=db                               | {rc_mlx5: {mmioMode: db}, dc_mlx5: {mmioMode: db}}
            UCX_DC_MMIO_MODE=auto~UCX_RC_MMIO_MODE=db         | {rc_mlx5: {mmioMode: db}, dc_mlx5: {mmioMode: auto}}
            UCX_RC_MLX5_MMIO_MODE=auto~UCX_RC_MMIO_MODE=db    | {rc_mlx5: {mmioMode: auto}, dc_mlx5: {mmioMode: db}}
            UCX_GGA_BF_COPY_MODE=generic                      | {gga_mlx5: {bfCopyMode: generic}}
            """)
    void aFamilysNameBecomesOverridesWithTheSameMeaning(String text, String overrides) {
        assertThat(read("ucx.conf", text).settings()).isEqualTo(Nodes.settings("transports: " + overrides));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx.conf | \ufeff# site^~^~UCX_IB_MMIO_MODE = "DB"  # why^~
            ucx.conf | [x]~  ucx_ib_mmio_mode: 'db' ; why
            ucx.conf | export UCX_IB_MMIO_MODE=\u201cdb\u201d\u00a0
            ucx.conf | UCX_IB_MMIO_MODE=~  db
            ucx.conf | [a]~CPU model=gra*~UCX_IB_MMIO_MODE=db~[b]~CPU model=Vera~UCX_IB_MMIO_MODE=auto
            ucx.env  | \ufeffUCX_IB_MMIO_MODE='Db' # why^~
            ucx.env  | UCX_IB_MMIO_MODE = db
            ucx.env  | UCX_IB_MMIO_MODE= db
            job.sh   | #!/bin/sh~export A=1 UCX_IB_MMIO_MODE="db"; ./app
            job.sh   | export UCX_RC_MMIO_MODE=auto~unset UCX_RC_MMIO_MODE~declare -x UCX_IB_MMIO_MODE=db
            job.sh   | OPTIONS="-np 2 -x UCX_IB_MMIO_MODE=db"~mpirun $OPTIONS ./app
            job.sh   | export UCX_RC_MMIO_MODE=auto UCX_IB_MMIO_MODE=db~export -n UCX_RC_MMIO_MODE
            job.sh   | export UCX_RC_MMIO_MODE=auto UCX_IB_MMIO_MODE=db~declare +x UCX_RC_MMIO_MODE
            job.pbs  | #PBS -l select=2~#PBS -v UCX_IB_MMIO_MODE=db,A=b~mpirun ./app
            job.sh   | echo "$(echo "it's")"~export UCX_IB_MMIO_MODE=db
            job.csh  | setenv UCX_IB_MMIO_MODE db
            job.csh  | setenv UCX_IB_MMIO_MODE db~set UCX_IB_MMIO_MODE=auto
            -        | $ OMP_NUM=11 \\ ^~    UCX_IB_MMIO_MODE=db \\^~    ./app --size 8
            -        | srun --export=ALL,UCX_IB_MMIO_MODE=db ./app
            -        | mpirun -genv UCX_IB_MMIO_MODE db ./app
            -        | UCX_IB_MMIO_MODE=db ./app
            """)
    void aFileAsPeopleSaveItGivesWhatACleanOneDoes(String name, String text) {
        assertThat(read(name, text).settings()).isEqualTo(Nodes.settings("mmioMode: db"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UCX_RC_MLX5_MMIO_MODE=bf_post UCX_DC_MLX5_MMIO_MODE=bf_post \\~UCX_UD_MLX5_MMIO_MODE=bf_post UCX_GGA_MLX5_MMIO_MODE=bf_post \\~"
                        + "UCX_RC_MLX5_BF_COPY_MODE=st64b UCX_DC_MLX5_BF_COPY_MODE=st64b \\~UCX_UD_MLX5_BF_COPY_MODE=st64b UCX_GGA_MLX5_BF_COPY_MODE=st64b ./gtest",
                "UCX_{RC,DC,UD,GGA}_MLX5_MMIO_MODE=bf_post~UCX_{RC,DC,UD,GGA}_MLX5_BF_COPY_MODE=st64b"
            })
    void theLineThatTestsSt64bUpstreamIsFourOverrides(String line) {
        Settings settings = read("-", line).settings();

        assertThat(settings.transports()).containsOnlyKeys(Transport.PROBED);
        assertThat(settings.transports().values()).containsOnly(new Settings.Modes(MmioMode.BF_POST, BfCopyMode.ST64B));
        assertThat(settings.variables()).hasSize(8);
    }

    @Test
    void whatIsLeftOutIsListedAndWhatUcxMisreadsTodayIsFlagged() {
        Imported imported = read(
                "ucx.conf",
                "UCX_HOME=/a~UCX_UD_MMIO_MODE=db~UCX_IB_MMIO_MODE=\"db\"~[v]~CPU model=Vera~UCX_RC_MMIO_MODE=db");

        assertThat(imported.leftOut())
                .extracting(Imported.LeftOut::name, Imported.LeftOut::line)
                .containsExactly(tuple("UCX_HOME", 1), tuple("UCX_UD_MMIO_MODE", 2), tuple("UCX_RC_MMIO_MODE", 6));
        assertThat(imported.findings())
                .extracting(Finding::code)
                .containsExactly("unknown_key", "malformed_line", "left_out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx.conf | UCX_IB_MMIO_MODE=db~UCX_RC_MMIO_MODE=db lock   | 2 | cannot be "db lock"
            ucx.conf | UCX_IB_MMIO_MODE=db~UCX_RC_MMIO_MODE db        | 2 | Cannot read
            ucx.env  | UCX_IB_MMIO_MODE=db~UCX_RC_MMIO_MODE           | 2 | UCX_RC_MMIO_MODE
            job.sh   | ~export UCX_IB_MMIO_MODE=${MODE:-db}           | 2 | only the shell
            job.sh   | ~A=$(date~export UCX_IB_MMIO_MODE=db           | 2 | never closes
            job.sh   | ~~export A="x~export UCX_IB_MMIO_MODE=db       | 3 | never closes
            ucx.conf | UCX_HOME=/a                                    |   | nothing to import
            """)
    void whatCannotBeUnderstoodIsRefusedWithItsCause(String name, String text, Integer line, String cause) {
        Finding finding = catchThrowableOfType(Refusal.class, () -> read(name, text))
                .findings()
                .get(0);

        assertThat(finding.message()).contains(cause);
        assertThat(finding.where()).extracting(Where::file, Where::line).containsExactly(name, line);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UCX_IB_MMIO_MODE=db ./warmup",
                "env UCX_IB_MMIO_MODE=db ./warmup",
                "mpirun -x UCX_IB_MMIO_MODE=db ./warmup",
                "srun --export=ALL,UCX_IB_MMIO_MODE=db ./warmup",
                "bash -c 'UCX_IB_MMIO_MODE=db ./warmup'",
                "f() { local UCX_IB_MMIO_MODE=db; ./warmup; }; f",
                "(export UCX_IB_MMIO_MODE=db; ./warmup)",
                "export APPTAINERENV_UCX_IB_MMIO_MODE=db"
            })
    void aValueForPartOfAScriptGivesWayToAnExport(String part) {
        Imported imported = read("job.sh", "export UCX_IB_MMIO_MODE=bf_post_mt~" + part + "~srun ./app");

        assertThat(imported.settings()).isEqualTo(Nodes.settings("mmioMode: bf_post_mt"));
        assertThat(imported.leftOut()).extracting(Imported.LeftOut::line).containsExactly(2);
        assertThat(imported.findings()).extracting(Finding::code).containsExactly("left_out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            [ -n "$DEBUG" ] && export UCX_IB_MMIO_MODE=db                    @ under a condition
            [ -z "$DEBUG" ] ||~~  export UCX_IB_MMIO_MODE=db                 @ under a condition
            [ -n "$DEBUG" ] && { echo on; export UCX_IB_MMIO_MODE=db; }      @ under a condition
            f() { export UCX_IB_MMIO_MODE=db; }                              @ under a condition
            f ()~{~  echo on~  export UCX_IB_MMIO_MODE=db~}                  @ under a condition
            function f { export UCX_IB_MMIO_MODE=db; }                       @ under a condition
            function f() {~export UCX_IB_MMIO_MODE=db~}                      @ under a condition
            case $1 in a) :;; b) export UCX_IB_MMIO_MODE=db;; esac           @ under a condition
            if [ -n "$1" ]; then UCX_IB_MMIO_MODE=db; fi; export UCX_IB_MMIO_MODE @ under a condition
            UCX_IB_MMIO_MODE=db; [ -n "$1" ] && export UCX_IB_MMIO_MODE      @ under a condition
            export UCX_IB_MMIO_MODE=db; [ -n "$1" ] && unset UCX_IB_MMIO_MODE @ under a condition
            setenv A b~if ($?DEBUG) setenv UCX_IB_MMIO_MODE db                @ under a condition
            if ($?A) then~else if ($?B) then~setenv UCX_IB_MMIO_MODE db~endif @ under a condition
            srun bash <<EOF~export UCX_IB_MMIO_MODE=db~EOF                   @ here-document
            readonly UCX_IB_MMIO_MODE=db                                     @ never exported
            set UCX_IB_MMIO_MODE=db                                          @ never exported
            UCX_IB_MMIO_MODE=auto ./a~UCX_IB_MMIO_MODE=db ./b                @ Settings hold one value
            export UCX_RC_MMIO_MODE=auto~UCX_IB_MMIO_MODE=db ./warmup        @ imported for every job
            """)
    void aValueThatAJobMayNotGetIsImportedWithAWarning(String text, String warning) {
        Imported imported = read("job.sh", text);

        assertThat(imported.settings().variables()).containsEntry("UCX_IB_MMIO_MODE", "db");
        assertThat(imported.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.severity()).isEqualTo(Severity.WARNING);
            assertThat(finding.message()).contains(warning);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cd run || exit 1",
                "cd run || { echo no; exit 1; }",
                "true && (cd run)",
                "f() { if true; then :; fi; }",
                "function f() (cd run)",
                "sizes=()",
                "case $1 in (a) :;; b|c) :;; esac",
                "for ((i=0; i<2 && 1; i++)); do :; done",
                "if ($?DEBUG) then~echo on~endif"
            })
    void aConditionEndsWithItsCommand(String before) {
        assertThat(read("job.sh", before + "~export UCX_IB_MMIO_MODE=db && ./app")
                        .findings())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "if ($?DEBUG) echo on",
                "if (($?A) && ! $?B) exit",
                "if ($?A) then~if ($?B) echo b~else if ($?C) then~echo c~else~echo d~endif"
            })
    void aConditionOfCshEndsWithItsCommandOrItsEndif(String before) {
        assertThat(read("job.csh", before + "~setenv UCX_IB_MMIO_MODE db").findings())
                .isEmpty();
    }

    @Test
    void aLineThatIsLeftOutIsFlaggedIfUcxAppliesItToday() {
        String section = "[a]~cpu vendor=Intel~UCX_RC_MLX5_MMIO_MODE=bf_post";
        String warning = "UCX_RC_MLX5_MMIO_MODE is left out, but UCX reads it as \"bf_post\" on this host today.";

        assertThat(read("ucx.conf", "UCX_IB_MMIO_MODE=db~" + section).findings())
                .extracting(Finding::message)
                .contains(warning);
        assertThat(catchThrowableOfType(Refusal.class, () -> read("ucx.conf", section))
                        .findings())
                .extracting(Finding::message)
                .contains(warning);
    }

    /** A pattern that backtracks would take hours over these, and so never end. */
    @ParameterizedTest
    @ValueSource(strings = {"UCX", "M", ",UCX_", " <<A", " $(", " $('\\\"", "((", " if {"})
    void aMebibyteOnOneLineIsRefused(String unit) {
        assertThatThrownBy(() -> read("-", "UCX_" + unit.repeat(1_000_000 / unit.length())))
                .isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> read("job.sh", unit.repeat(1_000_000 / unit.length())))
                .isInstanceOf(Refusal.class);
    }

    /** In {@code text}, ~ is a newline and ^ a carriage return. */
    private static Imported read(String name, String text) {
        byte[] bytes = text.replace('~', '\n').replace('^', '\r').getBytes(UTF_8);
        return Imported.from(name, bytes, FileKind.of(name, bytes), GRACE, Dialect.of(UcxVersion.NEWEST));
    }
}
