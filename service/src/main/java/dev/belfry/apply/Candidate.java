package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Change;
import dev.belfry.model.settings.Settings;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Verify;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settings that have passed validation, and the revision that they would replace.
 *
 * @param revision the number that they would get, which is past any that the history has lost
 * @param verify the proof that they need
 * @param resolver null, like {@code effective}, only for a forced restore on a node whose agent has never answered
 */
record Candidate(
        Settings settings,
        Revision current,
        long revision,
        Verify verify,
        @Nullable Resolver resolver,
        @Nullable Effective effective,
        List<Finding> findings) {
    /**
     * Whether applying these settings makes a new revision. If the history has lost the published revision, even the
     * history's own latest settings do.
     */
    boolean changed() {
        return !settings.equals(current.settings()) || revision > current.revision() + 1;
    }

    List<Change> changes() {
        return current.settings().changesTo(settings);
    }

    @Nullable
    Node node() {
        return resolver == null ? null : resolver.node();
    }

    /**
     * Whether the settings meet a defect of older UCX releases, and only a trial job can tell if the node's newer UCX
     * still has it.
     */
    boolean suspectsDefect() {
        return findings.stream().anyMatch(Candidate::isSuspectedDefect);
    }

    static boolean isSuspectedDefect(Finding finding) {
        return finding.is(Code.UCX_DEFECT);
    }
}
