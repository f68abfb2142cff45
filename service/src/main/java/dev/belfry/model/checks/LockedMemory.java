package dev.belfry.model.checks;

/** How much memory a UCX job must be allowed to lock. */
public final class LockedMemory {
    /**
     * Enough for a rank on one card. UCX's own pools take over 224 MiB there, in an Open MPI job as in the trial job,
     * and each further card adds somewhat less. The trial job's diagnosis.c has this figure too.
     */
    public static final long ENOUGH_BYTES = 256L << 20;

    private LockedMemory() {}
}
