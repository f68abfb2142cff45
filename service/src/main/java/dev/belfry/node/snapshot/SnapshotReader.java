package dev.belfry.node.snapshot;

import dev.belfry.common.text.Json;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.Expected;
import dev.belfry.model.verdict.NodeReading;
import dev.belfry.model.verdict.Published;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.node.conf.Reach;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.conf.Site;
import dev.belfry.node.links.LinkWatch;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.UcxBuild;
import dev.belfry.store.publish.Draft;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Unrecorded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Gathers a snapshot from what can be had at once: small files, sysfs, and what the agent and UCX said last. */
@Component
class SnapshotReader {
    private static final int PERMISSION_BITS = 07777;

    private final Revisions revisions;
    private final Unrecorded unrecorded;
    private final PublishedFiles files;
    private final Platform platform;
    private final InstalledUcx installed;
    private final Resolvers resolvers;
    private final Reach reach;
    private final ExpectedRails rails;
    private final LinkWatch links;
    private final Site site;

    /** The revision from whose proof {@link #appliedOn} was parsed. {@link Snapshots} reads one snapshot at a time. */
    private @Nullable Revision parsed;

    private @Nullable Node appliedOn;

    SnapshotReader(
            Revisions revisions,
            Unrecorded unrecorded,
            PublishedFiles files,
            Platform platform,
            InstalledUcx installed,
            Resolvers resolvers,
            Reach reach,
            ExpectedRails rails,
            LinkWatch links,
            Site site) {
        this.revisions = revisions;
        this.unrecorded = unrecorded;
        this.files = files;
        this.platform = platform;
        this.installed = installed;
        this.resolvers = resolvers;
        this.reach = reach;
        this.rails = rails;
        this.links = links;
        this.site = site;
    }

    Snapshot read(Evidence evidence) {
        NodeReading reading = platform.reading().orElse(null);
        Node node = reading == null ? null : reading.node();
        List<Build> builds =
                installed.builds().stream().map(build -> read(build, node)).toList();
        Published published = published();
        ThreadMode threads = site.threadMode();
        Expected expected = node == null
                ? new Expected(Map.of(), false)
                : rails.expected(
                        node,
                        evidence,
                        rail -> builds.stream()
                                .anyMatch(build -> new Resolver(
                                                published.settings(), build.files(), node.with(build.ucx()), threads)
                                        .uses(rail)));
        return new Snapshot(published, reading, expected, links.latest(), threads, builds, evidence);
    }

    Snapshot afterPublishing(Snapshot now, Settings settings, Draft draft) {
        List<Build> builds = now.builds().stream()
                .map(build -> {
                    Place place = resolvers.place(build.ucx());
                    NodeFiles next =
                            build.files().with(new ConfFile(place.conf().toString(), draft.conf(place)));
                    return new Build(
                            build.name(),
                            build.ucx(),
                            build.stamp(),
                            build.unusable(),
                            next,
                            reach.obstaclesAfterApply(build.ucx()));
                })
                .toList();
        Published next = new Published(
                now.published().revision() + 1, settings, null, false, null, List.of(), Map.of(), List.of());
        return new Snapshot(next, now.reading(), now.expected(), now.links(), now.threads(), builds, now.evidence());
    }

    private Build read(UcxBuild build, @Nullable Node node) {
        UcxBuild.Known known = build.known();
        UcxInstallation ucx = known.installation();
        String unusable = node == null
                ? "the agent has not answered"
                : build.whyNoJob(ucx, node).orElse(null);
        return new Build(build.name(), ucx, known.stamp(), unusable, resolvers.files(ucx), reach.obstacles(ucx));
    }

    private Published published() {
        Revision current = revisions.current();
        if (!current.equals(parsed)) {
            appliedOn = Optional.ofNullable(current.proof())
                    .map(proof -> proof.path("node"))
                    .filter(JsonNode::isObject)
                    .map(node -> Json.MAPPER.treeToValue(node, Node.class))
                    .orElse(null);
            parsed = current;
        }
        return new Published(
                current.revision(),
                current.settings(),
                current.createdAt(),
                current.verified(),
                appliedOn,
                files.compare(current.settings(), current.revision()),
                modes(),
                unrecorded.findings());
    }

    private Map<Path, Integer> modes() {
        Map<Path, Integer> modes = new TreeMap<>();
        for (Path path : Stream.concat(reach.paths().stream(), files.paths().stream())
                .distinct()
                .toList()) {
            try {
                modes.put(path, (int) Files.getAttribute(path, "unix:mode") & PERMISSION_BITS);
            } catch (IOException missing) {
                // Drift reports a file that should be there.
            }
        }
        return modes;
    }
}
