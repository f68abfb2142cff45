package dev.belfry.apply;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.settings.Change;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.model.verdict.UcxTrafficResult;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.runs.probe.Probe;
import dev.belfry.store.revisions.Verify;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an apply did, or on a dry run would do.
 *
 * @param revision the revision now in force
 * @param changed whether it makes a new revision, as any settings do where the history has lost the published one
 * @param verify the proof that was sought, which explicit {@code st64b} raises to {@code full}
 * @param effective null only for a forced restore on a node whose agent has never answered
 * @param keyReadBack for each name in the {@code ucx} map
 * @param ucxTraffic the trial job's traffic, with the installed UCX
 * @param extent what the proof has and has not covered; null where none was asked for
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
        Map<String, ReadBack.Reading> keyReadBack,
        List<UcxTrafficResult> ucxTraffic,
        @Nullable UcxEndpoint ucxEndpoint,
        List<OtherBuild> otherBuilds,
        Proof.@Nullable Extent extent,
        String file) {}
