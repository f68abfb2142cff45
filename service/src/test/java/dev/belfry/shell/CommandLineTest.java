package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belfry.shell.parsing.StrictParser;
import dev.belfry.shell.parsing.TypedLines;
import dev.belfry.testing.Command;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.ParsedInput;

class CommandLineTest {
    private static final StrictParser PARSER = Cli.withNoService().shell().parser();

    private final Cli cli = Cli.withNoService();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "two  words",
                "it's \"quoted\"",
                "@file",
                "a=b",
                "",
                "-1 from before",
                "back\\slash",
                "line\nbreak",
                "é 鐘",
                "one \" quote",
                "true",
                "-",
                "--force was needed"
            })
    void aValueArrivesAsItWasGivenInEitherSpelling(String value) {
        assertThat(read("rollback", "--comment", value).options())
                .map(CommandOption::value)
                .containsExactly(value);
        assertThat(read("rollback", "--comment=" + value).options())
                .map(CommandOption::value)
                .containsExactly(value);
        assertThat(read("keys", "--json", value).arguments())
                .map(CommandArgument::value)
                .containsExactly(value);
    }

    @Test
    void argumentsKeepTheirOrderAmongOptions() {
        ParsedInput read = read("lint a b c d --format env e f g --strict h i j --ucx-version=1.13 k -- l".split(" "));
        assertThat(read.arguments()).map(CommandArgument::value).containsExactly("a b c d e f g h i j k l".split(" "));
        assertThat(read.options()).map(CommandOption::value).containsExactly("env", "true", "1.13");
    }

    @Test
    void nothingAfterTwoDashesIsAnOption() {
        assertThat(read("exec", "--mmio-mode", "db", "--", "sh", "--json", "--help", "--", "a b")
                        .arguments())
                .map(CommandArgument::value)
                .containsExactly("sh", "--json", "--help", "--", "a b");
        assertThatThrownBy(() -> read("exec", "sh")).hasMessage("exec does not expect \"sh\".");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            stauts                               | Did you mean status? Accepted: all-to-all,
            @script                              | There is no command "@script".
            config                               | Accepted: apply, export, import,
            config aply x                        | Did you mean apply?
            config set --mmio-mod db             | Did you mean --mmio-mode? Accepted: --mmio-mode, --bf-copy-mode,
            config set --mmio-mode bf_psot       | Did you mean bf_post? Accepted: auto, bf_post, bf_post_mt, db, db_lock.
            config set --transport rc            | Did you mean rc_mlx5?
            config set --mmio-mode               | '--mmio-mode' requires a value.
            config set --comment --verify none   | '--comment' requires a value.
            config set db                        | Did you mean --mmio-mode db?
            config set                           | Give --mmio-mode, --bf-copy-mode or both.
            config set --verify none --verify full | --verify is given twice.
            config set TLS = rc                  | Write NAME=VALUE as one word
            config set TLS=rc ucx_tls=dc         | "UCX_TLS" is given twice.
            config set IB_MMIO_MODE=db           | Use --mmio-mode
            config set mmioMode=db               | Use --mmio-mode
            config set --transport rc_mlx5 SL=1  | --transport is for the modes alone.
            config unset TLS=rc                  | is not the name of a UCX key
            config unset --all TLS               | or else --all.
            config unset                         | or else --all.
            config unset --all --mmio-mode       | or else --all.
            config plan                          | config plan needs FILE.
            rollback --force=maybe               | Give it alone, or leave it out.
            rollback -1                          | REVISION cannot be -1.
            rollback 99999999999999999999        | Use a whole number.
            history 1 2                          | history does not expect "2".
            history dif 1 2                      | Did you mean diff?
            probe --messages 0                   | between 1 and 10000000.
            config s                             | There is no command "config s".
            config set TLS=rc --dryrun plan      | Did you mean --dry-run?
            config set --transport rc_mlx5,dc    | Did you mean dc_mlx5?
            config plan ''                       | FILE cannot be "".
            history --limit=                     | --limit cannot be "".
            history diff                         | history diff needs FROM.
            lint                                 | lint needs PATH
            lint x --ucx-version 1.2             | Give 1.11 or later
            exec --mmio-mode db                  | exec needs -- COMMAND
            peer https://node2:9476              | peer needs --peer-token-file.
            all-to-all --ranks 2,33              | --ranks cannot be 33.
            token rotate                         | (admin, reader)
            status -x                            | status has no option "-x".
            --                                   | There is no command "--".
            probe --transport rc_gda             | Accepted: rc_mlx5, dc_mlx5, ud_mlx5, gga_mlx5.
            help nonsense                        | There is no command "nonsense".
            serve --port 1                       | Run belfry serve from your system's shell.
            """)
    void aMistakeIsExplainedBeforeAnyServiceIsSought(String line, String explanation) {
        Command.Result result = cli.type(line);
        assertThat(result.err()).contains(explanation);
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"stauts --json, 2, usage", "probe --nonsense --json, 2, usage", "--json status, 3, unreachable"})
    void withJsonEvenAFailureIsOnlyJson(String line, int status, String code) {
        Command.Result result = cli.type(line);
        assertThat(result.json().at("/findings/0/code").asString()).isEqualTo(code);
        assertThat(result.err()).isEmpty();
        assertThat(result.status()).isEqualTo(status);
    }

    @Test
    void aTypedLineIsSplitAsAShellWould() {
        assertThat(TypedLines.split(
                        " belfry config apply ~/a\\ b.yaml --comment 'it hung!' \"x 'y'\" ",
                        Map.of("HOME", "/home/ada")))
                .containsExactly("config", "apply", "/home/ada/a b.yaml", "--comment", "it hung!", "x 'y'");
        assertThatThrownBy(() -> TypedLines.split("rollback --comment it's", Map.of()))
                .hasMessageContaining("not closed");
    }

    @Test
    void pipedLinesRunUntilOneFails() {
        Command.Result result =
                cli.input("# a comment\r\n\r\nversion\r\nstatus\r\nversion\r\n").run();
        assertThat(result.out().lines()).singleElement().asString().startsWith("belfry ");
        assertThat(result.status()).isEqualTo(3);
    }

    @Test
    void theRecordedAnswersStillFitTheCommands() throws IOException {
        assertThat(ArchiveTraining.train())
                .as("recorded-answers.json needs any field that these commands now use")
                .isZero();
    }

    private static ParsedInput read(String... words) {
        return PARSER.parse(List.of(words));
    }
}
