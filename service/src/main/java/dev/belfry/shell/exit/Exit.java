package dev.belfry.shell.exit;

/** The exit statuses. */
public final class Exit {
    public static final int OK = 0;

    /** The request was refused, a run did not pass, or a finding is an error. */
    public static final int FAILED = 1;

    static final int USAGE = 2;
    public static final int UNREACHABLE = 3;

    private Exit() {}
}
