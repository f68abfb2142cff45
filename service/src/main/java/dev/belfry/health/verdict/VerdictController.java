package dev.belfry.health.verdict;

import dev.belfry.http.web.Page;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.verdict.VerdictChange;
import dev.belfry.node.links.LinkWatch;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.snapshot.ExpectedRails;
import dev.belfry.node.snapshot.Snapshots;
import io.swagger.v3.oas.annotations.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(path = "/api/v1", produces = MediaType.APPLICATION_JSON_VALUE)
class VerdictController {
    private final Snapshots snapshots;
    private final VerdictHistory history;
    private final ExpectedRails rails;
    private final LinkWatch links;
    private final Platform platform;

    VerdictController(
            Snapshots snapshots, VerdictHistory history, ExpectedRails rails, LinkWatch links, Platform platform) {
        this.snapshots = snapshots;
        this.history = history;
        this.rails = rails;
        this.links = links;
        this.platform = platform;
    }

    @Operation(summary = "Each change of the verdict's outcome, newest first")
    @GetMapping("/verdicts")
    Page<VerdictChange> list(
            @RequestParam(required = false) @Nullable Long before, @RequestParam(defaultValue = "20") int limit) {
        return Page.of(before, limit, history::before, VerdictChange::id);
    }

    @Operation(
            summary =
                    "Take the rails that are active now as all that this node should have, and their links as their best")
    @PostMapping("/devices/accept")
    AcceptedRails accept() {
        Node node = platform.readNow();
        List<Rail> expected = rails.accept(node);
        links.accept();
        snapshots.look();
        return new AcceptedRails(expected, node.simulated());
    }
}
