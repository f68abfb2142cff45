package dev.belfry.health.doctor;

import dev.belfry.apply.Applier;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.node.conf.Reach;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.DeviceSelection;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.platform.Sysfs;
import dev.belfry.runs.Run;
import dev.belfry.runs.Runs;
import dev.belfry.runs.tuning.Combining;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/**
 * Examines the node. It runs no probe, and a trial job only where none has passed, so the reader's token is enough to
 * ask for it.
 */
@Component
public final class Doctor {
    private final Platform platform;
    private final DeviceSelection selection;
    private final Revisions revisions;
    private final Resolvers resolvers;
    private final PublishedFiles published;
    private final StandingFindings standing;
    private final Runs runs;
    private final Path sysfs;
    private final Applier applier;
    private final Reach reach;

    Doctor(
            Platform platform,
            DeviceSelection selection,
            Revisions revisions,
            Resolvers resolvers,
            PublishedFiles published,
            StandingFindings standing,
            Runs runs,
            Sysfs sysfs,
            Applier applier,
            Reach reach) {
        this.platform = platform;
        this.selection = selection;
        this.revisions = revisions;
        this.resolvers = resolvers;
        this.published = published;
        this.standing = standing;
        this.runs = runs;
        this.sysfs = sysfs.root();
        this.applier = applier;
        this.reach = reach;
    }

    /** All that is wrong with the node, errors first. */
    public List<Finding> examine() {
        List<Finding> findings = new ArrayList<>(standing.all());
        try {
            findings.addAll(examine(platform.readCached()));
        } catch (Refusal neverSeen) {
            findings.addAll(neverSeen.findings());
        }
        return findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    private List<Finding> examine(Node node) {
        List<Finding> findings = new ArrayList<>(node.simulated() ? List.of() : unopened(node));
        if (!node.agent().up()) {
            findings.add(Finding.error(
                    Code.AGENT_UNAVAILABLE,
                    "The agent is away, so the devices are as it last saw them: "
                            + node.agent().error() + ".",
                    "The service's log has its last words."));
        }
        if (node.devices().isEmpty()) {
            return findings.isEmpty()
                    ? List.of(Finding.info(
                            Code.NO_DEVICE,
                            "This node has no mlx5 device, so there is nothing to check.",
                            "If it should have one, check that mlx5_ib is loaded, and belfry.devices."))
                    : findings;
        }
        Optional<JsonNode> measured = runs.lastPassed("write_combining").map(Run::result);
        node.devices()
                .forEach(device -> findings.addAll(
                        DeviceChecks.of(device, measured.flatMap(result -> combining(result, device)))));
        Resolver settings = resolvers.of(revisions.current().settings(), node);
        findings.addAll(settings.findings());
        findings.addAll(applier.obstacles(settings));
        findings.addAll(FileChecks.values(settings));
        findings.addAll(HostChecks.of(settings, midr()));
        List<Path> places = published.places().all().stream().map(Place::conf).toList();
        findings.addAll(FileChecks.of(node.ucx(), resolvers.files(node.ucx()), places));
        findings.addAll(reach.obstacles(node.ucx()));
        findings.addAll(reach.obstaclesAfterApply(node.ucx()));
        return findings;
    }

    private static Optional<Double> combining(JsonNode result, Device device) {
        return Json.MAPPER.treeToValue(result, Combining.Report.class).devices().stream()
                .filter(part -> part.device().equals(device.name()) && part.outcome() == Outcome.PASSED)
                .flatMap(part -> part.copies().stream())
                .map(Combining.Row::share)
                .max(Comparator.naturalOrder());
    }

    /**
     * An error for each device that sysfs lists and the agent does not see, as in a container that was not given the
     * devices.
     */
    private List<Finding> unopened(Node node) {
        try (Stream<Path> listed = Files.list(sysfs.resolve("class/infiniband"))) {
            return listed.map(device -> String.valueOf(device.getFileName()))
                    .filter(name -> name.startsWith("mlx5_") && selection.selects(name))
                    .filter(name -> node.devices().stream()
                            .noneMatch(device -> device.name().equals(name)))
                    .sorted()
                    .map(name -> DeviceChecks.cannotOpen(name, "the kernel has it, and libibverbs does not list it")
                            .onDevice(name))
                    .toList();
        } catch (IOException noRdma) {
            return List.of();
        }
    }

    private OptionalLong midr() {
        try {
            Path register = sysfs.resolve("devices/system/cpu/cpu0/regs/identification/midr_el1");
            return OptionalLong.of(Long.decode(Files.readString(register).strip()));
        } catch (IOException | NumberFormatException notArm) {
            return OptionalLong.empty();
        }
    }
}
