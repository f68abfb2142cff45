package dev.belfry.node.history;

import dev.belfry.store.revisions.Revision;
import org.jspecify.annotations.Nullable;

/** One step of the node's history: a revision without its proof, or else an observation. */
public record HistoryEntry(
        long id, @Nullable Revision revision, @Nullable Observation observation) {}
