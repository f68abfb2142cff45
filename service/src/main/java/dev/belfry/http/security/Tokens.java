package dev.belfry.http.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The token files. They are read on each request, so replacing one rotates it with no restart. */
public final class Tokens {
    private static final int CHARS_MIN = 16;
    private static final String REDACTED = "[redacted]";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Path directory;
    private final boolean managedElsewhere;

    public Tokens(SecurityProperties properties, Path stateDir) {
        managedElsewhere = !properties.tokenDir().isEmpty();
        directory = managedElsewhere ? Path.of(properties.tokenDir()) : stateDir;
        for (Role role : Role.values()) {
            if (!managedElsewhere && !Files.exists(file(role))) {
                rotate(role);
            } else if (read(role).isEmpty()) {
                throw Refusal.of(
                        Code.STATE_UNUSABLE,
                        file(role) + " cannot be read, or holds fewer than " + CHARS_MIN + " characters.",
                        "Put a long random token in it. In the state directory, delete it to have one made.");
            }
        }
    }

    public Path file(Role role) {
        return directory.resolve(role.fileName());
    }

    /** {@code text} with no token in it: neither a current one, nor anything shaped like one that Belfry has made. */
    public String redact(String text) {
        String redacted = text;
        for (Role role : Role.values()) {
            String token = read(role).orElse(null);
            if (token != null) {
                String inJson = Json.MAPPER.writeValueAsString(token);
                redacted =
                        redacted.replace(token, REDACTED).replace(inJson.substring(1, inJson.length() - 1), REDACTED);
            }
        }
        return redacted.replaceAll("\\p{XDigit}{64,}", REDACTED);
    }

    /** The role of the token in an Authorization header, if there is one and it is valid. */
    public Optional<Role> roleOfBearer(@Nullable String header) {
        String[] parts = String.valueOf(header).split(" +", 2);
        return parts.length == 2 && parts[0].equalsIgnoreCase("Bearer") ? roleOf(parts[1].strip()) : Optional.empty();
    }

    /** The reader is tried first, so that one token in both files gives the lesser role. */
    Optional<Role> roleOf(String presented) {
        return Stream.of(Role.READER, Role.ADMIN)
                .filter(role -> read(role)
                        .filter(token -> MessageDigest.isEqual(presented.getBytes(UTF_8), token.getBytes(UTF_8)))
                        .isPresent())
                .findFirst();
    }

    /** Replaces both tokens, unless something else manages them. */
    public void renewOwn() {
        if (!managedElsewhere) {
            Stream.of(Role.values()).forEach(this::rotate);
        }
    }

    synchronized String rotate(Role role) {
        if (managedElsewhere) {
            throw Refusal.of(
                    Code.TOKENS_MANAGED,
                    "The tokens in " + directory + " are managed outside Belfry.",
                    "Replace " + role.fileName() + " there. It takes effect at once.");
        }
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        String token = HexFormat.of().formatHex(secret);
        try {
            WholeFile.write(file(role), (token + "\n").getBytes(UTF_8), WholeFile.PRIVATE);
        } catch (IOException e) {
            throw Refusal.of(
                    Code.STATE_UNUSABLE,
                    "Cannot write " + file(role) + ": " + Text.cause(e) + ".",
                    "Make the state directory writable, with free space.");
        }
        return token;
    }

    private Optional<String> read(Role role) {
        try {
            return Optional.of(TypedText.decode(TypedText.readBytes(file(role))).strip())
                    .filter(token -> token.length() >= CHARS_MIN);
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }
}
