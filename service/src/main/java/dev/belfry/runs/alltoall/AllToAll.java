package dev.belfry.runs.alltoall;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.fences.Conditions;
import dev.belfry.model.fences.StepFlags;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.runs.probe.DeviceResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The all-to-all at one rank count and block size. Times are means for one iteration. Also published as an event.
 *
 * @param umrWaitShare the share of the total in which the CPU only waits for the UMRs
 */
public record AllToAll(
        Outcome outcome,
        @Nullable String reason,
        boolean simulated,
        String device,
        int ranks,
        int blockBytes,
        int iterations,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        long posted,
        long bytesChecked,
        @Nullable Phases phases,
        @Nullable Long totalNs,
        @Nullable Long umrWaitNs,
        @Nullable Double umrWaitShare,
        List<Finding> findings)
        implements DeviceResult {
    /**
     * If waiting for UMRs takes more than this share of the time, an application would gain by overlapping it with
     * other work.
     */
    private static final double UMR_WAIT_LIMIT = 0.05;

    public record Phases(long umrNs, long exchangeNs, long waitOnDataNs) {}

    /** The result of an {@code all_to_all} run. The sweep ends at the first point that does not pass. */
    public record Report(Conditions conditions, StepFlags flags, List<AllToAll> points) {}

    /** Whether the exposed UMR wait passes 5% of the total. */
    @JsonProperty
    public boolean umrWaitOverLimit() {
        return outcome == Outcome.PASSED && umrWaitShare != null && umrWaitShare > UMR_WAIT_LIMIT;
    }
}
