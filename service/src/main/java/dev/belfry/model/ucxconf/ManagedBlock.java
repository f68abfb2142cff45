package dev.belfry.model.ucxconf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The one marked block at the end of a ucx.conf. Every other byte of the file is kept: it is handled as ISO-8859-1,
 * in which each byte is one character.
 */
public final class ManagedBlock {
    private static final String BEGIN = "# BEGIN Belfry";
    private static final String END = "# END Belfry";
    private static final String WARNING = ": edits inside this block are overwritten. Use belfry config set.";

    /** Remembers that the file had no final newline, so that taking the block out restores it exactly. */
    private static final String ADDED_NEWLINE = " The line above had no newline.";

    /**
     * The revision's number, on the block's first line. Earlier releases ignore what follows that line's colon, so they
     * still find the block.
     */
    private static final Pattern REVISION = Pattern.compile(" Revision (\\d{1,15})\\.");

    private static final Pattern OWN_LINE = Pattern.compile("UCX_\\w+_" + Key.PATTERN + "=\\w+");

    /**
     * A comment that counts the lines of the ucx map. If someone deletes the END marker, this is the only way to tell
     * them from lines that the site appended.
     */
    private static final Pattern OTHER_KEYS = Pattern.compile("# Other keys: (\\d{1,3})");

    private static final Pattern FILTER = Pattern.compile("(?m)^(?:CPU vendor|CPU model|Product name)\\s*[=:]");

    /**
     * What a block holds.
     *
     * @param revision 0 if it names none, as in the first release
     * @param lines those between its markers
     */
    public record Block(long revision, String lines) {
        public static Block of(long revision, Settings settings) {
            String modes = SettingsFormat.UCX_CONF.write(settings.withUcx(Map.of()));
            String others = SettingsFormat.UCX_CONF.write(settings).substring(modes.length());
            String count =
                    others.isEmpty() ? "" : "# Other keys: " + settings.ucx().size() + "\n";
            return new Block(revision, modes + count + others);
        }

        /** Its {@code NAME=value} lines. */
        public List<String> assignments() {
            return lines.lines()
                    .filter(line -> !line.startsWith("#") && !line.startsWith("["))
                    .toList();
        }
    }

    private ManagedBlock() {}

    /** {@code file} with its block replaced by one for {@code settings} that names no revision, at the end. */
    public static byte[] with(byte[] file, Settings settings) {
        return with(file, Block.of(0, settings));
    }

    /** {@code file} with its block replaced by {@code block}, at the end. */
    public static byte[] with(byte[] file, Block block) {
        String rest = new String(without(file), ISO_8859_1);
        String first = BEGIN + WARNING + (block.revision() == 0 ? "" : " Revision " + block.revision() + ".");
        String begin = rest.isEmpty() || rest.endsWith("\n") ? first : "\n" + first + ADDED_NEWLINE;
        return (rest + begin + "\n" + block.lines() + END + "\n").getBytes(ISO_8859_1);
    }

    /** The file's last block that still has its first line. */
    public static Optional<Block> find(byte[] file) {
        List<String> lines = lines(file);
        for (int at = lines.size() - 1; at >= 0; at--) {
            if (isMarker(content(lines.get(at)), BEGIN)) {
                Matcher revision = REVISION.matcher(lines.get(at));
                String inside = lines.subList(at + 1, endOfBlock(lines, at)).stream()
                        .filter(line -> !isMarker(content(line), END))
                        .map(line -> line.endsWith("\n") ? line : line + "\n")
                        .collect(Collectors.joining());
                return Optional.of(new Block(revision.find() ? Long.parseLong(revision.group(1)) : 0, inside));
            }
        }
        return Optional.empty();
    }

    /** Whether {@code file} has {@code block}, whole. A block of release 0.1.0 names no revision, and need not. */
    public static boolean holds(byte[] file, Block block) {
        return find(file)
                        .filter(found -> found.revision() == 0 || found.revision() == block.revision())
                        .filter(found -> found.lines().equals(block.lines()))
                        .isPresent()
                && new String(file, ISO_8859_1).contains("\n" + block.lines() + END + "\n");
    }

    /** {@code file} with no block. Where a marker has been deleted, only lines that Belfry writes are taken out. */
    public static byte[] without(byte[] file) {
        List<String> lines = lines(file);
        StringBuilder kept = new StringBuilder();
        int at = 0;
        while (at < lines.size()) {
            int end = endOfBlock(lines, at);
            if (end == at) {
                kept.append(lines.get(at++));
                continue;
            }
            if (end == lines.size() && lines.get(at).contains(ADDED_NEWLINE) && !kept.isEmpty()) {
                kept.setLength(kept.length() - 1);
            } else if (keyComesNext(lines, end) && FILTER.matcher(kept).find()) {
                // Keys that someone appended after the block need a header of their own. Otherwise they would join the
                // site's section above, and its filter could switch them off.
                kept.append("[Added after Belfry's block]\n");
            }
            at = end;
        }
        return kept.toString().getBytes(ISO_8859_1);
    }

    private static List<String> lines(byte[] file) {
        return List.of(new String(file, ISO_8859_1).split("(?<=\n)"));
    }

    /** The line after the block that starts at {@code start}, or {@code start} if none does. */
    private static int endOfBlock(List<String> lines, int start) {
        String first = content(lines.get(start));
        if (isMarker(first, END)) {
            return start + 1;
        }
        boolean begins = isMarker(first, BEGIN);
        if (!begins && !first.equals(SettingsFormat.SECTION_HEADER)) {
            return start;
        }
        for (int at = start + 1; begins && at < lines.size() && !isMarker(content(lines.get(at)), BEGIN); at++) {
            if (isMarker(content(lines.get(at)), END)) {
                return at + 1;
            }
        }
        int at = start + 1;
        while (at < lines.size() && isOwn(content(lines.get(at)))) {
            at++;
        }
        Matcher others = OTHER_KEYS.matcher(at < lines.size() ? content(lines.get(at)) : "");
        return others.matches() ? endOfOtherKeys(lines, at + 1, Integer.parseInt(others.group(1))) : at;
    }

    /**
     * The line after the ucx map's keys. Belfry writes those in alphabetical order, so a line that is out of order is
     * the site's.
     */
    private static int endOfOtherKeys(List<String> lines, int start, int count) {
        String previous = "";
        int at = start;
        for (; at < Math.min(lines.size(), start + count); at++) {
            String name = lines.get(at).split("=", 2)[0];
            if (!name.matches("UCX_\\w+") || name.compareTo(previous) <= 0) {
                break;
            }
            previous = name;
        }
        return at;
    }

    private static boolean isMarker(String line, String marker) {
        return line.equals(marker) || line.startsWith(marker + ":");
    }

    private static boolean isOwn(String line) {
        return line.equals(SettingsFormat.SECTION_HEADER)
                || OWN_LINE.matcher(line).matches();
    }

    private static boolean keyComesNext(List<String> lines, int from) {
        return lines.subList(from, lines.size()).stream()
                .map(ManagedBlock::content)
                .filter(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith(";"))
                .limit(1)
                .anyMatch(line -> !line.startsWith("["));
    }

    /** Without the line ending, or the UTF-8 BOM that an editor may have put on line 1. */
    private static String content(String line) {
        return (line.startsWith("\u00ef\u00bb\u00bf") ? line.substring(3) : line).strip();
    }
}
