package dev.belfry.model.effective;

import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;

/**
 * One way in which a job can come to post: all that a probe has to match to be evidence for that job.
 *
 * @param relaxedOrdering whether its memory is registered with PCIe relaxed ordering
 */
public record Combination(
        Rail rail,
        Transport transport,
        SetupPath path,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        boolean relaxedOrdering,
        Addressing addressing) {}
