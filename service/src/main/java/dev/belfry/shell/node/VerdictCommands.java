package dev.belfry.shell.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.health.verdict.VerdictChange;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;

/** The verdict now, and how it came to be. */
public final class VerdictCommands {
    private static final Param<Path> FILE =
            Param.path("--file", "the verdict file, if belfry.canary.verdict-file names another");
    private static final Param<Boolean> QUIET = Param.flag("--quiet", "print nothing unless it fails");
    private static final Param<Boolean> STRICT =
            Param.flag("--strict", "fail unless the verdict is passed, and not stale");

    public static final Command CHECK = Group.NODE
            .command("check", FILE, STRICT, QUIET)
            .description("Report the last verdict, and fail only on a proven fault")
            .help(Group.examples("check", "check --strict --quiet"))
            .execute(Call.to(VerdictCommands::check));

    /** The launcher runs libexec/belfry-check with no JVM. This runs the same script for the interactive shell. */
    private static void check(Call call) {
        ProcessBuilder script = new ProcessBuilder(System.getProperty("belfry.home", ".") + "/libexec/belfry-check");
        script.environment().putAll(call.env());
        call.get(FILE).ifPresent(file -> script.command().add("--file=" + file));
        Stream.of(STRICT, QUIET, Param.JSON)
                .filter(call::has)
                .forEach(flag -> script.command().add(flag.name()));
        try {
            Process process = script.redirectErrorStream(true).start();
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

    public static final Command VERDICTS = Group.NODE
            .command("verdicts", Params.LIMIT, Params.BEFORE)
            .description("List each change of the verdict, with its time and cause")
            .help(Group.examples("verdicts", "verdicts --limit 5"))
            .execute(Call.to(call -> call.listPage("/verdicts", VerdictChange.class, VerdictCommands::table)));

    private static Table table(List<VerdictChange> changes) {
        Table table = new Table(">ID", "WHEN", "VERDICT", ">REV", "CAUSE");
        for (VerdictChange change : changes) {
            table.row(
                    change.id(),
                    change.at(),
                    change.outcome(),
                    change.revision(),
                    change.cause() + (change.simulated() ? " (simulated)" : ""));
        }
        return table;
    }
}
