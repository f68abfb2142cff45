package dev.belfry.model.verdict;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.machine.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that Belfry knows about the node at one moment. {@link Drift}, {@link Assessment} and {@link Due} are functions
 * of it and of nothing else.
 *
 * @param reading null until the agent has answered
 * @param links of each physical port that can be a rail
 * @param builds the installed UCX, then those in {@code belfry.ucx.also}
 */
public record Snapshot(
        Published published,
        @Nullable NodeReading reading,
        Expected expected,
        List<RailLinks> links,
        ThreadMode threads,
        List<Build> builds,
        Evidence evidence) {

    /** The node as the agent last described it. The snapshot must have a {@link #reading}. */
    public Node node() {
        return requireNonNull(reading).node();
    }

    public Build build(String name) {
        return builds.stream()
                .filter(build -> build.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** What the revision's settings do for jobs with that build. */
    public Resolver resolver(Build build) {
        return new Resolver(published.settings(), build.files(), node().with(build.ucx()), threads)
                .besideBuildsReading(name -> builds.stream()
                        .anyMatch(each -> each.ucx().dialect().keys().find(name).isPresent()));
    }

    public Basis basis(Build build) {
        return Basis.ofJob(node(), build, threads);
    }

    /** The build's trial job, if one has run under the node and the files as they are. */
    public Optional<JobEvidence> job(Build build) {
        return Optional.ofNullable(evidence.jobs().get(build.name()))
                .filter(job -> job.basis().equals(basis(build).digest()));
    }

    /** The findings of every build, with each cause once. Those of the site's other builds name their build. */
    public List<Finding> ofEveryBuild(Function<Build, List<Finding>> findings) {
        List<Finding> all = findings.apply(builds.get(0));
        for (Build other : builds.subList(1, builds.size())) {
            all = BuildFindings.join(all, other.ucx(), findings.apply(other));
        }
        return all;
    }

    public Snapshot with(Evidence other) {
        return new Snapshot(published, reading, expected, links, threads, builds, other);
    }
}
