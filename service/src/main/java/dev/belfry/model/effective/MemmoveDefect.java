package dev.belfry.model.effective;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.UcxInstallation;
import java.util.Optional;

/**
 * Before UCX 1.16, GCC can compile the BlueFlame copy into a call of memmove, whose stores overlap and go in any order.
 * Which stores glibc picks depends on the CPU, so this only warns, and the trial job's checked traffic decides.
 */
public final class MemmoveDefect {
    private MemmoveDefect() {}

    /** A warning if the resolver's UCX is that old, and its jobs post by BlueFlame on some rail. */
    public static Optional<Finding> find(Resolver resolver) {
        UcxInstallation ucx = resolver.node().ucx();
        if (ucx.version() == null || ucx.dialect().version().since(16) || !postsByBlueFlame(resolver)) {
            return Optional.empty();
        }
        return Optional.of(Finding.warning(
                Code.UCX_DEFECT,
                "UCX " + ucx.version() + " can be built so that its BlueFlame copy is a call of memmove, as Debian 12's"
                        + " is. On some CPUs that corrupts work requests.",
                "Use UCX 1.16 or later, or set mmioMode to db."));
    }

    private static boolean postsByBlueFlame(Resolver resolver) {
        return resolver.combinations().stream().anyMatch(way -> way.mmioMode().usesBlueFlame());
    }
}
