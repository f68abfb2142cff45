package dev.belfry.shell.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.io.IOException;
import java.util.List;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;

/**
 * The launcher starts {@code check} and {@code try} itself, with no JVM. This runs the same programs for the
 * interactive shell and for piped lines.
 */
public final class Programs {
    private Programs() {}

    /** Runs a program of libexec with the options that were given, and ends the command with its status. */
    public static void run(CommandContext context, String name) {
        Call call = Call.of(context);
        ProcessBuilder program = new ProcessBuilder(System.getProperty("belfry.home", ".") + "/libexec/" + name);
        program.environment().putAll(call.env());
        for (CommandOption option : context.parsedInput().options()) {
            if (option.type() != boolean.class) {
                program.command().addAll(List.of("--" + option.longName(), String.valueOf(option.value())));
            } else if (Call.isOn(option)) {
                program.command().add("--" + option.longName());
            }
        }
        try {
            Process process = program.redirectErrorStream(true).start();
            String said = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (call.out().isJson()) {
                call.out().json(Json.MAPPER.readTree(said));
            }
            said.lines().forEach(call.out()::line);
            call.exitWith(process.onExit().join().exitValue());
        } catch (IOException e) {
            throw Failure.of(Code.UNREADABLE, Text.cause(e) + ".", "Run bin/belfry from a whole installation.");
        }
    }
}
