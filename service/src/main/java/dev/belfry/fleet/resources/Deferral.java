package dev.belfry.fleet.resources;

/** Why rollouts pass over a node until later. */
public record Deferral(String reason, String message) {
    /** The one reason under which the node starts no job with its old settings. */
    public static final String NOT_READY = "NotReady";

    public static final String NO_POD = "NoPod";
    public static final String NO_RDMA_RESOURCE = "NoRdmaResource";
    public static final String FEATURE_MISSING = "FeatureMissing";
}
