package dev.belfry.testing;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.probe.Coverage;
import dev.belfry.runs.probe.Evidence;
import dev.belfry.runs.probe.Probe;
import dev.belfry.runs.probe.ProbeRequest;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Evidence for tests of pure functions, as a probe would leave it. */
public final class Probes {
    public static final Combination RC_DB = new Combination(
            new Rail("mlx5_0", 1),
            Transport.RC_MLX5,
            SetupPath.DEVX,
            MmioMode.DB,
            BfCopyMode.GENERIC,
            false,
            Addressing.DEFAULT);

    private Probes() {}

    public static Evidence.Entry entry(
            Combination way, Outcome outcome, Coverage coverage, long posted, Node node, Instant at) {
        List<Finding> findings = outcome == Outcome.FAILED
                ? List.of(Finding.error(Code.DOORBELL_LOST, "No completion came.\noutcome=passed", "Use db."))
                : List.of();
        ObjectNode answer = Json.MAPPER.valueToTree(ProbeRequest.of(way, coverage, null));
        answer.put("outcome", outcome.word()).put("posted", posted).set("findings", Json.MAPPER.valueToTree(findings));
        return Evidence.Entry.of(way, Json.MAPPER.treeToValue(answer, Probe.class), node, at);
    }
}
