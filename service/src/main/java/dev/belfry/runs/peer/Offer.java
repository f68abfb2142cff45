package dev.belfry.runs.peer;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * One node's side of a peer run, for the caller to give to the other side unchanged.
 *
 * @param run the run that holds the queues open, and that will have this side's result
 * @param oneDevice whether the caller chose a device, so that the other side's remaining rails are meant to go untried
 * @param job null from a release that has no trial job
 */
public record Offer(
        long run,
        String node,
        boolean simulated,
        boolean oneDevice,
        Instant expiresAt,
        List<OfferedRail> rails,
        @Nullable OfferedJob job) {
    private static final int RAILS_MAX = 64;
    private static final int NAME_CHARS_MAX = 255;

    public Offer {
        require(isName(node) && rails != null && !rails.isEmpty() && rails.size() <= RAILS_MAX);
        require(rails.stream().allMatch(rail -> rail != null));
    }

    /** Passes over unknown fields, since the other node may run a later release. */
    static Offer read(JsonNode json) {
        try {
            return Json.MAPPER.treeToValue(json, Offer.class);
        } catch (JacksonException e) {
            throw notAnOffer();
        }
    }

    static boolean isName(String text) {
        return text != null && text.length() <= NAME_CHARS_MAX;
    }

    static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw notAnOffer();
        }
    }

    private static Refusal notAnOffer() {
        return Refusal.of(
                Code.BAD_VALUE,
                "This is not a node's offer.",
                "Send what the other node answered to POST /peer/offers, unchanged.");
    }
}
