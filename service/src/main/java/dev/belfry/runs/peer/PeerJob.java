package dev.belfry.runs.peer;

import dev.belfry.model.machine.Outcome;
import dev.belfry.model.verdict.UcxEndpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the trial job fared between the two nodes, each under its own files.
 *
 * @param reason why it did not pass
 * @param lanes those that UCX chose at this end
 */
public record PeerJob(Outcome outcome, @Nullable String reason, List<UcxEndpoint.Lane> lanes) {}
