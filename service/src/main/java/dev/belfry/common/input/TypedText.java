package dev.belfry.common.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Turns the bytes of a file or a request into text. */
public final class TypedText {
    /** The limit on any file or request body. */
    public static final int BYTES_MAX = 1 << 20;

    private TypedText() {}

    /** Reads at most {@link #BYTES_MAX}, so that a device or a huge file is refused at once. */
    public static byte[] readBytes(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(BYTES_MAX + 1);
        if (bytes.length > BYTES_MAX) {
            throw tooLarge();
        }
        return bytes;
    }

    public static byte[] readBytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return readBytes(in);
        } catch (IOException e) {
            throw unreadable(file, e);
        } catch (Refusal refusal) {
            throw refusal.inFile(file.toString());
        }
    }

    public static Refusal unreadable(Path file, IOException cause) {
        String message = "Cannot read " + Text.printable(Text.cause(cause)) + ".";
        return Refusal.Kind.UNREADABLE
                .refusal(Code.UNREADABLE, message, "Check the path and its mode.")
                .inFile(file.toString());
    }

    public static Refusal tooLarge() {
        return Refusal.Kind.TOO_LARGE.refusal(
                Code.TOO_LARGE, "The input is larger than 1 MiB.", "Check that it is the right file.");
    }

    /** Decodes UTF-8, drops a byte-order mark, and ends lines with LF. Refuses any other encoding, at its first line. */
    public static String decode(byte[] bytes) {
        ByteBuffer input = ByteBuffer.wrap(bytes);
        try {
            return withUnixLines(UTF_8.newDecoder().decode(input).toString());
        } catch (CharacterCodingException e) {
            int line =
                    withUnixLines(new String(bytes, 0, input.position(), UTF_8)).split("\n", -1).length;
            String message = "This is not UTF-8: the byte 0x%02X may be from UTF-16, Latin-1 or Windows-1252."
                    .formatted(bytes[input.position()]);
            throw new Refusal(
                    Refusal.Kind.UNREADABLE,
                    Finding.error(Code.MALFORMED_LINE, message, "Save it as UTF-8.")
                            .at(Where.NODE.atLine(line)));
        }
    }

    /**
     * For a file that a shell or UCX reads as bytes, where an accent in a comment does no harm. What is not UTF-8
     * becomes U+FFFD.
     */
    public static String decodeLoosely(byte[] bytes) {
        return withUnixLines(new String(bytes, UTF_8));
    }

    private static String withUnixLines(String text) {
        return (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }
}
