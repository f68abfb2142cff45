package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Unrecorded;
import dev.belfry.store.revisions.Verify;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** The first step of an apply: whether this caller may change the settings, and whether they can work on this node. */
@Component
class Validator {
    private static final String TLS = "UCX_TLS";

    private final Revisions revisions;
    private final Unrecorded unrecorded;
    private final Platform platform;
    private final Resolvers resolvers;
    private final UcxBuilds builds;
    private final SimulationGuard simulationGuard;
    private final ObjectProvider<Hold> holds;

    Validator(
            Revisions revisions,
            Unrecorded unrecorded,
            Platform platform,
            Resolvers resolvers,
            UcxBuilds builds,
            SimulationGuard simulationGuard,
            ObjectProvider<Hold> holds) {
        this.revisions = revisions;
        this.unrecorded = unrecorded;
        this.platform = platform;
        this.resolvers = resolvers;
        this.builds = builds;
        this.simulationGuard = simulationGuard;
        this.holds = holds;
    }

    Candidate validate(ApplyRequest request) {
        ApplyRequest.Options options = request.options();
        Revision current = revisions.current();
        Settings settings = request.edit().apply(current.settings());
        OptionalLong lost = unrecorded.lost();
        checkAllowed(request, current, !settings.equals(current.settings()) || lost.isPresent());
        builds.refuseUnsafe(settings);

        Verify verify = needed(settings, options);
        boolean probes = verify != Verify.NONE && options.dryRun() != ApplyRequest.DryRun.PLAN;
        Node node = options.force()
                ? platform.lastRead().orElse(null)
                : probes ? platform.readNow() : platform.readCached();
        simulationGuard.check(node, current);
        Resolver resolver = node == null ? null : resolvers.of(settings, node);
        Effective effective = resolver == null ? null : resolver.effective();
        List<Finding> findings = effective == null ? List.of() : effective.findings();
        if (options.force()) {
            // A forced rollback must work even if a device that the revision names has gone, since that may be the
            // emergency.
            findings = toWarnings(findings, Code.UNKNOWN_DEVICE);
        } else if (resolver != null) {
            findings = Stream.concat(
                            builds.validate(resolver, findings).stream(),
                            resolver.railsTakenFrom(resolvers.of(current.settings(), resolver.node())).stream())
                    .toList();
        }
        if (verify == Verify.NONE) {
            findings = toWarnings(findings, Code.UCX_DEFECT);
        } else if (probes
                && !Objects.equals(
                        settings.ucx().get(TLS), current.settings().ucx().get(TLS))) {
            // The trial job runs on one node, so it cannot prove a UCX_TLS that keeps jobs from reaching the others.
            findings = findings.stream()
                    .map(finding -> keepsJobsOnOneNode(finding) ? finding.as(Severity.ERROR) : finding)
                    .toList();
        }
        Refusal.onError(findings);
        // A defect that is only a warning belongs to a UCX newer than those known to have it. A trial job must show
        // whether this one does.
        boolean suspect = verify != Verify.NONE && findings.stream().anyMatch(Candidate::isSuspectedDefect);
        return new Candidate(
                settings,
                current,
                lost.orElse(current.revision()) + 1,
                suspect ? Verify.FULL : verify,
                resolver,
                effective,
                Stream.concat(lost.stream().mapToObj(Validator::replacesLost), findings.stream())
                        .toList());
    }

    private static boolean keepsJobsOnOneNode(Finding finding) {
        return finding.is(Code.UCX_CANNOT_START) && TLS.equals(finding.where().key());
    }

    private static Finding replacesLost(long published) {
        return Finding.warning(
                Code.HISTORY_LOST,
                "These settings take the place of revision " + published + ", which the history has lost.",
                "The changes listed are from the history's newest revision, and not from that one.");
    }

    private static List<Finding> toWarnings(List<Finding> findings, Code code) {
        return findings.stream()
                .map(finding -> finding.is(code) ? finding.as(Severity.WARNING) : finding)
                .toList();
    }

    /** A UCX can know the key and be built without the instruction, so explicit st64b always gets the full proof. */
    private static Verify needed(Settings settings, ApplyRequest.Options options) {
        if (options.force()) {
            return Verify.NONE;
        }
        return settings.variables().containsValue(BfCopyMode.ST64B.word()) ? Verify.FULL : options.verify();
    }

    private void checkAllowed(ApplyRequest request, Revision current, boolean changed) {
        if (!request.expects().test(current.revision())) {
            throw Refusal.Kind.STALE.refusal(
                    Code.STALE_REVISION,
                    "The settings are now at revision " + current.revision() + ", which is not the one expected.",
                    "Read them again, and name that revision in If-Match or --if-revision.");
        }
        if (changed && request.options().dryRun() == null && !request.options().force()) {
            for (Hold hold : holds) {
                hold.objection(request.origin().author()).ifPresent(finding -> {
                    throw new Refusal(Refusal.Kind.HELD, finding);
                });
            }
        }
    }
}
