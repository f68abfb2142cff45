package dev.belfry.shell.jobs;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.explain.Job;
import dev.belfry.explain.Jobs;
import dev.belfry.explain.LocalNode;
import dev.belfry.explain.Trial;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.shell.core.command.Command;

public final class ExecCommand {
    /** Set by the launcher, which reads the variables from standard output and then runs the job itself. */
    private static final String LAUNCHER_RUNS = "BELFRY_EXEC_PRINT";

    private static final Param<Path> SETTINGS = Param.path("--settings", "settings in YAML or JSON");
    private static final Param<String> COMMAND = Param.trailing("COMMAND", "the job, with its arguments");

    public static final Command EXEC = Group.JOBS
            .command("exec", SETTINGS, Params.MMIO_MODE, Params.BF_COPY_MODE, Params.THREAD_MODE, COMMAND)
            .description("Run one job under other settings, and leave the node as it is")
            .help(Group.examples("exec --mmio-mode db -- ./app", "exec --settings trial.yaml -- srun ./app"))
            .execute(Call.to(ExecCommand::exec));

    private static void exec(Call call) {
        Settings settings = settings(call);
        Job job = Jobs.startedHere(call.env(), Path.of("").toAbsolutePath(), LocalNode.ucx(call.env()), null);
        Trial trial = Trial.of(
                settings, job, LocalNode.inspect(), call.get(Params.THREAD_MODE).orElse(ThreadMode.ANY));
        List<String> assignments = trial.variables().entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue())
                .toList();
        // Standard output is the job's.
        Output errors = call.out().errors();
        errors.json(trial);
        errors.findings(trial.findings());
        assignments.forEach(errors::line);
        if (call.env().containsKey(LAUNCHER_RUNS)) {
            // The launcher evaluates this. Settings hold no quote, so each value stays one word of text.
            System.out.println(": run");
            assignments.forEach(assignment -> System.out.println("export '" + assignment + "'"));
        } else {
            call.exitWith(start(call.all(COMMAND), trial.variables()));
        }
    }

    /** An option sets its key for every transport, over the file. */
    private static Settings settings(Call call) {
        Settings settings = Settings.NONE;
        if (call.has(SETTINGS)) {
            try {
                settings = SettingsPatch.readSettings(call.read(call.require(SETTINGS)));
            } catch (Refusal refusal) {
                throw refusal.inFile(call.require(SETTINGS).toString());
            }
        }
        Settings named = new Settings(
                call.get(Params.MMIO_MODE).orElse(null),
                call.get(Params.BF_COPY_MODE).orElse(null),
                Map.of());
        settings = settings.overriddenBy(named);
        if (settings.equals(Settings.NONE)) {
            throw Failure.usage("There is nothing to set.", "Give --mmio-mode, --bf-copy-mode or --settings.");
        }
        return settings;
    }

    private static int start(List<String> command, Map<String, String> variables) {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().putAll(variables);
        // The launcher chose a locale for the JVM.
        String locale = builder.environment().remove("BELFRY_CALLER_LC_ALL");
        if (locale != null) {
            builder.environment().compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale);
        }
        try {
            return builder.start().onExit().join().exitValue();
        } catch (IOException e) {
            throw Failure.of(Code.NOT_FOUND, Text.cause(e) + ".", "Check the command's name and mode.");
        }
    }

    public static final Command SIMULATE =
            Group.JOBS.program("simulate", "Run a program on the software NIC", "simulate -- ibv_devinfo");
}
