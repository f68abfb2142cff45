package dev.belfry.model.fences;

import dev.belfry.common.findings.Finding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The weakest flags that order a chain, and what is wrong with those supplied.
 *
 * @param note what the plan rests on
 */
public record ChainCheck(Conditions conditions, List<Planned> wqes, List<Finding> findings, String note) {
    private static final String NOTE = "Rules marked inferred are reasoned from what drivers do, and were not tried on"
            + " a card. The software NIC models these same rules, so a pass there does not confirm them.";

    /**
     * The plan for one WQE.
     *
     * @param flags its {@code fm_ce_se}, such as {@code 0x28}
     * @param inferred whether the reason rests on an inferred rule
     * @param supplied the flags that came with the chain
     */
    public record Planned(
            String id,
            Op op,
            String qp,
            String flags,
            Fence fence,
            boolean completion,
            String reason,
            boolean inferred,
            @Nullable String supplied) {}

    /**
     * Checks a chain written in YAML or JSON.
     *
     * @throws Refusal if it is not a chain
     */
    public static ChainCheck of(byte[] text) {
        return of(ChainReader.read(text));
    }

    static ChainCheck of(Chain chain) {
        return new ChainCheck(chain.conditions(), FencePlanner.plan(chain), Audit.findings(chain), NOTE);
    }
}
