package dev.belfry.shell;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Every command, in the order in which help lists them. */
final class Commands {
    record Section(String title, List<ShellCommand> commands) {
        Section(String title, ShellCommand... commands) {
            this(title, List.of(commands));
        }
    }

    static final List<Section> SECTIONS = List.of(
            new Section(
                    "The node",
                    new StatusCommand(),
                    new WatchCommand(),
                    new DoctorCommand(),
                    new CheckCommand(),
                    new DevicesCommand(),
                    new CxlCommand(),
                    new SupportBundleCommand()),
            new Section(
                    "Settings",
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
                    new UnpublishCommand()),
            new Section(
                    "Jobs",
                    new ExplainCommand(),
                    new LintCommand(),
                    new ExecCommand(),
                    new Program("simulate", "Run a program on the software NIC", "simulate -- ibv_devinfo")),
            new Section(
                    "Proofs and measurements",
                    new ProbeCommand(),
                    new CombiningCommand(),
                    new TuneCommand(),
                    new AtomicsCommand(),
                    new AllToAllCommand(),
                    new FencesCommand(),
                    new RunsCommand(),
                    new RunsCancelCommand()),
            new Section(
                    "Belfry itself",
                    new Program("serve", "Run the service", "serve --simulate"),
                    new TokenRotateCommand(),
                    new Program(
                            "controller",
                            "Run the Kubernetes rollout controller",
                            "controller --kubeconfig admin.conf"),
                    new FleetStatusCommand(),
                    new VersionCommand(),
                    new HelpCommand()));

    static final List<ShellCommand> ALL =
            SECTIONS.stream().flatMap(section -> section.commands().stream()).toList();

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
