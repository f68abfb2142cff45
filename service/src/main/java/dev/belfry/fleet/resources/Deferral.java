package dev.belfry.fleet.resources;

/** Why rollouts pass over a node until later. */
public record Deferral(String reason, String message) {

    public static final String NOT_READY = "NotReady";

    public static final String DRIVER_RELOADING = "DriverReloading";
    public static final String NO_POD = "NoPod";
    public static final String NO_RDMA_RESOURCE = "NoRdmaResource";
    public static final String FEATURE_MISSING = "FeatureMissing";
}
