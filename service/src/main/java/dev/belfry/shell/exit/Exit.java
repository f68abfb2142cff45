package dev.belfry.shell.exit;

import org.springframework.shell.core.command.ExitStatus;

/** The exit statuses. Spring Shell takes any status but 0 from an exception, so a command ends with this one. */
public final class Exit extends RuntimeException {
    public static final int OK = 0;

    /** Refused, failed, or an error finding. */
    public static final int FAILED = 1;

    static final int USAGE = 2;
    public static final int UNREACHABLE = 3;

    private static final long serialVersionUID = 1;

    private final int status;

    public Exit(int status) {
        this.status = status;
    }

    public static ExitStatus statusOf(Exception e) {
        return new ExitStatus(e instanceof Exit exit ? exit.status : FAILED, "failed");
    }
}
