package dev.belfry.fleet.controller;

/** Where a node stands in one policy's rollout. */
enum Stage {
    UPDATED,
    PROGRESSING,
    WAITING,
    FAILED,
    REVERTED,
    CONFLICTED,
    DEFERRED,
    /** Deleted from the cluster, through no fault of these settings. It is not counted. */
    GONE
}
