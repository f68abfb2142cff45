package dev.belfry.explain;

import dev.belfry.effective.Effective;
import dev.belfry.findings.Finding;
import dev.belfry.settings.Transport;
import java.util.List;
import java.util.Map;

/**
 * As {@link Effective}, for one job.
 *
 * @param ucxVersion the release whose behaviour this describes
 * @param files the ucx.conf files that were read, in order
 * @param simulated whether the devices are the software NIC's
 */
public record Explanation(
        Map<Transport, Effective.Modes> transports,
        List<Finding> findings,
        String ucxVersion,
        List<String> files,
        boolean simulated) {}
