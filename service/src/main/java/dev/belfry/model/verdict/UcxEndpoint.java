package dev.belfry.model.verdict;

import dev.belfry.model.machine.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether the trial job ran, and how its two processes reached each other.
 *
 * @param reason why it did not pass
 */
public record UcxEndpoint(Outcome outcome, @Nullable String reason, List<Lane> lanes) {
    public record Lane(String transport, String device) {
        /** UCX names an RDMA device with its port, and no other. */
        public boolean rdma() {
            return !transport.equals("tcp") && device.matches(".+:\\d+");
        }
    }

    public static UcxEndpoint skipped(String reason) {
        return new UcxEndpoint(Outcome.SKIPPED, reason, List.of());
    }
}
