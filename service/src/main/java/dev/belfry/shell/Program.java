package dev.belfry.shell;

import java.util.List;

/** A program that the launcher or {@code main} starts instead of the shell. It is here for help and for misspellings. */
final class Program extends ShellCommand {
    Program(String name, String summary, String example) {
        super(
                name,
                summary,
                List.of(Param.text("ARGUMENT", "", "belfry " + name + " --help lists them")
                        .repeatable()),
                example);
    }

    @Override
    int run(Call call) {
        throw outsideTheShell();
    }

    Failure outsideTheShell() {
        return Failure.usage(
                name() + " is a program of its own.", "Run belfry " + name() + " from your system's shell.");
    }
}
