package dev.belfry.store.revisions;

import dev.belfry.http.web.Page;
import io.swagger.v3.oas.annotations.Operation;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/revisions")
class RevisionController {
    private final Revisions revisions;
    private final Unrecorded unrecorded;

    RevisionController(Revisions revisions, Unrecorded unrecorded) {
        this.revisions = revisions;
        this.unrecorded = unrecorded;
    }

    @Operation(summary = "Revisions, newest first, without their proofs")
    @GetMapping
    Page<Revision> list(
            @RequestParam(required = false) @Nullable Long before, @RequestParam(defaultValue = "20") int limit) {
        return Page.of(before, limit, revisions::before, Revision::revision);
    }

    @Operation(summary = "One revision, with its proof")
    @GetMapping("/{n}")
    Revision get(@PathVariable long n) {
        return revisions.get(n);
    }

    @Operation(summary = "The revision that a rollback restores when none is named")
    @GetMapping("/rollback-target")
    RollbackTarget rollbackTarget() {
        return RollbackTarget.choose(revisions, unrecorded.lost().isPresent());
    }
}
