package dev.belfry.node.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.difflib.DiffUtils;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.PublishedFile;
import dev.belfry.model.verdict.Build;
import dev.belfry.node.history.Observation.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one file, card or library is now. What cannot be read at the moment is not seen at all, and so is no change.
 *
 * @param value for a block, empty while it is as it should be
 * @param wanted for a block, what it should hold
 */
record Seen(Kind kind, String subject, String value, String wanted) {
    private static final String REMOVED = "(removed)";
    private static final int COMPARED_LINES_MAX = 2000;
    private static final int DIFF_LINES_MAX = 50;
    private static final int LINE_CHARS_MAX = 200;

    private Seen(Kind kind, String subject, String value) {
        this(kind, subject, value, "");
    }

    static List<Seen> blocks(List<PublishedFile> files) {
        return files.stream()
                .filter(file -> file.state() != PublishedFile.State.UNREADABLE)
                .map(file -> {
                    String value = switch (file.state()) {
                        case IN_STEP, UNREADABLE -> "";
                        case REMOVED -> REMOVED;
                        case EDITED -> ownPart(file, requireNonNullElse(file.actual(), "")) + "\n";
                    };
                    return new Seen(Kind.BLOCK, file.path().toString(), value, ownPart(file, file.wanted()));
                })
                .toList();
    }

    /** The site's lines in each file that a build reads, or would read if it were there. */
    static List<Seen> siteLines(List<Build> builds) {
        Map<String, byte[]> files = new LinkedHashMap<>();
        builds.forEach(build -> build.ucx().files().forEach(path -> files.put(path, new byte[0])));
        builds.forEach(build -> build.files().all().forEach(file -> files.put(file.path(), file.bytes())));
        return files.entrySet().stream()
                .map(file -> new Seen(
                        Kind.SITE_LINES, file.getKey(), new String(ManagedBlock.without(file.getValue()), UTF_8)))
                .toList();
    }

    static List<Seen> ucx(List<Build> builds) {
        return builds.stream()
                .flatMap(build -> ifKnown(Kind.UCX, build.name(), build.ucx().version()))
                .toList();
    }

    /** @param guids gives a card's GUID, or null for one that has none of its own, such as a virtual function */
    static List<Seen> machine(Node node, Function<Device, @Nullable String> guids) {
        List<Seen> seen = new ArrayList<>(List.of(new Seen(Kind.KERNEL, "Linux", node.kernel())));
        ifKnown(
                        Kind.LIBMLX5,
                        "libmlx5",
                        node.libmlx5() == null ? null : node.libmlx5().version())
                .forEach(seen::add);
        for (Device device : node.devices()) {
            String guid = guids.apply(device);
            if (guid != null) {
                seen.add(new Seen(Kind.CARD, device.name(), guid));
                ifKnown(Kind.FIRMWARE, device.name(), device.firmware()).forEach(seen::add);
            }
        }
        return seen;
    }

    /**
     * Describes the change from {@code before}, which is null for something seen for the first time. A first sighting
     * is a change only if it is a block that has drifted.
     */
    Optional<Observation> changeFrom(@Nullable String before, Instant at, boolean simulated) {
        if (before == null && (kind != Kind.BLOCK || value.isEmpty())) {
            return Optional.empty();
        }
        String summary = switch (kind) {
            case BLOCK ->
                "Belfry's part of " + subject
                        + (value.isEmpty()
                                ? " is in step again."
                                : value.equals(REMOVED) ? " was removed." : " was edited.");
            case SITE_LINES -> "The site's lines in " + subject + " changed.";
            case CARD -> subject + " is another card: its GUID went from " + before + " to " + value + ".";
            case FIRMWARE -> "The firmware of " + subject + " went from " + before + " to " + value + ".";
            case UCX -> "UCX went from " + before + " to " + value + " (" + subject + ").";
            case LIBMLX5, KERNEL -> subject + " went from " + before + " to " + value + ".";
        };
        List<String> diff = kind == Kind.SITE_LINES
                ? diff(requireNonNullElse(before, ""), value)
                : kind == Kind.BLOCK && !value.isEmpty() && !value.equals(REMOVED)
                        ? diff(wanted, value.strip())
                        : List.of();
        return Optional.of(new Observation(at, kind, subject, summary, diff, simulated));
    }

    private static Stream<Seen> ifKnown(Kind kind, String subject, @Nullable String value) {
        return Stream.ofNullable(value).map(known -> new Seen(kind, subject, known));
    }

    /** The whole of a ucx.env, and of a ucx.conf the block's revision and lines. */
    private static String ownPart(PublishedFile file, String contents) {
        byte[] bytes = contents.getBytes(ISO_8859_1);
        String part = file.kind() == PublishedFile.Kind.ENV
                ? contents
                : ManagedBlock.find(bytes)
                        .map(block -> "# Revision " + block.revision() + "\n" + block.lines())
                        .orElse("");
        return new String(part.getBytes(ISO_8859_1), UTF_8);
    }

    private static List<String> diff(String from, String to) {
        List<String> old = from.lines().toList();
        List<String> now = to.lines().toList();
        if (old.size() + now.size() > COMPARED_LINES_MAX) {
            return List.of(
                    "(" + old.size() + " lines before and " + now.size() + " after, which is too many to compare)");
        }
        List<String> lines = DiffUtils.diff(old, now).getDeltas().stream()
                .flatMap(change -> Stream.concat(
                        change.getSource().getLines().stream().map(line -> "- " + line),
                        change.getTarget().getLines().stream().map(line -> "+ " + line)))
                .map(line -> line.length() > LINE_CHARS_MAX ? line.substring(0, LINE_CHARS_MAX) + "..." : line)
                .toList();
        return lines.size() <= DIFF_LINES_MAX
                ? lines
                : Stream.concat(
                                lines.stream().limit(DIFF_LINES_MAX),
                                Stream.of("(and " + (lines.size() - DIFF_LINES_MAX) + " more lines)"))
                        .toList();
    }
}
