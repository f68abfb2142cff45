package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One build of UCX that jobs use, and the files that it reads.
 *
 * @param name as the configuration names it
 * @param stamp changes when one of its programs or libraries is replaced
 * @param unusable why no trial job can be run with it, if that is so
 * @param unread why an ordinary user's job with this build does not get Belfry's settings, if that is so
 */
public record Build(
        String name,
        UcxInstallation ucx,
        String stamp,
        @Nullable String unusable,
        NodeFiles files,
        List<Finding> unread) {

    /** What a job with no settings of its own reads. */
    public UcxConfig config() {
        return files.asTheyAre(ucx);
    }
}
