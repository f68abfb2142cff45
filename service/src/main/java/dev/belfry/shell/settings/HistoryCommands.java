package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.apply.ApplyRequest;
import dev.belfry.apply.Config;
import dev.belfry.apply.Proof;
import dev.belfry.model.settings.Change;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.node.history.HistoryEntry;
import dev.belfry.node.history.Observation;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.tables.ProbeTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.RollbackTarget;
import dev.belfry.store.revisions.Verify;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import java.util.List;
import java.util.stream.Collectors;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** The commands that read earlier revisions and go back to one. */
@CommandGroup(name = Groups.SETTINGS)
public final class HistoryCommands {
    @Command(name = "history", description = "List the revisions, or show one with its proof", help = """
                    history
                    history --all
                    history 2""")
    void history(
            CommandContext context,
            @Argument(index = 0, description = "show this revision and its proof") @Min(0) @Nullable Long revision,
            @Option(description = "also list what Belfry saw change: edited files, cards, firmware and libraries")
                    boolean all,
            @Option(description = Meanings.LIMIT) @Range(min = 1, max = 200) @Nullable Long limit,
            @Option(description = Meanings.BEFORE) @Min(1) @Nullable Long before) {
        Call call = Call.of(context);
        if (revision != null) {
            show(call.out(), call.client().get("/revisions/" + revision).echo(call.out(), Revision.class));
        } else if (all) {
            call.listPage("history --all", "/history", limit, before, HistoryEntry.class, HistoryCommands::timeline);
        } else {
            call.listPage("/revisions", limit, before, Revision.class, HistoryCommands::table);
        }
    }

    private static Table table(List<Revision> revisions) {
        Table table = new Table(">REV", "WHEN", "WHO", "PROOF", "CHANGES", "COMMENT");
        for (Revision revision : revisions) {
            table.row(
                    revision.revision(),
                    revision.createdAt(),
                    revision.user() == null ? revision.author() : revision.user(),
                    proof(revision),
                    changes(revision),
                    requireNonNullElse(revision.comment(), ""));
        }
        return table;
    }

    private static Table timeline(List<HistoryEntry> entries) {
        Table table = new Table(">REV", "WHEN", "WHO", "WHAT");
        for (HistoryEntry entry : entries) {
            Revision revision = entry.revision();
            Observation seen = entry.observation();
            if (revision != null) {
                table.row(
                        revision.revision(),
                        revision.createdAt(),
                        revision.user() == null ? revision.author() : revision.user(),
                        changes(revision) + ", " + proof(revision)
                                + (revision.comment() == null ? "" : ": " + revision.comment()));
            } else if (seen != null) {
                table.row(
                        "", seen.at(), Style.FAINT.of(seen.simulated() ? "seen (simulated)" : "seen"), seen.summary());
                seen.diff()
                        .forEach(line ->
                                table.row("", "", "", (line.startsWith("+") ? Style.GOOD : Style.BAD).of(line)));
            }
        }
        return table;
    }

    private static void show(Output out, Revision revision) {
        Table facts = new Table().row("revision", revision.revision() + ", digest " + revision.settingsDigest());
        if (revision.createdAt() != null) {
            facts.row("when", revision.createdAt())
                    .row(
                            "who",
                            revision.user() == null ? revision.author() : revision.user() + ", as " + revision.author())
                    .row("comment", revision.comment())
                    .row("proof", proof(revision));
        }
        if (revision.restoredFrom() != null) {
            facts.row("restores", "revision " + revision.restoredFrom());
        }
        out.table(facts);
        out.gap();
        SettingsFormat.YAML.write(revision.settings()).lines().forEach(out::line);
        out.gap();
        out.diff(revision.changes());
        Proof.of(revision).ifPresent(proof -> {
            out.table(ProbeTables.proof(proof.probes(), proof.readBack()));
            out.table(BuildTables.withReadBack(
                    ProbeTables.ucx(proof.ucxEndpoint(), proof.ucxTraffic()), proof.keyReadBack()));
            out.table(BuildTables.others(proof.otherBuilds()));
            out.findings(proof.findings());
        });
    }

    private static String proof(Revision revision) {
        String proof = revision.forced()
                ? "forced"
                : revision.verified() ? revision.verify().word() : "unverified";
        return proof + (revision.simulated() ? " (simulated)" : "");
    }

    private static String changes(Revision revision) {
        if (revision.restoredFrom() != null) {
            return "back to " + revision.restoredFrom();
        } else if (revision.changes().size() > 2) {
            return Units.count(revision.changes().size(), "change");
        }
        return revision.changes().stream()
                .map(change -> change.key().replaceFirst("^(?:transports|ucx)\\.", "")
                        + (change.to() == null ? " unset" : "=" + change.to()))
                .collect(Collectors.joining(" "));
    }

    record Difference(long from, long to, List<Change> changes) {}

    @Command(name = "history diff", description = "Show what differs between two revisions", help = "history diff 1 3")
    void historyDiff(
            CommandContext context,
            @Argument(index = 0, description = "a revision") @NotNull @Min(0) Long from,
            @Argument(index = 1, description = "another; by default the current") @Min(0) @Nullable Long to) {
        Call call = Call.of(context);
        Client client = call.client();
        long last = to != null ? to : client.get("/config").as(Config.class).revision();
        Revision earlier = client.get("/revisions/" + from).as(Revision.class);
        Revision later = client.get("/revisions/" + last).as(Revision.class);
        List<Change> changes = earlier.settings().changesTo(later.settings());
        call.out().json(new Difference(from, last, changes));
        call.out().diff(changes);
        if (changes.isEmpty()) {
            call.out().line("Revisions " + from + " and " + last + " have the same settings.");
        }
    }

    @Command(name = "rollback", description = "Apply an earlier revision's settings again", help = """
                    rollback
                    rollback 3 --force --comment 'the NIC is down'""")
    void rollback(
            CommandContext context,
            @Argument(index = 0, description = "which one; by default the one before the current") @Min(0) @Nullable
                    Long revision,
            @Option(description = "in an emergency, skip the probe and any fleet policy") boolean force,
            @Option(description = Meanings.COMMENT) @Nullable String comment,
            @Option(description = Meanings.VERIFY) @Nullable Verify verify,
            @Option(longName = "dry-run", description = Meanings.DRY_RUN) ApplyRequest.@Nullable DryRun dryRun,
            @Option(longName = "if-revision", description = Meanings.IF_REVISION) @Min(0) @Nullable Long ifRevision) {
        Call call = Call.of(context);
        ObjectNode query = new ApplyOptions(comment, verify, dryRun, ifRevision)
                .query()
                .setAll(new Fields().with("force", force).json());
        if (revision != null) {
            restore(call, revision, query, ifRevision);
            return;
        }
        RollbackTarget target = call.client().get("/revisions/rollback-target").as(RollbackTarget.class);
        if (target.undoesRollback()) {
            warnOfUndoing(call.out().errors(), target);
        }
        // If another apply lands meanwhile, the target is out of date, and If-Match has the service refuse it.
        restore(call, target.revision(), query, requireNonNullElse(ifRevision, target.current()));
    }

    /** An operator who repeats a rollback usually wants to go further back, and would not expect to undo the first. */
    private static void warnOfUndoing(Output errors, RollbackTarget target) {
        String warning =
                "Revision %d was itself a rollback, so this undoes it, and brings back the settings of revision %d.";
        Long furtherBack = target.furtherBack();
        errors.line(
                Style.NOTICE.of(warning.formatted(target.current(), target.revision())),
                furtherBack == null ? "" : " To go further back, run belfry rollback " + furtherBack + ".");
    }

    private static void restore(Call call, long revision, ObjectNode query, @Nullable Long ifRevision) {
        Applies.send(call, "POST", Client.route("/revisions/" + revision + "/restore", query), new byte[0], ifRevision);
    }
}
