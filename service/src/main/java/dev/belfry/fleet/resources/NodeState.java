package dev.belfry.fleet.resources;

/** How far a node has come with its assignment. */
public enum NodeState implements CamelCaseEnum {
    /** Under no policy. */
    UNMANAGED,
    APPLYING,
    /** The settings are live, and will be probed again when the soak ends. */
    SOAKING,
    APPLIED,
    REVERTED,
    FAILED,
    /** The one state that the controller writes. */
    TIMED_OUT,
    /** A forced rollback has replaced the policy's settings. */
    OVERRIDDEN;

    public boolean failure() {
        return this == FAILED || this == TIMED_OUT || this == OVERRIDDEN;
    }

    public boolean underway() {
        return this == APPLYING || this == SOAKING;
    }
}
