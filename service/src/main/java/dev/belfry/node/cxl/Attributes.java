package dev.belfry.node.cxl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One directory of sysfs. An attribute that is missing, unreadable or malformed is read as null. */
record Attributes(Path directory) {
    static final int ENTRIES_MAX = 16_384;
    private static final int PAGE_BYTES = 4096;
    private static final Pattern NUMBER = Pattern.compile("0x(\\p{XDigit}{1,16})|(-?[0-9]{1,18})");

    /** Its entries by name, or none if it is not there. Refuses more than {@link #ENTRIES_MAX}. */
    List<Attributes> children() {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> listing = Files.list(directory)) {
            List<Path> entries = listing.limit(ENTRIES_MAX + 1L).sorted().toList();
            if (entries.size() > ENTRIES_MAX) {
                throw refusal(Code.TOO_LARGE, directory + " has more than " + ENTRIES_MAX + " entries");
            }
            return entries.stream().map(Attributes::new).toList();
        } catch (IOException | UncheckedIOException e) {
            throw refusal(Code.UNREADABLE, "Cannot list " + Text.cause(e));
        }
    }

    static Refusal refusal(Code code, String message) {
        return Refusal.of(code, Text.printable(message) + ".", "Check belfry.sysfs-root, or --sysfs-root.");
    }

    String name() {
        return Text.printable(directory.getFileName().toString());
    }

    /** The names of the directories above the real one, nearest first. Sysfs nests devices as they are wired. */
    List<String> ancestors() {
        List<String> names = new ArrayList<>();
        try {
            requireNonNull(directory.toRealPath().getParent())
                    .forEach(name -> names.add(0, Text.printable(name.toString())));
            return names;
        } catch (IOException gone) {
            return List.of();
        }
    }

    /** The name of what a symbolic link points to. */
    @Nullable
    String target(String link) {
        try {
            Path target = Files.readSymbolicLink(directory.resolve(link)).getFileName();
            return target == null ? null : Text.printable(target.toString());
        } catch (IOException notALink) {
            return null;
        }
    }

    List<String> lines(String attribute) {
        Path file = directory.resolve(attribute);
        if (!Files.isRegularFile(file)) {
            return List.of();
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(PAGE_BYTES), UTF_8)
                    .lines()
                    .map(line -> Text.printable(line.strip()))
                    .toList();
        } catch (IOException forbidden) {
            return List.of();
        }
    }

    @Nullable
    String text(String attribute) {
        return lines(attribute).stream()
                .findFirst()
                .filter(line -> !line.isEmpty())
                .orElse(null);
    }

    @Nullable
    BigInteger number(String attribute) {
        return parse(requireNonNullElse(text(attribute), ""));
    }

    @Nullable
    Integer integer(String attribute) {
        BigInteger number = number(attribute);
        return number == null || number.bitLength() >= Integer.SIZE ? null : number.intValue();
    }

    @Nullable
    Boolean flag(String attribute) {
        BigInteger number = number(attribute);
        return number == null ? null : number.signum() != 0;
    }

    /** The number on the line {@code NAME N} of an attribute. */
    @Nullable
    Long count(String attribute, String name) {
        return lines(attribute).stream()
                .filter(line -> line.startsWith(name + " "))
                .findFirst()
                .map(line -> parse(line.substring(name.length()).strip()))
                .map(BigInteger::longValue)
                .orElse(null);
    }

    private static @Nullable BigInteger parse(String text) {
        Matcher number = NUMBER.matcher(text);
        if (!number.matches()) {
            return null;
        }
        return number.group(1) != null ? new BigInteger(number.group(1), 16) : new BigInteger(text);
    }
}
