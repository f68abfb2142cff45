package dev.belfry.shell.command;

/** The descriptions of the options that several commands share, so that each is explained once. */
public final class Meanings {
    public static final String MMIO_MODE = "how the doorbell is rung";
    public static final String BF_COPY_MODE = "how a block is copied to BlueFlame";
    public static final String THREAD_MODE = "resolve auto for jobs in this thread mode";
    public static final String DEVICE = "only this device, such as mlx5_0";
    public static final String TRANSPORT = "only this transport";
    public static final String SETTINGS_FILE = "settings in YAML or JSON; - is standard input";
    public static final String FILE_KIND = "what the file is; by default its name and text tell";
    public static final String UCX_VERSION = "read as this UCX does; by default the installed one";
    public static final String LIMIT = "list this many; 20 by default";
    public static final String BEFORE = "list those older than this one";
    public static final String COMMENT = "why, for the history";
    public static final String VERIFY = "how much proof; quick by default";
    public static final String DRY_RUN = "publish nothing, and stop after this step";
    public static final String IF_REVISION = "refuse unless this revision is in force";

    private Meanings() {}
}
