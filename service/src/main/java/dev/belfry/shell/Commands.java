package dev.belfry.shell;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Every command, in the order in which help lists them. */
final class Commands {
    static final List<ShellCommand> ALL = List.of(
            new StatusCommand(),
            new WatchCommand(),
            new DoctorCommand(),
            new ConfigShowCommand(),
            new ConfigPlanCommand(),
            new ConfigApplyCommand(),
            new ConfigSetCommand(),
            new ConfigUnsetCommand(),
            new ConfigImportCommand(),
            new ConfigExportCommand(),
            new HistoryCommand(),
            new HistoryDiffCommand(),
            new RollbackCommand(),
            new DevicesCommand(),
            new CxlCommand(),
            new ExplainCommand(),
            new LintCommand(),
            new ExecCommand(),
            new ProbeCommand(),
            new CombiningCommand(),
            new TuneCommand(),
            new AtomicsCommand(),
            new AllToAllCommand(),
            new FencesCommand(),
            new RunsCommand(),
            new RunsCancelCommand(),
            new TokenRotateCommand(),
            new FleetStatusCommand(),
            new Program("serve", "Run the service", "serve --simulate"),
            new Program("controller", "Run the Kubernetes rollout controller", "controller --kubeconfig admin.conf"),
            new Program("simulate", "Run a program on the software NIC", "simulate -- ibv_devinfo"),
            new VersionCommand(),
            new CheckCommand(),
            new SupportBundleCommand(),
            new UnpublishCommand(),
            new HelpCommand());

    private Commands() {}

    /** The command with the longest name that {@code words} start with. */
    static Optional<ShellCommand> find(List<String> words) {
        return ALL.stream()
                .filter(command -> Collections.indexOfSubList(words, command.words()) == 0)
                .max(Comparator.comparingInt(command -> command.words().size()));
    }

    /** The commands of two words whose first is {@code word}. */
    static List<ShellCommand> under(String word) {
        return ALL.stream()
                .filter(command -> command.name().startsWith(word + " "))
                .toList();
    }
}
