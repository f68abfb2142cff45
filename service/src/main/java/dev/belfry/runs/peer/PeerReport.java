package dev.belfry.runs.peer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a {@code peer} run: this node's side of each pair, and of the job. Only the first round has a job. */
public record PeerReport(
        String node,
        String peer,
        List<PeerPair> pairs,
        @Nullable PeerJob job) {}
