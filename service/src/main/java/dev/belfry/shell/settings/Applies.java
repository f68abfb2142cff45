package dev.belfry.shell.settings;

import dev.belfry.apply.ApplyResult;
import dev.belfry.apply.Proof;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.verdict.Missing;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.tables.EffectiveTables;
import dev.belfry.shell.tables.ProbeTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Sends an apply of any kind, and renders what it did or would do. */
final class Applies {
    private Applies() {}

    static void patch(Call call, ObjectNode patch, ApplyOptions options) {
        send(call, "PATCH", Client.route("/config", options.query()), patch, options.ifRevision());
    }

    /** Sends a file as it is, so that the service's findings name its lines. */
    static void put(Call call, Path file, ApplyOptions options) {
        byte[] settings = call.read(file);
        try {
            send(call, "PUT", Client.route("/config", options.query()), settings, options.ifRevision());
        } catch (Failure failure) {
            throw failure.inFile(file);
        }
    }

    static void send(Call call, String method, String route, Object body, @Nullable Long ifRevision) {
        ApplyResult result = request(call, method, route, body, ifRevision).echo(call.out(), ApplyResult.class);
        show(call.out(), result);
        call.failOn(result.findings());
    }

    static Reply request(Call call, String method, String route, Object body, @Nullable Long ifRevision) {
        Map<String, String> headers = ifRevision == null ? Map.of() : Map.of("If-Match", "\"" + ifRevision + "\"");
        Client client = call.client();
        call.out().errors().overwrite("Checking...");
        try {
            return client.send(method, route, body, headers);
        } finally {
            call.out().errors().overwrite("");
        }
    }

    static void show(Output out, ApplyResult result) {
        out.diff(result.changes());
        out.table(ProbeTables.proof(result.probes(), result.readBack()));
        if (result.probes().isEmpty() && result.dryRun() != null && result.effective() != null) {
            out.gap();
            out.table(EffectiveTables.summary(result.effective()));
            out.gap();
        }
        out.table(BuildTables.withReadBack(
                ProbeTables.ucx(result.ucxEndpoint(), result.ucxTraffic()), result.keyReadBack()));
        out.table(BuildTables.others(result.otherBuilds()));
        // The note that rc_gda ignores the modes is shown only in a dry run, since every apply would repeat it.
        out.findings(result.findings().stream()
                .filter(finding -> result.dryRun() != null
                        || finding.severity() != Severity.INFO
                        || !finding.is(Code.IGNORED_BY_TRANSPORT))
                .toList());
        out.line(summary(result), Output.simulated(result.simulated()), ".", leftOut(result));
    }

    /** Says what the proof did not cover, so that the summary claims no more than was proved. */
    private static String leftOut(ApplyResult result) {
        Proof.Extent extent = result.extent();
        if (extent == null || extent.missing().isEmpty()) {
            return "";
        }
        int combinations = extent.required() - extent.passed();
        String count = combinations == 0 ? "" : " " + combinations + " of " + extent.required() + " combinations:";
        return " Not proved:" + count + " " + String.join("; ", Missing.describe(extent.missing())) + ".";
    }

    private static String summary(ApplyResult result) {
        Proof.Extent extent = result.extent();
        String proved = extent == null || extent.missing().isEmpty() ? "proved" : "proved in part";
        if (!result.changed()) {
            return "No change: revision " + result.revision() + " already has these settings"
                    + (result.verified() ? ", and they are " + proved : "");
        } else if (result.dryRun() != null) {
            return Units.count(result.changes().size(), "change") + " to revision " + result.revision()
                    + (result.verified() ? ", " + proved + " and" : ",") + " not applied";
        }
        return "Revision " + result.revision() + " is published"
                + (result.verified() ? " and " + proved : ", unverified");
    }
}
