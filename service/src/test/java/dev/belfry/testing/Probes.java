package dev.belfry.testing;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.verdict.Basis;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.Due;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.Expected;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.NodeReading;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.model.verdict.Published;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.UcxEndpoint;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Evidence and snapshots for tests of pure functions, as a service would come to hold them. */
public final class Probes {
    public static final Combination RC_DB = way(new Rail("mlx5_0", 1), MmioMode.DB);

    private Probes() {}

    public static Combination way(Rail rail, MmioMode mode) {
        return new Combination(
                rail, Transport.RC_MLX5, SetupPath.DEVX, mode, BfCopyMode.GENERIC, false, Addressing.DEFAULT);
    }

    /** A card with DEVX and one port. */
    public static Device card(String name, String state, int firmware) {
        return Json.MAPPER.readValue("""
                {"name": "%s", "firmware": "28.%d", "blueflameSize": 256, "threadDomain": true, "devx": true,
                 "ports": [{"number": 1, "state": "%s"}], "transports": {"gga_mlx5": {"available": false}}}
                """.formatted(name, firmware, state), Device.class);
    }

    public static Node node(Device... cards) {
        return Nodes.of(Nodes.X86, 256, true).with(List.of(cards));
    }

    public static ProbeEvidence entry(
            Combination way, Outcome outcome, Coverage coverage, long posted, Node node, long uptimeMs) {
        List<Finding> findings = outcome == Outcome.FAILED
                ? List.of(Finding.error(Code.DOORBELL_LOST, "No completion came.\noutcome=passed", "Use db.")
                        .onDevice(way.rail().device()))
                : List.of();
        String basis = node == null ? "" : Basis.ofProbe(node, way.rail()).digest();
        return new ProbeEvidence(
                way, outcome, null, coverage, posted, findings, Instant.ofEpochMilli(uptimeMs), uptimeMs, basis);
    }

    /** A trial job under the snapshot's files. One that failed blames {@code key}, or the node if that is null. */
    public static JobEvidence job(Snapshot under, Outcome outcome, String key, long uptimeMs) {
        List<Finding> findings = outcome == Outcome.FAILED
                ? List.of(Finding.error(Code.UCX_TRAFFIC_FAILED, "It hung.", "Mend it.")
                        .atKey(key))
                : List.of();
        return new JobEvidence(
                "",
                under.basis(under.builds().get(0)).digest(),
                new UcxEndpoint(outcome, null, List.of()),
                List.of(),
                findings,
                Instant.ofEpochMilli(uptimeMs),
                uptimeMs);
    }

    /** A node with one UCX, on which revision 1 is published as it should be. */
    public static Snapshot snapshot(Node node, String yaml, Map<Rail, Device> expected, Evidence evidence) {
        Settings settings = Nodes.settings(yaml);
        ConfFile conf = new ConfFile("/etc/ucx/ucx.conf", ManagedBlock.with(new byte[0], settings));
        return new Snapshot(
                new Published(1, settings, Instant.EPOCH, true, null, List.of(), Map.of(), List.of()),
                new NodeReading(node, List.of(), Map.of(), false),
                new Expected(expected, false),
                List.of(),
                ThreadMode.ANY,
                List.of(new Build("", node.ucx(), "", null, new NodeFiles(List.of(), conf, List.of()), List.of())),
                evidence);
    }

    /** The same, once every probe and the trial job have passed at that time. */
    public static Snapshot proved(Snapshot snapshot, long uptimeMs) {
        List<ProbeEvidence> passes = Due.of(snapshot, Due.Scope.EVERYTHING).probes().stream()
                .map(way -> entry(way, Outcome.PASSED, Coverage.QUICK, 2048, snapshot.node(), uptimeMs))
                .toList();
        return snapshot.with(snapshot.evidence().with(passes, List.of(job(snapshot, Outcome.PASSED, null, uptimeMs))));
    }
}
