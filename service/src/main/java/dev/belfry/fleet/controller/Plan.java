package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import java.util.List;

/**
 * What the controller should do next.
 *
 * @param housekeeping the writes that belong to no wave: taints, ConfigMaps, and the nodes' upkeep. Each kind is a list
 *     of its own, so that writes which keep failing in one cannot hold up another
 * @param timed whether the passing of time alone may change the plan
 */
record Plan(List<Step> steps, List<List<Write>> housekeeping, boolean timed) {
    /** A plan holds about this many writes of each kind, so that a pause or a failure takes effect in mid-wave. */
    static final int WRITES_MAX = 100;

    /** A policy's next status, and the writes that may follow once that status is stored. */
    record Step(TransportPolicy policy, PolicyStatus status, List<Write> writes) {}
}
