package dev.belfry.apply;

import dev.belfry.effective.Effective;
import dev.belfry.findings.Finding;
import dev.belfry.probe.Probe;
import dev.belfry.revisions.Verify;
import dev.belfry.settings.Change;
import dev.belfry.settings.Settings;
import dev.belfry.settings.Transport;
import dev.belfry.ucx.ReadBack;
import dev.belfry.ucx.UcxTraffic;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an apply did, or on a dry run would do.
 *
 * @param revision the revision now in force
 * @param verify the proof that was sought, which explicit {@code st64b} raises to {@code full}
 * @param effective null only for a forced restore on a node whose agent has never answered
 * @param ucxTraffic the real UCX traffic of a full proof
 * @param file the published ucx.conf
 */
public record ApplyResult(
        long revision,
        boolean changed,
        ApplyRequest.@Nullable DryRun dryRun,
        boolean simulated,
        Settings settings,
        String settingsDigest,
        List<Change> changes,
        Verify verify,
        boolean verified,
        @Nullable Effective effective,
        List<Finding> findings,
        List<Probe> probes,
        Map<Transport, ReadBack.Reading> readBack,
        List<UcxTraffic.Result> ucxTraffic,
        String file) {}
