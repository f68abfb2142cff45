package dev.belfry.health.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A zip of text and JSON. It is wanted most when things are broken, so a part that fails becomes a note of why. */
final class Archive {
    private Archive() {}

    /** Makes each part in turn, passes its text through {@code redact}, and puts it in the folder {@code name}. */
    static byte[] zip(String name, Map<String, Callable<Object>> parts, UnaryOperator<String> redact) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, Callable<Object>> part : parts.entrySet()) {
                String file = part.getKey();
                String text;
                try {
                    Object value = part.getValue().call();
                    text = value instanceof String plain
                            ? plain
                            : Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n";
                } catch (Exception e) {
                    file += ".error";
                    text = Text.cause(e) + "\n";
                }
                zip.putNextEntry(new ZipEntry(name + "/" + file));
                zip.write(redact.apply(text).getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
