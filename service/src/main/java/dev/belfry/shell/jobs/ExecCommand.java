package dev.belfry.shell.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.explain.JobOverride;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import jakarta.validation.constraints.NotEmpty;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.JOBS)
public final class ExecCommand {
    /** The launcher sets this variable when it will start the job itself, and needs only the UCX variables printed. */
    private static final String LAUNCHER_RUNS = "BELFRY_EXEC_PRINT";

    @Command(name = "exec", description = "Run one job under other settings, and leave the node as it is", help = """
                    exec --mmio-mode db -- ./app
                    exec --settings trial.yaml -- srun ./app""")
    void exec(
            CommandContext context,
            @Option(longName = "settings", description = "settings in YAML or JSON") @Nullable Path file,
            @Option(longName = "mmio-mode", description = Meanings.MMIO_MODE) @Nullable MmioMode mmioMode,
            @Option(longName = "bf-copy-mode", description = Meanings.BF_COPY_MODE) @Nullable BfCopyMode bfCopyMode,
            @Option(longName = "thread-mode", description = Meanings.THREAD_MODE) @Nullable ThreadMode threadMode,
            @Arguments @Rest(name = "-- COMMAND...", description = "the job, with its arguments") @NotEmpty
                    String[] command) {
        Call call = Call.of(context);
        Settings settings = settings(call, file, new Settings(mmioMode, bfCopyMode, Map.of()));
        JobOverride override = JobOverride.here(settings, call.env(), requireNonNullElse(threadMode, ThreadMode.ANY));
        List<String> assignments = override.variables().entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue())
                .toList();
        // Belfry prints to standard error, because standard output belongs to the job.
        Output errors = call.out().errors();
        errors.json(override);
        errors.findings(override.findings());
        assignments.forEach(errors::line);
        if (call.env().containsKey(LAUNCHER_RUNS)) {
            // The launcher evaluates these lines in sh, and knows them by the first. A setting cannot hold a quote, so
            // single quotes keep each value as one literal word.
            System.out.println(": run");
            assignments.forEach(assignment -> System.out.println("export '" + assignment + "'"));
        } else {
            call.exitWith(start(List.of(command), override.variables()));
        }
    }

    /** Merges the file's settings with the options. An option overrides the file for every transport. */
    private static Settings settings(Call call, @Nullable Path file, Settings named) {
        Settings settings = Settings.NONE;
        if (file != null) {
            try {
                settings = SettingsPatch.readSettings(call.read(file));
            } catch (Refusal refusal) {
                throw refusal.inFile(file.toString());
            }
        }
        settings = settings.overriddenBy(named);
        if (settings.equals(Settings.NONE)) {
            throw Failure.usage("There is nothing to set.", "Give --mmio-mode, --bf-copy-mode or --settings.");
        }
        return settings;
    }

    private static int start(List<String> command, Map<String, String> variables) {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().putAll(variables);
        // The launcher changed LC_ALL for the JVM, so the job gets the caller's value back.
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

    @Command(
            name = "simulate",
            description = "Run a program on the software NIC",
            help = "simulate -- ibv_devinfo",
            availabilityProvider = Groups.OWN_PROGRAM)
    void simulate(
            @Arguments @Rest(name = "ARGUMENT...", description = "belfry simulate --help lists them")
                    String[] arguments) {}
}
