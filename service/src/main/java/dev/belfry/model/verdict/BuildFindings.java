package dev.belfry.model.verdict;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.UcxInstallation;
import java.util.List;
import java.util.stream.Stream;

/** Joins what a build in {@code belfry.ucx.also} finds to what is known already, so that one cause is reported once. */
public final class BuildFindings {
    private BuildFindings() {}

    /** {@code known}, then each finding of {@code found} that is new, with the build's name. */
    public static List<Finding> join(List<Finding> known, UcxInstallation build, List<Finding> found) {
        Stream<Finding> more = found.stream()
                .filter(finding -> known.stream().noneMatch(other -> covers(other, finding)))
                .map(finding -> named(build, finding));
        return Stream.concat(known.stream(), more).toList();
    }

    private static boolean covers(Finding known, Finding found) {
        return known.equals(found)
                || (!found.where().equals(Where.NODE)
                        && known.where().equals(found.where())
                        && known.code().equals(found.code())
                        && known.severity().compareTo(found.severity()) <= 0);
    }

    private static Finding named(UcxInstallation build, Finding finding) {
        String path = Text.printable(String.valueOf(build.path()));
        return new Finding(
                finding.code(),
                finding.severity(),
                finding.message().contains(path) ? finding.message() : "With " + path + ": " + finding.message(),
                finding.is(Code.UCX_UNAVAILABLE) ? "Mend it, or take it out of belfry.ucx.also." : finding.fix(),
                finding.where());
    }
}
