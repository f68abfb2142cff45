package dev.belfry.node.conf;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.node.ucx.ConfFiles;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.publish.Publishing;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * Whether an ordinary user's job reads the published settings. UCX says nothing of a file that it does not look for or
 * may not open, so only this can tell. It starts no process, and each finding is the warning {@code file_not_read}.
 */
@Component
public final class Reach {
    private final PublishedFiles files;
    private final Revisions revisions;
    private final Publishing.ReachesJobs reachesJobs;

    /** A simulated service that publishes in its own state directory has no jobs but its own user's. */
    private final boolean privateSimulation;

    Reach(
            PublishedFiles files,
            Revisions revisions,
            Publishing.Properties publishing,
            Simulation simulation,
            StateDirectory state) {
        this.files = files;
        this.revisions = revisions;
        this.reachesJobs = publishing.reachesJobs();
        this.privateSimulation = simulation.enabled()
                && files.places().all().stream().allMatch(place -> place.conf().startsWith(state.path()));
    }

    /** Why a job with this build would not read the settings now. With nothing published there is no obstacle. */
    public List<Finding> obstacles(UcxInstallation build) {
        return revisions.current().revision() == 0
                ? List.of()
                : obstacles(build, files.places().inUse());
    }

    /** The same, as it would be just after an apply. */
    public List<Finding> obstaclesAfterApply(UcxInstallation build) {
        return obstacles(build, files.places().all());
    }

    /** The files and directories on whose modes the obstacles depend. */
    public List<Path> paths() {
        return files.places().all().stream().flatMap(this::wayTo).distinct().toList();
    }

    private List<Finding> obstacles(UcxInstallation build, List<Place> places) {
        List<Finding> findings = new ArrayList<>();
        for (Place place : places) {
            misnamed(place).ifPresent(findings::add);
            wayTo(place)
                    .flatMap(step -> closed(step, place).stream())
                    .findFirst()
                    .ifPresent(findings::add);
        }
        boolean anyWellNamed = places.stream().anyMatch(place -> misnamed(place).isEmpty());
        if (build.version() != null && !privateSimulation && anyWellNamed) {
            notLookedFor(build, places).ifPresent(findings::add);
        }
        return findings;
    }

    private static Optional<Finding> misnamed(Place place) {
        return place.conf().endsWith(ConfFile.NAME)
                ? Optional.empty()
                : obstacle(
                        place,
                        "No job reads " + place.conf() + ", because UCX reads only files named ucx.conf.",
                        "Publish in " + place.conf().resolveSibling(ConfFile.NAME) + ", and restart the service.");
    }

    /** The file and the directories above it, both as they are named and with symbolic links followed. */
    private Stream<Path> wayTo(Place place) {
        if (privateSimulation) {
            return Stream.of(place.conf(), place.directory());
        }
        Path real;
        try {
            real = place.directory().toRealPath();
        } catch (IOException notThereYet) {
            real = place.directory();
        }
        return Stream.of(place.conf(), real)
                .flatMap(path -> Stream.iterate(path, Objects::nonNull, Path::getParent))
                .distinct();
    }

    private static Optional<Finding> closed(Path step, Place place) {
        boolean isFile = step.equals(place.conf());
        Set<PosixFilePermission> mode;
        try {
            mode = Files.getPosixFilePermissions(step);
        } catch (IOException notThereYet) {
            // Belfry creates what is missing so that everyone can read it.
            return Optional.empty();
        }
        if (mode.contains(isFile ? PosixFilePermission.OTHERS_READ : PosixFilePermission.OTHERS_EXECUTE)) {
            return Optional.empty();
        }
        return obstacle(
                place,
                "Other users' jobs cannot read %s, because the mode of %s is %s."
                        .formatted(place.conf(), isFile ? "that file" : step, PosixFilePermissions.toString(mode)),
                isFile
                        ? "Run chmod o+r " + step + ", and find what changed its mode."
                        : "Run chmod o+x " + step + ", or set belfry.publish.file to a file that everyone can read.");
    }

    private Optional<Finding> notLookedFor(UcxInstallation build, List<Place> places) {
        if (reachesJobs == Publishing.ReachesJobs.BY_ENVIRONMENT
                || places.stream().anyMatch(place -> ConfFiles.indexOf(build, place.conf()) >= 0)) {
            return Optional.empty();
        }
        Place first = places.get(0);
        String ucx = "UCX " + build.version() + (build.path() == null ? "" : " (" + build.path() + ")");
        String byEnvironment = "Give its jobs the variables in " + first.env()
                + ", as the snippets in /usr/share/belfry/jobs do, and set belfry.publish.reaches-jobs=by-environment.";
        Place waiting = files.places().waiting().stream()
                .filter(place -> ConfFiles.indexOf(build, place.conf()) >= 0)
                .findFirst()
                .orElse(null);
        if (waiting != null) {
            return obstacle(
                    waiting,
                    "Jobs with " + ucx + " get none of the settings until an apply puts them in " + waiting.conf()
                            + ".",
                    "Run belfry rollback " + revisions.current().revision()
                            + ", which proves the current revision again and publishes it there.");
        }
        return obstacle(
                first,
                "Jobs with " + ucx + " get none of the settings, because it never looks for " + first.conf() + ".",
                build.files().isEmpty()
                        ? byEnvironment
                        : byEnvironment + " Or add " + build.files().get(0)
                                + " to belfry.publish.also, if that is on this node's own disk.");
    }

    private static Optional<Finding> obstacle(Place place, String message, String fix) {
        return Optional.of(Finding.warning(Code.FILE_NOT_READ, message, fix).inFile(place.conf()));
    }
}
