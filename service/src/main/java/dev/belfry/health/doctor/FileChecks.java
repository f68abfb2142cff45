package dev.belfry.health.doctor;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.ucx.ConfFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether jobs really get the files that the site and Belfry have written. */
final class FileChecks {
    private static final Pattern NETWORK = Pattern.compile(
            "nfs\\d?|cifs|smb3|lustre|gpfs|beegfs|ceph|wekafs|panfs|afs|9p|virtiofs|fuse\\.(?:sshfs|glusterfs|ceph-fuse|daos)");

    private FileChecks() {}

    static List<Finding> of(UcxInstallation ucx, NodeFiles files, List<Path> published) {
        List<Finding> findings = new ArrayList<>();
        files.all().forEach(file -> findings.addAll(Lint.grammar(file, ucx.dialect())));
        Lint.silenced(files.asTheyAre(ucx)).ifPresent(findings::add);
        findings.addAll(strays(ucx, published));
        published.forEach(
                file -> fileSystem(file).flatMap(type -> onNetwork(file, type)).ifPresent(findings::add));
        return findings;
    }

    /** What is wrong with the values of the site's own lines. Validation judges those of the settings. */
    static List<Finding> values(Resolver settings) {
        return Lint.values(settings.config(), settings.node().devices()).stream()
                .filter(finding -> finding.where().file() != null)
                .toList();
    }

    static Optional<Finding> onNetwork(Path published, String fileSystem) {
        return Optional.of(Finding.warning(
                        Code.PUBLISH_SHARED,
                        published + " is on " + fileSystem
                                + ", so nodes can overwrite each other's settings, and jobs can get a stale copy.",
                        "Have belfry.publish.file and belfry.publish.also name paths on a local disk, or under /run."))
                .filter(finding -> NETWORK.matcher(fileSystem).matches());
    }

    /** A warning for each ucx.conf that lies where another release or build would read it, and this UCX does not. */
    private static List<Finding> strays(UcxInstallation ucx, List<Path> published) {
        if (ucx.path() == null || ucx.files().isEmpty()) {
            return List.of();
        }
        Path prefix = Path.of(ucx.path()).resolve("../..").normalize();
        return Stream.of(Path.of("/"), prefix)
                .flatMap(root -> Stream.of("etc/ucx/ucx.conf", "etc/ucx.conf").map(root::resolve))
                .distinct()
                .filter(file ->
                        Files.isRegularFile(file) && ConfFiles.indexOf(ucx, file) < 0 && !published.contains(file))
                .map(file -> Finding.warning(
                                Code.FILE_NOT_READ,
                                "UCX " + ucx.version() + " does not read this file.",
                                "Move its lines to " + ucx.files().get(0) + ".")
                        .inFile(file))
                .toList();
    }

    private static Optional<String> fileSystem(@Nullable Path path) {
        try {
            return path == null
                    ? Optional.empty()
                    : Optional.of(Files.getFileStore(path).type());
        } catch (IOException notThereYet) {
            return fileSystem(requireNonNull(path).getParent());
        }
    }
}
