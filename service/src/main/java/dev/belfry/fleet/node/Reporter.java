package dev.belfry.fleet.node;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.machine.Node;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import dev.belfry.store.state.Simulation;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes this node for its NodeTransport. The same facts give the same report, so an idle node writes nothing. */
record Reporter(
        Revisions revisions,
        Platform platform,
        Resolvers resolvers,
        Simulation simulation,
        StandingFindings standing,
        Verdicts verdicts,
        Clock clock) {
    /** The source of the standing finding that the API server is away. */
    static final String SOURCE = "fleet";

    private static final int FINDINGS_MAX = 10;

    NodeTransport.Report report(NodeTransport object, @Nullable Progress progress, @Nullable PeerOffer witnessing) {
        Revision current = revisions.current();
        Node node = platform.lastRead().or(platform::tryReadCached).orElse(null);
        NodeState state = progress == null ? NodeState.UNMANAGED : progress.stateWith(current.settings());
        List<Finding> own = progress == null ? List.of() : progress.findings();
        if (state == NodeState.OVERRIDDEN) {
            own = List.of(Finding.error(
                    Code.POLICY_OVERRIDDEN,
                    "A forced rollback replaced the policy's settings.",
                    "To apply them again, raise the policy's retry."));
        }
        Optional<Finding> cause = own.stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .findFirst();
        NodeTransport.Report facts = new NodeTransport.Report(
                0,
                state,
                "",
                "",
                current.revision(),
                current.settingsDigest(),
                // Until a restarted service has seen its agent, the capabilities that it last reported stay.
                node == null ? object.report().capabilities() : NodeCapabilities.of(node, simulation.enabled()),
                Features.ALL,
                verdict(object),
                node == null
                        ? Map.of()
                        : resolved(resolvers.of(current.settings(), node).effective()),
                progress == null ? null : progress.proof(),
                witnessing,
                withStanding(own),
                List.of());
        return facts.with(
                state,
                cause.map(Finding::code).orElse(""),
                cause.map(Finding::message).orElse(""),
                object.since(clock.instant()));
    }

    private @Nullable NodeVerdict verdict(NodeTransport object) {
        Verdict verdict = verdicts.now();
        // A restarted service has no verdict for a moment, which must not lift a taint. An earlier pass is never kept.
        if (verdict.outcome() == Verdict.Outcome.UNKNOWN && object.report().verdictFailed()) {
            return object.report().verdict();
        }
        String since = verdict.since() == null
                ? null
                : verdict.since().truncatedTo(ChronoUnit.SECONDS).toString();
        return new NodeVerdict(
                verdict.outcome().word(),
                since,
                verdict.stale(),
                verdict.degraded(),
                verdict.required(),
                verdict.passed(),
                verdict.cause());
    }

    private List<Finding> withStanding(List<Finding> own) {
        List<Finding> unreachable = standing.from(SOURCE);
        return Stream.concat(own.stream(), standing.all().stream())
                .filter(finding -> !unreachable.contains(finding))
                .distinct()
                .sorted(Comparator.comparing(Finding::severity))
                .limit(FINDINGS_MAX)
                .toList();
    }

    private static Map<String, NodeTransport.Modes> resolved(Effective effective) {
        Map<String, NodeTransport.Modes> resolved = new TreeMap<>();
        effective
                .transports()
                .forEach((transport, modes) -> resolved.put(
                        transport.word(),
                        new NodeTransport.Modes(values(modes.mmioMode()), values(modes.bfCopyMode()))));
        return resolved;
    }

    private static List<String> values(Effective.Setting setting) {
        return setting.resolved().stream()
                .map(Effective.Resolved::value)
                .distinct()
                .sorted()
                .toList();
    }
}
