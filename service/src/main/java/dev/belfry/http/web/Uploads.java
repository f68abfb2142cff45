package dev.belfry.http.web;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.input.TypedText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/**
 * Reads request bodies. Large ones take turns, because a mebibyte on every request thread would fill the heap. Small
 * ones never wait, so no upload can hold up a rollback.
 */
@Component
public final class Uploads {
    private static final int SMALL_BYTES_MAX = 16 << 10;

    private final OneAtATime large = new OneAtATime(
            Finding.error(Code.BUSY, "Other requests of over 16 KiB are ahead of this one.", "Try again shortly."));

    /** Reads and parses a body. If it is large, other large bodies wait until {@code parse} returns. */
    public <T> T read(InputStream body, Function<byte[], T> parse) throws IOException {
        byte[] start = body.readNBytes(SMALL_BYTES_MAX + 1);
        if (start.length <= SMALL_BYTES_MAX) {
            return parse.apply(start);
        }
        try {
            return large.run(() -> parse.apply(whole(start, body)));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static byte[] whole(byte[] start, InputStream rest) {
        try {
            return TypedText.readBytes(new SequenceInputStream(new ByteArrayInputStream(start), rest));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
