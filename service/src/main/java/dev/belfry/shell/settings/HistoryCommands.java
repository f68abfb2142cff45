package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.apply.Config;
import dev.belfry.apply.Proof;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.settings.Change;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.tables.ProbeTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import dev.belfry.store.revisions.Revision;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

/** Reading earlier revisions, and going back to one. */
public final class HistoryCommands {
    private static final Param<Long> REVISION =
            Param.number("N", 0, Long.MAX_VALUE, "show this revision and its proof");

    public static final Command HISTORY = Group.SETTINGS
            .command("history", REVISION, Params.LIMIT, Params.BEFORE)
            .description("List the revisions, or show one with its proof")
            .help(Group.examples("history", "history 2"))
            .execute(Call.to(HistoryCommands::history));

    private static void history(Call call) {
        if (call.has(REVISION)) {
            show(
                    call.out(),
                    call.client().get("/revisions/" + call.require(REVISION)).echo(call.out(), Revision.class));
        } else {
            call.listPage("/revisions", Revision.class, HistoryCommands::table);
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

    private static final Param<Long> FROM =
            Param.number("FROM", 0, Long.MAX_VALUE, "a revision").required();
    private static final Param<Long> TO = Param.number("TO", 0, Long.MAX_VALUE, "another; by default the current");

    public static final Command HISTORY_DIFF = Group.SETTINGS
            .command("history diff", FROM, TO)
            .description("Show what differs between two revisions")
            .help("history diff 1 3")
            .execute(Call.to(HistoryCommands::historyDiff));

    record Difference(long from, long to, List<Change> changes) {}

    private static void historyDiff(Call call) {
        Client client = call.client();
        long last = call.get(TO)
                .orElseGet(() -> client.get("/config").as(Config.class).revision());
        Revision from = client.get("/revisions/" + call.require(FROM)).as(Revision.class);
        Revision to = client.get("/revisions/" + last).as(Revision.class);
        List<Change> changes = from.settings().changesTo(to.settings());
        call.out().json(new Difference(from.revision(), to.revision(), changes));
        call.out().diff(changes);
        if (changes.isEmpty()) {
            call.out().line("Revisions " + from.revision() + " and " + to.revision() + " have the same settings.");
        }
    }

    private static final Param<Long> TARGET =
            Param.number("N", 0, Long.MAX_VALUE, "the revision; by default the one before the current");
    private static final Param<Boolean> FORCE =
            Param.flag("--force", "in an emergency, skip the probe and any fleet policy");

    public static final Command ROLLBACK = Group.SETTINGS
            .command("rollback", Applies.params(TARGET, FORCE))
            .description("Apply an earlier revision's settings again")
            .help(Group.examples("rollback", "rollback 3 --force --comment 'the NIC is down'"))
            .execute(Call.to(HistoryCommands::rollback));

    private static void rollback(Call call) {
        if (call.has(TARGET)) {
            restore(call, call.require(TARGET), call.get(Applies.IF_REVISION));
            return;
        }
        Reply status = call.client().get("/status");
        long current = status.json().path("revision").asLong();
        boolean lost =
                status.list("findings", Finding.class).stream().anyMatch(finding -> finding.is(Code.HISTORY_LOST));
        if (current == 0) {
            throw Failure.of(
                    Code.NOT_FOUND,
                    lost ? "The history has been lost." : "Nothing has been applied yet.",
                    lost ? "belfry rollback 0 sets nothing." : "There is no revision to go back to.");
        }
        // Where the published revision is lost, the one before it that can be had is the history's newest.
        long target = lost ? current : before(call, current);
        if (!lost) {
            warnIfUndoing(call, call.client().get("/revisions/" + current).as(Revision.class), target);
        }
        // "The one before" means nothing if another apply lands meanwhile.
        restore(call, target, call.get(Applies.IF_REVISION).or(() -> Optional.of(current)));
    }

    /** The revision before a rollback is the one that was rolled back, which whoever repeats the command seldom wants. */
    private static void warnIfUndoing(Call call, Revision current, long target) {
        Long restored = current.restoredFrom();
        if (restored != null) {
            call.out()
                    .errors()
                    .line(
                            Style.NOTICE.of(
                                    "Revision %d was itself a rollback, so this undoes it, and brings back the settings of revision %d."
                                            .formatted(current.revision(), target)),
                            restored == 0
                                    ? ""
                                    : " To go further back, run belfry rollback " + before(call, restored) + ".");
        }
    }

    /** The numbers have a gap where revisions were lost. */
    private static long before(Call call, long revision) {
        return call.client().get("/revisions?limit=1&before=" + revision).list("items", Revision.class).stream()
                .mapToLong(Revision::revision)
                .findFirst()
                .orElse(0);
    }

    private static void restore(Call call, long revision, Optional<Long> ifRevision) {
        ObjectNode query = Applies.query(call).setAll(call.fields(List.of(FORCE)));
        Applies.send(call, "POST", Client.route("/revisions/" + revision + "/restore", query), new byte[0], ifRevision);
    }
}
