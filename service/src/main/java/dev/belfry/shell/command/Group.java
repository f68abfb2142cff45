package dev.belfry.shell.command;

import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Syntax;
import java.util.List;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.availability.Availability;

/** The headings of help. A command's declaration starts from its group. */
public enum Group {
    NODE("The node"),
    SETTINGS("Settings"),
    JOBS("Jobs"),
    RUNS("Proofs and measurements"),
    ADMIN("Belfry itself");

    private final String title;

    Group(String title) {
        this.title = title;
    }

    /** Spring Shell's builder, to be given a description of one short sentence, examples and {@link Call#to}. */
    public Command.Builder command(String name, Param<?>... params) {
        return command(name, List.of(params));
    }

    public Command.Builder command(String name, List<Param<?>> params) {
        return new Syntax(name, params).builder().group(title).exitStatusExceptionMapper(Exit::statusOf);
    }

    /** A program that the launcher or {@code main} starts instead of the shell, which only lists it. */
    public Command program(String name, String description, String example) {
        return command(
                        name,
                        Param.text("ARGUMENT", "", "belfry " + name + " --help lists them")
                                .repeatable())
                .description(description)
                .help(example)
                .availabilityProvider(() -> Availability.unavailable(name + " is a program of its own."))
                .execute(Call.to(call -> {}));
    }

    /** A command's help: lines as they are typed, without the leading {@code belfry}. */
    public static String examples(String... lines) {
        return String.join("\n", lines);
    }
}
