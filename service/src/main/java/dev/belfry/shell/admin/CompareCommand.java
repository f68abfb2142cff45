package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Finding;
import dev.belfry.health.survey.Survey;
import dev.belfry.model.survey.NodeGroup;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotEmpty;
import java.nio.file.Path;
import java.util.List;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;

/** Folds the nodes of a survey into groups. It needs no service. */
@CommandGroup(name = Groups.ADMIN)
public final class CompareCommand {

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
        Survey survey = Survey.read(List.of(named), call::read);
        List<Finding> findings = survey.findings();
        Output out = call.out();
        out.json(survey);
        survey.groups().forEach(group -> show(out, group));
        out.gap();
        out.findings(findings);
        out.line(
                Units.count(survey.nodes(), "node") + " in "
                        + Units.count(survey.groups().size(), "group"),
                findings.isEmpty() ? "." : "; " + Units.count(findings.size(), "file") + " could not be read.");
        call.failOn(findings);
    }

    /** Prints a group of nodes. The usual group lists all its facts, and any other only how it differs. */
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
