package dev.belfry.fleet.resources;

import dev.belfry.common.text.Json;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * One side's addresses, on their way between a changing node and its witness. A node writes its own in its status, and
 * the controller copies them into an annotation of the other, where they do not count as a change of spec.
 *
 * @param id names the exchange. The changing node chooses it, and the witness repeats it
 * @param node whose addresses they are; empty when the controller has no witness to offer
 * @param addresses opaque to the controller; empty when a witness cannot serve
 */
public record PeerOffer(
        @Required @Size(max = 64) String id,
        @Required @Size(max = 253) String node,
        @Required @Size(max = 100_000) String addresses) {
    public String annotation() {
        return Json.MAPPER.writeValueAsString(this);
    }

    /** Null for an annotation that is absent, or that someone has edited into something else. */
    static @Nullable PeerOffer read(String annotation) {
        try {
            PeerOffer offer = annotation.isEmpty() ? null : Json.MAPPER.readValue(annotation, PeerOffer.class);
            return offer == null || offer.id == null || offer.node == null || offer.addresses == null ? null : offer;
        } catch (JacksonException edited) {
            return null;
        }
    }
}
