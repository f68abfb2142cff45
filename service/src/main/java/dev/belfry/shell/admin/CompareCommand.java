package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.survey.Facts;
import dev.belfry.model.survey.NodeGroup;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotEmpty;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;

/** Folds the nodes of a survey into groups. It needs no service. */
@CommandGroup(name = Groups.ADMIN)
public final class CompareCommand {
    private record Report(int nodes, List<NodeGroup> groups, List<Finding> findings) {}

    @Command(name = "compare", description = "Group the nodes of a survey by what they have in common", help = """
                    compare survey
                    compare node1.json node2.json --json""")
    void compare(
            CommandContext context,
            @Arguments
                    @Rest(
                            name = "FILE...",
                            description = "a node's status, named after the node, or a directory of them")
                    @NotEmpty
                    Path[] named) {
        Call call = Call.of(context);
        List<Finding> findings = new ArrayList<>();
        Map<String, Map<String, String>> factsByNode = new HashMap<>();
        byNode(files(List.of(named), findings)).forEach((node, file) -> {
            try {
                factsByNode.put(node, Facts.read(call.read(file)));
            } catch (Refusal unreadable) {
                findings.addAll(unreadable.inFile(file.toString()).findings());
            }
        });
        List<NodeGroup> groups = NodeGroup.of(factsByNode);

        Output out = call.out();
        out.json(new Report(factsByNode.size(), groups, findings));
        groups.forEach(group -> show(out, group));
        out.gap();
        out.findings(findings);
        out.line(
                Units.count(factsByNode.size(), "node") + " in " + Units.count(groups.size(), "group"),
                findings.isEmpty() ? "." : "; " + Units.count(findings.size(), "file") + " could not be read.");
        call.failOn(findings);
    }

    /** The files that are named, and the JSON files of the directories, once each. */
    private static Collection<Path> files(List<Path> named, List<Finding> findings) {
        Map<Path, Path> files = new HashMap<>();
        for (Path path : named) {
            for (Path file : Files.isDirectory(path) ? list(path, findings) : List.of(path)) {
                files.putIfAbsent(file.toAbsolutePath().normalize(), file);
            }
        }
        return files.values();
    }

    private static List<Path> list(Path directory, List<Finding> findings) {
        List<Path> files = new ArrayList<>();
        String problem = "The directory has no .json file.";
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, "[!.]*.json")) {
            entries.forEach(files::add);
        } catch (IOException e) {
            problem = "Cannot read " + Text.cause(e) + ".";
        }
        if (files.isEmpty()) {
            findings.add(Finding.error(Code.UNREADABLE, problem, "Name the directory that survey.yaml wrote.")
                    .at(Where.NODE.inFile(directory.toString())));
        }
        return files;
    }

    /** A node is called what its file is, as in the inventory. Files of one name keep their directories. */
    private static Map<String, Path> byNode(Collection<Path> files) {
        Map<String, Path> byNode = new TreeMap<>();
        files.stream()
                .collect(Collectors.groupingBy(
                        file -> String.valueOf(file.getFileName()).replaceFirst("\\.json$", "")))
                .forEach((name, alike) ->
                        alike.forEach(file -> byNode.put(alike.size() == 1 ? name : file.toString(), file)));
        return byNode;
    }

    /** An odd group shows only what differs, and the usual one all that it has. */
    private static void show(Output out, NodeGroup group) {
        out.gap();
        out.line(Style.BOLD.of(group.nodes()), " (", Units.count(group.count(), "node"), ")");
        Table table = new Table();
        if (group.differences().isEmpty()) {
            group.facts().forEach((fact, value) -> table.row("  " + fact, value));
        }
        for (NodeGroup.Difference difference : group.differences()) {
            table.row(
                    "  " + difference.fact(),
                    Style.NOTICE.of(requireNonNullElse(difference.value(), "unset")),
                    Style.FAINT.of(difference.usual() == null ? "" : "(usually " + difference.usual() + ")"));
        }
        out.table(table);
    }
}
