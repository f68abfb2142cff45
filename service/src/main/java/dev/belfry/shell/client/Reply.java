package dev.belfry.shell.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.text.Json;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The body of a successful answer. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Reply(byte[] bytes) {
    public String text() {
        return new String(bytes, UTF_8);
    }

    public JsonNode json() {
        return as(JsonNode.class);
    }

    public <T> T as(Class<T> type) {
        try {
            return Json.MAPPER.readValue(bytes, type);
        } catch (JacksonException e) {
            throw Failure.unreachable(
                    "Cannot read the service's answer: " + e.getOriginalMessage() + ".",
                    "Check that it is a Belfry service, of the same version as this command.");
        }
    }

    /** Prints the whole answer if {@code --json} was given, and returns it as {@code type}. */
    public <T> T echo(Output out, Class<T> type) {
        T value = as(type);
        if (out.isJson()) {
            out.json(json());
        }
        return value;
    }

    /** The elements of an array field, such as a page's {@code items}. */
    public <T> List<T> list(String field, Class<T> type) {
        return json().path(field)
                .valueStream()
                .map(item -> Json.MAPPER.treeToValue(item, type))
                .toList();
    }
}
