package dev.belfry.shell.command;

/** The headings under which help lists the commands. */
public final class Groups {
    public static final String NODE = "The node";
    public static final String SETTINGS = "Settings";
    public static final String JOBS = "Jobs";
    public static final String RUNS = "Proofs and measurements";
    public static final String ADMIN = "Belfry itself";

    /** Names the availability provider of a program that help lists, and that the shell does not run. */
    public static final String OWN_PROGRAM = "ownProgram";

    private Groups() {}
}
