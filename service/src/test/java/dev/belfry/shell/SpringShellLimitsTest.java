package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.Writer;
import org.junit.jupiter.api.Test;
import org.springframework.shell.core.NonInteractiveShellRunner;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandParser;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.DefaultCommandParser;

/** What Spring Shell does by itself. When an upgrade makes one of these fail, delete the code that works round it. */
class SpringShellLimitsTest {
    private static final CommandRegistry REGISTRY = Cli.withNoService().shell().registry();
    private final CommandParser parser = new DefaultCommandParser(REGISTRY);

    @Test
    void itTakesAnUnknownOptionARepeatedOneAndAnArgumentTooMany() {
        assertThat(parser.parse("rollback --dryrun plan --verify none --verify full")
                        .options())
                .hasSize(3);
        assertThat(parser.parse("rollback 1 2").arguments()).hasSize(2);
    }

    @Test
    void aLoneQuoteCannotBeQuoted() {
        assertThat(parser.parse("rollback --comment \"a 19\\\" rack\"").options())
                .map(CommandOption::value)
                .doesNotContain("a 19\" rack");
    }

    @Test
    void itTakesStandardInputsDashForAnOption() {
        assertThatThrownBy(() -> parser.parse("config apply -")).hasMessage("Option '-' requires a value");
    }

    @Test
    void twoDashesAfterAnOptionDoNotEndTheOptions() {
        assertThat(parser.parse("exec --mmio-mode db -- sh -c true").arguments())
                .map(CommandArgument::value)
                .containsExactly("--", "sh");
    }

    @Test
    void itsRunnerEndsWithSuccessAfterHalfANameOrALineThatDoesNotParse() {
        var runner = new NonInteractiveShellRunner(parser, REGISTRY, new PrintWriter(Writer.nullWriter()));
        assertThatNoException().isThrownBy(() -> {
            runner.run(new String[] {"config", "s"});
            runner.run(new String[] {"config", "set", "--mmio-mode"});
        });
    }
}
