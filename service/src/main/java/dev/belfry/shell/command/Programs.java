package dev.belfry.shell.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;

/**
 * The launcher starts {@code check} and {@code try} itself, with no JVM. This runs the same programs for the
 * interactive shell and for piped lines.
 */
public final class Programs {
    /** How a program ended. {@code output} holds both its standard output and its standard error. */
    public record Result(int exitStatus, String output) {}

    private Programs() {}

    /** Runs a program of libexec with the options that were given, and ends the command with its status. */
    public static void run(CommandContext context, String name) {
        Call call = Call.of(context);
        List<String> arguments = new ArrayList<>();
        for (CommandOption option : context.parsedInput().options()) {
            if (option.type() != boolean.class) {
                arguments.addAll(List.of("--" + option.longName(), String.valueOf(option.value())));
            } else if (Call.isOn(option)) {
                arguments.add("--" + option.longName());
            }
        }
        Result result = run(call, name, arguments);
        if (call.out().isJson()) {
            call.out().json(Json.MAPPER.readTree(result.output()));
        }
        result.output().lines().forEach(call.out()::line);
        call.exitWith(result.exitStatus());
    }

    public static Result run(Call call, String name, List<String> arguments) {
        ProcessBuilder program = new ProcessBuilder(System.getProperty("belfry.home", ".") + "/libexec/" + name);
        program.command().addAll(arguments);
        program.environment().putAll(call.env());
        try {
            Process process = program.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw Failure.of(Code.UNREADABLE, Text.cause(e) + ".", "Run bin/belfry from a whole installation.");
        }
    }
}
