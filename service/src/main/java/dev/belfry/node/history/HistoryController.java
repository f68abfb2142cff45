package dev.belfry.node.history;

import dev.belfry.http.web.Page;
import io.swagger.v3.oas.annotations.Operation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class HistoryController {
    private final Timeline timeline;

    HistoryController(Timeline timeline) {
        this.timeline = timeline;
    }

    @Operation(summary = "The revisions, and among them what Belfry saw change on the node, newest first")
    @GetMapping(path = "/api/v1/history", produces = MediaType.APPLICATION_JSON_VALUE)
    Page<HistoryEntry> list(
            @RequestParam(required = false) @Nullable Long before, @RequestParam(defaultValue = "20") int limit) {
        return Page.of(before, limit, timeline::before, HistoryEntry::id);
    }
}
