package dev.belfry.health.metrics;

import dev.belfry.common.files.FileStamp;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** The modes that jobs get on this node, from the published file and the site's own. */
@Component
class ModeMetrics extends Metrics {
    private final Revisions revisions;
    private final Platform platform;
    private final Resolvers resolvers;
    private final PublishedFiles published;
    private final StandingFindings standing;

    private final List<Tags> configured = new ArrayList<>();
    private final List<Tags> resolved = new ArrayList<>();
    /** Resolving reads the node's ucx.conf files, so it is done again only when one of these changes. */
    private List<Object> inputs = List.of();

    ModeMetrics(
            Revisions revisions,
            Platform platform,
            Resolvers resolvers,
            PublishedFiles published,
            StandingFindings standing) {
        this.revisions = revisions;
        this.platform = platform;
        this.resolvers = resolvers;
        this.published = published;
        this.standing = standing;
        gauge("belfry.configured.mode.info", "The modes set for a transport", rows -> add(rows, configured));
        gauge(
                "belfry.resolved.mode.info",
                "Each pair of modes that jobs can get on a device",
                rows -> add(rows, resolved));
    }

    private void add(Rows rows, List<Tags> modes) {
        platform.lastRead().ifPresent(this::resolveIfChanged);
        modes.forEach(tags -> rows.add(tags, 1));
    }

    private void resolveIfChanged(Node node) {
        Revision revision = revisions.current();
        boolean drifted = standing.drifted();
        List<Object> now = new ArrayList<>(List.of(revision.revision(), drifted, node, FileStamp.of(published.conf())));
        now.addAll(FileStamp.ofEach(node.ucx().files()));
        if (!now.equals(inputs)) {
            Resolver intended = resolvers.of(revision.settings(), node);
            resolve(drifted ? asTheFilesAre(node, intended.threads()) : intended);
            inputs = now;
        }
    }

    /** Once the managed block is edited, removed or shadowed, the revision no longer says what jobs get. */
    private Resolver asTheFilesAre(Node node, ThreadMode threads) {
        return Resolver.ofJob(resolvers.files(node.ucx()).asTheyAre(node.ucx()), node, threads);
    }

    private void resolve(Resolver resolver) {
        configured.clear();
        resolved.clear();
        resolver.effective().transports().forEach((transport, modes) -> {
            Tags tags = Tags.of("transport", transport.word());
            configured.add(tags.and(
                    "mmio_mode",
                    modes.mmioMode().value(),
                    "bf_copy_mode",
                    modes.bfCopyMode().value()));
            String copy = resolver.copyMode(transport).word();
            for (Device device : resolver.node().devices()) {
                for (Effective.Resolved mmio : modes.mmioMode().resolved()) {
                    if (device.name().equals(mmio.device()) && !device.lacks(transport)) {
                        resolved.add(
                                tags.and("device", device.name(), "mmio_mode", mmio.value(), "bf_copy_mode", copy));
                    }
                }
            }
        });
    }
}
