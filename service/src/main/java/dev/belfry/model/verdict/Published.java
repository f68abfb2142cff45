package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.PublishedFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The revision in force, and the files that should hold it.
 *
 * @param appliedAt null at revision 0
 * @param verified whether a probe passed when it was applied
 * @param appliedOn the node as it was then, if that is known
 * @param modes the permission bits of the files, and of the directories on the way to them
 * @param unrecorded why the files hold settings that are in no revision of the history, if they do
 */
public record Published(
        long revision,
        Settings settings,
        @Nullable Instant appliedAt,
        boolean verified,
        @Nullable Node appliedOn,
        List<PublishedFile> files,
        Map<Path, Integer> modes,
        List<Finding> unrecorded) {}
