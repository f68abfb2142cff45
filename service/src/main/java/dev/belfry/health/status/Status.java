package dev.belfry.health.status;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.store.standing.StandingFindings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The node at a glance.
 *
 * @param appliedAt null at revision 0
 * @param file the published ucx.conf
 * @param siteKeys what the site's own lines set, in the files that every job reads
 * @param node as last seen; null if its agent has never answered
 * @param findings all the standing findings, errors first
 * @param standing the same findings, by what found them and since when
 */
public record Status(
        boolean simulated,
        long revision,
        String settingsDigest,
        Settings settings,
        @Nullable Instant appliedAt,
        @Nullable String author,
        boolean verified,
        String file,
        Map<String, String> siteKeys,
        boolean drifted,
        Verdict verdict,
        AgentStatus agent,
        @Nullable Node node,
        List<Finding> findings,
        List<StandingFindings.Report> standing) {}
