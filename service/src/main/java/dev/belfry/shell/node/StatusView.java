package dev.belfry.shell.node;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.health.status.Status;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.verdict.Missing;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.tables.EffectiveTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The node at one moment, for {@code status} and {@code watch}. */
final class StatusView {
    private final URI url;
    private final Reply reply;
    private final Status status;
    private final @Nullable Reply effective;

    StatusView(Client client) {
        url = client.url();
        reply = client.get("/status");
        status = reply.as(Status.class);
        // The effective settings need the agent's view of the node. Asking while the agent is down would make the
        // status wait.
        effective = status.node() != null && status.agent().up() ? client.get("/config/effective") : null;
    }

    boolean showsFault() {
        return !status.agent().up() || Finding.anyError(status.findings());
    }

    ObjectNode json() {
        ObjectNode json = ((ObjectNode) reply.json()).put("url", url.toString());
        return json.set("effective", effective == null ? null : effective.json());
    }

    void show(Output out) {
        out.table(facts());
        List<Finding> findings = new ArrayList<>(status.findings());
        if (effective != null) {
            Effective resolved = effective.as(Effective.class);
            out.gap();
            out.table(EffectiveTables.summary(resolved));
            resolved.findings().stream()
                    .filter(each -> each.severity() == Severity.WARNING)
                    .forEach(findings::add);
        }
        out.gap();
        out.findings(findings);
    }

    private Table facts() {
        Table facts = new Table()
                .row(
                        "service",
                        (status.simulated() ? Style.NOTICE : Style.PLAIN)
                                .of(url + (status.simulated() ? " (simulated)" : "")));
        if (!status.agent().up()) {
            facts.row(
                    "agent",
                    Style.BAD.of("down: " + requireNonNullElse(status.agent().error(), "not started yet")));
        }
        Node node = status.node();
        if (node != null) {
            facts.row("cpu", node.cpu().arch() + (node.cpu().ls64().supported() ? " with LS64" : ", no LS64"));
            node.devices().forEach(device -> facts.row("device", describe(device)));
            if (node.devices().isEmpty()) {
                facts.row("device", "none");
            }
            facts.row(
                    "ucx",
                    requireNonNullElse(
                            node.ucx().version(), requireNonNullElse(node.ucx().error(), "none")));
        }
        String proof = status.revision() == 0 ? "nothing is set yet" : status.verified() ? proved() : "unverified";
        facts.row("revision", status.revision() + ", " + proof)
                .row("file", status.drifted() ? Style.BAD.of(status.file() + " (drifted)") : status.file());
        describe(status.verdict(), facts);
        return facts;
    }

    /** The node may have changed since the apply, so this says "proved" only while the verdict is a pass. */
    private String proved() {
        return status.verdict().outcome() == Verdict.Outcome.PASSED ? "proved" : "probed when it was applied";
    }

    private static void describe(Verdict verdict, Table facts) {
        String more = verdict.since() == null ? "" : " since " + Units.time(verdict.since());
        if (verdict.required() > 0) {
            more += ", " + verdict.passed() + " of " + verdict.required() + " combinations passed";
        }
        if (verdict.degraded()) {
            more += ", degraded";
        }
        if (verdict.stale() && verdict.probedAt() != null) {
            more += ", stale: last probed " + Units.time(verdict.probedAt());
        }
        facts.row(
                "verdict",
                Style.Span.of(verdict.outcome()).style().of(verdict.outcome().word() + more));
        Missing.describe(verdict.missing()).forEach(line -> facts.row("missing", line));
    }

    private static String describe(Device device) {
        List<String> parts = new ArrayList<>(List.of(device.name()));
        device.ports().forEach(port -> parts.add("port " + port.number() + " " + port.state()));
        if (device.blueflameSize() != null) {
            parts.add(device.lacksBlueFlame() ? "no BlueFlame" : "BlueFlame");
        }
        if (device.error() != null) {
            parts.add(device.error());
        }
        return String.join(", ", parts);
    }
}
