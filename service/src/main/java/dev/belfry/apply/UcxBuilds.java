package dev.belfry.apply;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.checks.UnknownNames;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.node.ucx.BuildFindings;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.node.ucx.Resolvers;
import dev.belfry.node.ucx.UcxEndpoint;
import dev.belfry.node.ucx.UcxEndpoints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Puts a candidate to the installed UCX, and to each of the site's other builds. */
@Component
class UcxBuilds {
    /** The first two are the installed UCX's. The findings are those of every build. */
    record Answers(UcxEndpoint endpoint, ReadBack readBack, List<OtherBuild> others, List<Finding> findings) {}

    private final InstalledUcx installed;
    private final UcxEndpoints endpoints;
    private final Resolvers resolvers;

    UcxBuilds(InstalledUcx installed, UcxEndpoints endpoints, Resolvers resolvers) {
        this.installed = installed;
        this.endpoints = endpoints;
        this.resolvers = resolvers;
    }

    /** Comes before anything is staged, or such a key would be a way into the service by its own ucx_info. */
    void refuseUnsafe(Settings settings) {
        Refusal.onError(settings.ucx().keySet().stream()
                .filter(name -> UcxEntries.isUnsafe(name) && !installed.allowsUnsafe(name))
                .map(name -> UnknownNames.misspelling(name)
                        .orElseGet(() -> Finding.error(
                                        Code.UNSAFE_KEY,
                                        name + " would make every job load code, run a command or write to a path.",
                                        "Remove it, or have the node's administrator name it in belfry.ucx.allow-unsafe.")
                                .atKey(name)))
                .toList());
    }

    /** The resolver's own {@code findings}, and those that its settings earn only with another build. */
    List<Finding> validate(Resolver resolver, List<Finding> findings) {
        List<Finding> all = findings;
        for (InstalledUcx build : installed.others()) {
            Resolver theirs = with(build, resolver);
            all = BuildFindings.join(all, theirs.node().ucx(), theirs.findings());
        }
        return all.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    /** Has each build read {@code draft} back and, if {@code connect}, make an endpoint under it. */
    Answers ask(Resolver resolver, byte[] draft, boolean connect) {
        Answers first = ask(installed, resolver, draft, connect);
        List<OtherBuild> others = new ArrayList<>();
        List<Finding> findings = first.findings();
        for (InstalledUcx build : installed.others()) {
            Resolver theirs = with(build, resolver);
            UcxInstallation ucx = theirs.node().ucx();
            Answers answers = ask(build, theirs, draft, connect);
            others.add(new OtherBuild(
                    requireNonNull(ucx.path()),
                    ucx.version(),
                    answers.readBack().transports(),
                    answers.readBack().keys(),
                    answers.endpoint()));
            // Validation has reported a build that cannot be asked at all.
            findings = BuildFindings.join(
                    findings,
                    ucx,
                    answers.findings().stream()
                            .filter(finding -> ucx.error() == null || finding.severity() == Severity.ERROR)
                            .toList());
        }
        return new Answers(first.endpoint(), first.readBack(), others, findings);
    }

    private Answers ask(InstalledUcx build, Resolver resolver, byte[] draft, boolean connect) {
        UcxEndpoints.Answer answer = connect
                ? endpoints.ask(build, resolver.node(), resolver.settings(), draft)
                : UcxEndpoints.Answer.skipped(Verifier.NO_PROBE);
        ReadBack readBack = build.readBack(resolvers.staged(draft, resolver), resolver.settings(), answer.printed());
        // A value that UCX rejects is named with its line by the endpoint's findings, where there are any.
        boolean blamed = Finding.anyError(answer.findings());
        List<Finding> findings = Stream.concat(
                        answer.findings().stream(),
                        readBack.findings().stream().filter(finding -> !(blamed && finding.is(Code.BAD_VALUE))))
                .toList();
        return new Answers(answer.endpoint(), readBack, List.of(), findings);
    }

    private Resolver with(InstalledUcx build, Resolver resolver) {
        return resolvers.of(resolver.settings(), resolver.node().with(build.current()));
    }
}
