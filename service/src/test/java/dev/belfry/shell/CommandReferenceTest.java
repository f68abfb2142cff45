package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.parsing.CommandNames;
import dev.belfry.shell.parsing.DeclaredCommand;
import dev.belfry.shell.parsing.Input;
import dev.belfry.shell.parsing.TypedLines;
import dev.belfry.testing.Released;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandOption;

/** The manual's reference and every command's own help are true. */
class CommandReferenceTest {
    private static final String HEADING = "## Reference\n";
    private static final Shell SHELL = Cli.withNoService().shell();
    private static final List<String> GROUPS =
            List.of(Groups.NODE, Groups.SETTINGS, Groups.JOBS, Groups.RUNS, Groups.ADMIN);

    @Test
    void theManualListsEveryCommandAndOption() throws IOException {
        String page = Files.readString(Tools.CHECKOUT.resolve("docs/reference/commands.md"));
        String expected = page.substring(0, page.indexOf(HEADING)) + HEADING + reference();
        Path fresh = Files.writeString(Tools.CHECKOUT.resolve("service/target/commands.md"), expected);
        assertThat(page)
                .withFailMessage("docs/reference/commands.md is out of date. Copy %s over it.", fresh)
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("names")
    void eachExampleIsAValidUseOfItsCommand(String name) {
        DeclaredCommand command = named(name);
        assertThat(command.getHelp().lines().toList()).isNotEmpty();
        for (String example : command.getHelp().lines().toList()) {
            List<String> words = TypedLines.split(example, Map.of());
            assertThat(
                            isProgram(command)
                                    ? words.get(0)
                                    : SHELL.parser().parse(words).commandName())
                    .isEqualTo(name);
        }
    }

    @ParameterizedTest
    @MethodSource("names")
    void helpIsWrittenInOneMannerAndNeedsNoService(String name) {
        DeclaredCommand command = named(name);
        assertThat(command.getDescription()).matches("[A-Z].*[^.]").hasSizeLessThanOrEqualTo(72);
        assertThat(command.inputs())
                .allSatisfy(param -> assertThat(param.meaning()).doesNotMatch("[A-Z][a-z].*|.*\\."));
        assertThat(command.getOptions().stream().map(CommandOption::longName)).doesNotHaveDuplicates();
        assertThat(Cli.withNoService().type(name + " --help").ok())
                .startsWith("NAME\n    " + name + " - ")
                .doesNotContainPattern("\\b(String|Long|Integer|Path|boolean|long)\\b|[A-Z][a-z]+Mode|\\[]")
                .isEqualTo(Cli.withNoService().type("help " + name).ok());
    }

    @Test
    void aSynopsisBracketsWhatMayBeLeftOut() {
        assertThat(Cli.withNoService().type("help history diff").ok())
                .contains("belfry history diff [OPTION]... FROM [TO]\n");
        assertThat(Cli.withNoService().type("peer --help").ok())
                .contains("belfry peer --peer-token-file PATH [OPTION]... URL\n");
    }

    @Test
    void helpLabelsEachValueAndGivesItsDefault() {
        assertThat(Cli.withNoService().type("help peer").ok())
                .contains(
                        "    --settings PATH\n",
                        "    --every-pair\n",
                        "    --transport VALUE\n        only this transport (rc_mlx5, dc_mlx5, ud_mlx5)\n",
                        "    --wait NUMBER\n        seconds of silence that fail a pair; 10 by default\n");
    }

    @Test
    void everyReleasedCommandAndFlagStays() throws IOException {
        Released.assertKept(
                "commands",
                names().stream()
                        .flatMap(name -> Pattern.compile("(?m)^ +(?:-\\w, )?(--[a-z0-9-]+)")
                                .matcher(
                                        Cli.withNoService().type("help " + name).ok())
                                .results()
                                .map(flag -> name + " " + flag.group(1))));
    }

    @Test
    void everyDeclaredCommandIsRegisteredOnce() {
        assertThat(new ClassFileImporter()
                                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                                .importPackagesOf(Shell.class)
                                .stream()
                                .flatMap(type -> type.getMethods().stream())
                                .flatMap(method -> method
                                        .tryGetAnnotationOfType(
                                                org.springframework.shell.core.command.annotation.Command.class)
                                        .stream())
                                .map(command -> String.join(" ", command.name())))
                .containsExactlyInAnyOrderElementsOf(names());
    }

    private static List<DeclaredCommand> commands() {
        return SHELL.registry().getCommands().stream()
                .map(DeclaredCommand.class::cast)
                .sorted(Comparator.comparing((Command command) -> GROUPS.indexOf(command.getGroup()))
                        .thenComparing(Command::getName))
                .toList();
    }

    private static DeclaredCommand named(String name) {
        return CommandNames.find(SHELL.registry(), List.of(name.split(" ")));
    }

    static List<String> names() {
        return commands().stream().map(Command::getName).toList();
    }

    private static String reference() {
        return "\nEach command but a program of its own also takes `--json` and `--help`.\n"
                + commands().stream().map(CommandReferenceTest::section).collect(Collectors.joining());
    }

    private static String section(DeclaredCommand command) {
        StringBuilder text = new StringBuilder("\n### " + command.getName() + "\n\n" + command.getDescription() + ".");
        if (isProgram(command)) {
            text.append(" A program of its own: `belfry " + command.getName() + " --help` lists its options.");
        }
        text.append("\n\n");
        command.getHelp().lines().toList().forEach(example -> text.append("    belfry " + example + "\n"));
        if (!command.inputs().isEmpty() && !isProgram(command)) {
            text.append("\n| Argument | Meaning |\n|---|---|\n");
            command.inputs().forEach(param -> text.append("| `" + param.name() + "` | " + meaning(param) + " |\n"));
        }
        return text.toString();
    }

    private static boolean isProgram(Command command) {
        return !command.getAvailabilityProvider().get().isAvailable();
    }

    private static String meaning(Input param) {
        String choices = param.choices().isEmpty() ? "" : " (`" + String.join("`, `", param.choices()) + "`)";
        return param.meaning().replace("|", "\\|") + choices;
    }
}
