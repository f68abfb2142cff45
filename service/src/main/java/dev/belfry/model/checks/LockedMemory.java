package dev.belfry.model.checks;

/** How much memory a UCX job must be allowed to lock. */
public final class LockedMemory {
    /** Under UCX 1.22 with one card, a receive pool is 38 MiB. A job hangs at 100 MiB, and is erratic at 128. */
    public static final long ENOUGH_BYTES = 192L << 20;

    private LockedMemory() {}
}
