package dev.belfry.health.status;

import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import dev.belfry.store.state.Simulation;
import io.swagger.v3.oas.annotations.Operation;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class StatusController {
    private final StandingFindings standing;
    private final Revisions revisions;

    private final Platform platform;
    private final Agent agent;
    private final PublishedFiles files;
    private final Simulation simulation;
    private final Verdicts verdicts;
    private final Resolvers resolvers;

    StatusController(
            StandingFindings standing,
            Revisions revisions,
            Platform platform,
            Agent agent,
            PublishedFiles files,
            Simulation simulation,
            Verdicts verdicts,
            Resolvers resolvers) {
        this.standing = standing;
        this.revisions = revisions;

        this.platform = platform;
        this.agent = agent;
        this.files = files;
        this.simulation = simulation;
        this.verdicts = verdicts;
        this.resolvers = resolvers;
    }

    @Operation(summary = "The revision in force, the node and its standing findings, without waiting for the agent")
    @GetMapping("/api/v1/status")
    Status status() {
        Revision current = revisions.current();
        Verdict verdict = verdicts.now();
        Node node = platform.lastRead().orElse(null);
        UcxInstallation ucx = node == null ? UcxInstallation.NONE : node.ucx();
        return new Status(
                simulation.enabled() || (node != null && node.simulated()),
                current.revision(),
                current.settingsDigest(),
                current.settings(),
                current.createdAt(),
                current.author(),
                verdicts.verifies(current),
                files.conf().toString(),
                resolvers.files(ucx).siteKeys(ucx),
                standing.drifted(),
                verdict,
                agent.status(),
                node,
                standing.all(),
                standing.reports());
    }
}
