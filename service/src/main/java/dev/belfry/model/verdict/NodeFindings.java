package dev.belfry.model.verdict;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.MemmoveDefect;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.machine.Node;
import java.util.List;

/** What is wrong with a node that neither a probe nor a trial job reports. */
final class NodeFindings {
    private NodeFindings() {}

    /** The ports that jobs cannot use, beside the expected rails that are already reported as lost. */
    static List<Finding> deadPorts(Snapshot now, Tally doorbells, List<RailLinks> links) {
        List<Finding> unmanaged = links.stream()
                .filter(link -> !now.expected().none() && !doorbells.lost().contains(link.rail()))
                .flatMap(link -> link.fault().stream())
                .toList();
        return unmanaged.isEmpty() && doorbells.lost().isEmpty()
                ? RailUse.noneActive(now).or(() -> RailUse.tooFew(now)).stream().toList()
                : unmanaged;
    }

    /** What is wrong, and does not change the outcome. */
    static List<Finding> warnings(Snapshot now, List<RailLinks> links) {
        return Assessment.join(
                links.stream().flatMap(link -> link.degradation().stream()).toList(),
                now.ofEveryBuild(build ->
                        MemmoveDefect.find(now.resolver(build)).stream().toList()));
    }

    /** Why jobs do not read the files, where that is not already reported as drift. */
    static List<Finding> unread(Snapshot now, Drift drift) {
        return now.builds().stream()
                .flatMap(build -> build.unread().stream())
                .filter(finding -> drift.findings().stream()
                        .noneMatch(known ->
                                known.is(Code.FILE_NOT_READ) && known.where().equals(finding.where())))
                .toList();
    }

    /** The warning of each build that cannot be asked. */
    static List<Finding> unanswered(Snapshot now) {
        return now.ofEveryBuild(build -> build.ucx().error() == null
                ? List.of()
                : now.resolver(build).findings().stream()
                        .filter(finding -> finding.is(Code.UCX_UNAVAILABLE))
                        .toList());
    }

    /**
     * The errors for which an apply would now refuse the settings in force. A line that overrides them is left out,
     * since it is reported as drift.
     */
    static List<Finding> invalid(Snapshot now) {
        return now.ofEveryBuild(build -> now.resolver(build).findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR && !finding.is(Code.SHADOWED))
                .toList());
    }

    /**
     * How the node has changed since the revision was applied. This is reported only while a probe or a trial job has
     * yet to run again.
     */
    static List<Finding> changes(Snapshot now, Tally doorbells) {
        Published published = now.published();
        Node then = published.appliedOn();
        boolean untried = doorbells.missing().stream().anyMatch(each -> each.cause() == Missing.Cause.UNPROBED)
                || now.builds().stream()
                        .anyMatch(build ->
                                build.unusable() == null && now.job(build).isEmpty());
        if (then == null || !untried) {
            return List.of();
        }
        return Basis.ofNode(then).changesTo(Basis.ofNode(now.node())).stream()
                .map(change -> Finding.warning(
                        Code.NODE_CHANGED,
                        Text.printable("%s since revision %d was %s."
                                .formatted(change, published.revision(), published.verified() ? "proved" : "applied")),
                        "Apply the same settings to prove them again: belfry rollback " + published.revision() + "."))
                .toList();
    }
}
