package dev.belfry.model.fences;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.input.Requests;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code fm_ce_se} byte of each step of the all-to-all. A step that is null is left to the planner. */
public record StepFlags(
        @Nullable Integer umr,
        @Nullable Integer transpose,
        @Nullable Integer write,
        @Nullable Integer fetchAdd,
        @Nullable Integer waitOnData) {
    public static final StepFlags UNSET = new StepFlags(null, null, null, null, null);

    /**
     * The WQEs that one rank posts for one peer. Those for the next peer do not depend on these, so the same flags
     * serve for every peer.
     */
    public Chain chain(Conditions conditions) {
        return new Chain(
                conditions,
                List.of(
                        step("umr", Op.UMR, List.of(), umr),
                        step("transpose", Op.TRANSPOSE, List.of(0), transpose),
                        step("write", Op.RDMA_WRITE, List.of(0, 1), write),
                        step("fetchAdd", Op.FETCH_ADD, List.of(2), fetchAdd),
                        step("waitOnData", Op.WAIT_ON_DATA, List.of(3), waitOnData)));
    }

    /** These flags, with the planner's for each step that has none. */
    public StepFlags orPlanned(Conditions conditions) {
        List<Integer> bytes = FencePlanner.plan(chain(conditions)).stream()
                .map(step -> Integer.decode(requireNonNullElse(step.supplied(), step.flags())))
                .toList();
        return new StepFlags(bytes.get(0), bytes.get(1), bytes.get(2), bytes.get(3), bytes.get(4));
    }

    private static Chain.Wqe step(String id, Op op, List<Integer> consumes, @Nullable Integer supplied) {
        boolean onUmrQueue = op == Op.UMR || op == Op.WAIT_ON_DATA;
        Flags flags = supplied == null ? null : new Flags(Requests.within("flags." + id, supplied, 0, 0xff));
        return new Chain.Wqe(id, op, onUmrQueue ? "umr" : "rdma", consumes, onUmrQueue, flags, null);
    }
}
