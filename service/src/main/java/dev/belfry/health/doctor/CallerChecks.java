package dev.belfry.health.doctor;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.lint.Lint;
import dev.belfry.node.limits.Memlock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The doctor's checks that run in the caller's process, whose limits and variables the service cannot see. */
public final class CallerChecks {
    private CallerChecks() {}

    public static Diagnosis addTo(Diagnosis node, Map<String, String> env) {
        List<Finding> findings = new ArrayList<>(node.findings());
        if (findings.stream().noneMatch(finding -> finding.is(Code.NO_DEVICE))) {
            Memlock.of(Path.of("/proc/self"))
                    .flatMap(bytes -> Memlock.check("A job started from this shell", bytes))
                    .ifPresent(findings::add);
        }
        Lint.silenced(env).ifPresent(findings::add);
        findings.sort(Comparator.comparing(Finding::severity));
        return new Diagnosis(findings, node.simulated());
    }
}
