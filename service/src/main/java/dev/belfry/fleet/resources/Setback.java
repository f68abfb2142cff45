package dev.belfry.fleet.resources;

import dev.belfry.common.text.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A failure that the controller records for a node: the node was lost, its verdict failed after its soak, or it had
 * failed and was then deleted. It is recorded in an annotation, so it stands though the node recovers or is deleted.
 *
 * @param retry the policy's {@code retry} when it was seen
 */
public record Setback(int retry, String reason, String message) {
    public String annotation() {
        return Json.MAPPER.writeValueAsString(this);
    }

    /** Null for an annotation that is absent, or that someone has edited into something else. */
    static @Nullable Setback read(String annotation) {
        try {
            Setback setback = annotation.isEmpty() ? null : Json.MAPPER.readValue(annotation, Setback.class);
            return setback == null || setback.reason == null || setback.message == null ? null : setback;
        } catch (JacksonException edited) {
            return null;
        }
    }
}
