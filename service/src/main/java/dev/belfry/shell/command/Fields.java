package dev.belfry.shell.command;

import dev.belfry.common.text.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Gathers the options that were given into a request's body or query. */
public final class Fields {
    private final ObjectNode fields = Json.MAPPER.createObjectNode();

    /** Adds nothing for an option that was left out, which is null or false. */
    public Fields with(String name, @Nullable Object value) {
        if (value != null && !value.equals(false)) {
            fields.set(name, Json.MAPPER.valueToTree(value));
        }
        return this;
    }

    public ObjectNode json() {
        return fields;
    }
}
