package dev.belfry.health.drift;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.ShadowingLines;
import dev.belfry.model.ucxconf.PublishedFile;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How the published files differ from the settings. Lines that others add outside the block are theirs, and count only
 * if they defeat it.
 *
 * @param repairable whether writing the files again would change anything
 */
record FileDrift(List<Finding> findings, boolean repairable) {
    /** {@code read} is what UCX makes of the files as they are. */
    static FileDrift find(Revision current, PublishedFiles files, UcxConfig read) {

        String fix = "Write it again with belfry rollback " + current.revision() + ", and find what else changes it.";
        List<PublishedFile> published = files.compare(current.settings(), current.revision());
        List<Finding> findings = new ArrayList<>();
        for (PublishedFile file : published) {
            boolean conf = file.kind() == PublishedFile.Kind.CONF;
            switch (file.state()) {
                case REMOVED ->
                    findings.add(in(
                            file.path(),
                            Code.DRIFT_REMOVED,
                            conf ? "Belfry's block has been removed from " : "Something has removed ",
                            fix));
                case EDITED ->
                    findings.add(in(
                            file.path(),
                            Code.DRIFT_EDITED,
                            conf ? "Belfry's block has been edited in " : "Something has edited ",
                            fix));
                case UNREADABLE ->
                    findings.add(Finding.error(
                                    Code.PUBLISH_UNWRITABLE,
                                    String.valueOf(file.unreadable()),
                                    "Put a plain file in its place.")
                            .inFile(file.path()));
                case IN_STEP -> {}
            }
        }
        if (findings.isEmpty()) {
            findings.addAll(ShadowingLines.find(current.settings(), read));
        }
        published.forEach(file -> closed(file.path()).ifPresent(findings::add));
        return new FileDrift(findings, !findings.isEmpty() && published.stream().anyMatch(PublishedFile::repairable));
    }

    /** UCX says nothing of a file that it may not open. A site that opens it to one group may mean to. */
    private static Optional<Finding> closed(Path file) {
        try {
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
            return mode.contains(PosixFilePermission.OTHERS_READ) || mode.contains(PosixFilePermission.GROUP_READ)
                    ? Optional.empty()
                    : Optional.of(in(
                            file,
                            Code.FILE_NOT_READ,
                            "Other users' jobs get none of the settings, because only its owner may read ",
                            "Run chmod 644 on it, and find what changed its mode."));
        } catch (IOException removed) {
            return Optional.empty();
        }
    }

    private static Finding in(Path file, Code code, String happened, String fix) {
        return Finding.error(code, happened + file + ".", fix).inFile(file);
    }
}
