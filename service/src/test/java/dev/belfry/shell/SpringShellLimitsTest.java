package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belfry.model.settings.MmioMode;
import jakarta.validation.constraints.Min;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jline.reader.Candidate;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.NonInteractiveShellRunner;
import org.springframework.shell.core.command.AbstractCommand;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandExecutor;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandParser;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.DefaultCommandParser;
import org.springframework.shell.core.command.ExitStatus;
import org.springframework.shell.core.command.Help;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.shell.core.command.annotation.support.CommandFactoryBean;
import org.springframework.shell.core.command.availability.Availability;
import org.springframework.shell.jline.CommandCompleter;
import org.springframework.shell.jline.ExtendedDefaultParser;
import org.springframework.shell.jline.JLineInputProvider;
import org.springframework.shell.jline.JLineShellRunner;
import org.springframework.util.ReflectionUtils;

/** What Spring Shell does by itself. When an upgrade makes one of these fail, delete the code that works round it. */
class SpringShellLimitsTest {
    private static final CommandRegistry REGISTRY = Cli.withNoService().shell().registry();
    private final CommandParser parser = new DefaultCommandParser(REGISTRY);
    private final AbstractCommand ring = plainCommand();
    private final CommandRegistry plain = new CommandRegistry(Set.of(ring, new Help()));
    private final StringWriter out = new StringWriter();

    /** A command with none of Belfry's additions. */
    static class Plain {
        @Command(name = "ring", help = "ring --count 3")
        void ring(
                @Option(longName = "count", defaultValue = "1") @Min(1) Long howMany,
                @Option MmioMode mode,
                @Option boolean force,
                @Option Path output,
                @Argument(index = 0) String device) {}
    }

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

    @Test
    void itsRunnerSplitsAnArgumentThatHasASpace() throws Exception {
        List<String> lines = new ArrayList<>();
        CommandParser recording = line -> {
            lines.add(line);
            return new DefaultCommandParser(plain).parse(line);
        };
        new NonInteractiveShellRunner(recording, plain, new PrintWriter(out)).run(new String[] {"ring", "two words"});
        assertThat(lines).containsExactly("ring two words");
    }

    @Test
    void itsHelpNamesJavaTypesAndHasNoChoicesOrExamples() {
        run("help ring");
        assertThat(out.toString())
                .contains("--count Long", "--mode MmioMode", "--force boolean", "(String)")
                .doesNotContain("bf_post", "ring --count 3");
    }

    @Test
    void itsHelpSucceedsForAnUnknownName() {
        assertThat(run("help nonsense")).isZero();
    }

    @Test
    void itsHelpOptionPrintsOnlyTheExamples() {
        run("ring --help");
        assertThat(out).hasToString("ring --count 3\n");
    }

    @Test
    void aValueThatItCannotConvertIsReportedWithoutItsOption() {
        assertThatThrownBy(() -> run("ring --count many"))
                .cause()
                .hasMessageContaining("java.lang.Long")
                .hasMessageNotContaining("count");
    }

    @Test
    void aValueOutOfRangeBypassesTheMapperAndIsPrintedAsAResultUnderItsJavaName() {
        ring.setExitStatusExceptionMapper(thrown -> new ExitStatus(2, "usage"));
        assertThat(run("ring --count 0")).isEqualTo(-2);
        assertThat(out.toString()).contains("--howMany");
    }

    @Test
    void anUnavailableCommandBypassesTheMapperAndIsPrintedAsAResult() {
        ring.setExitStatusExceptionMapper(thrown -> new ExitStatus(2, "usage"));
        ring.setAvailabilityProvider(() -> Availability.unavailable("it is a program"));
        assertThat(run("ring")).isEqualTo(-3);
        assertThat(out.toString()).contains("it is a program");
    }

    @Test
    void itCompletesModesInUpperCaseAndNeitherFilesNorAnOptionAfterAFlag() throws IOException {
        assertThat(complete("ring --mode ")).contains("BF_POST").doesNotContain("bf_post");
        assertThat(complete("ring --output /")).isEmpty();
        assertThat(complete("ring --force --c")).isEmpty();
    }

    @Test
    void ctrlCAtItsPromptEndsTheShell() throws Exception {
        AtomicInteger prompts = new AtomicInteger();
        try (Terminal terminal = terminal()) {
            var input = new JLineInputProvider(reader(terminal)) {
                @Override
                public String readInput() {
                    if (prompts.incrementAndGet() == 1) {
                        throw new UserInterruptException("half a line");
                    }
                    return "exit";
                }
            };
            new JLineShellRunner(input, parser, plain).run(new String[0]);
        }
        assertThat(prompts).hasValue(1);
    }

    private int run(String line) {
        var input = new DefaultCommandParser(plain).parse(line);
        return new CommandExecutor(plain)
                .execute(new CommandContext(input, plain, new PrintWriter(out), new InputReader() {}))
                .code();
    }

    private List<String> complete(String typed) throws IOException {
        try (Terminal terminal = terminal()) {
            var line = new ExtendedDefaultParser().parse(typed, typed.length(), Parser.ParseContext.COMPLETE);
            List<Candidate> candidates = new ArrayList<>();
            new CommandCompleter(plain).complete(reader(terminal), line, candidates);
            return candidates.stream().map(Candidate::value).toList();
        }
    }

    private static Terminal terminal() throws IOException {
        return new DumbTerminal(InputStream.nullInputStream(), OutputStream.nullOutputStream());
    }

    private static LineReader reader(Terminal terminal) {
        return LineReaderBuilder.builder().terminal(terminal).build();
    }

    private static AbstractCommand plainCommand() {
        try (var context = new AnnotationConfigApplicationContext(Plain.class)) {
            var factory = new CommandFactoryBean(ReflectionUtils.findMethod(Plain.class, "ring", (Class<?>[]) null));
            factory.setApplicationContext(context);
            return (AbstractCommand) factory.getObject();
        }
    }
}
