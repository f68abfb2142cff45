package dev.belfry.health.verdict;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Rail;
import dev.belfry.runs.probe.Evidence;
import dev.belfry.runs.probe.Missing;
import dev.belfry.runs.probe.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;

/**
 * The file that {@code belfry check} reads. It is {@code key=value} lines, because that command is a shell script that
 * starts no other program. It also carries the evidence, so that it outlasts a restart of the service.
 */
record VerdictFile(Path path) {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final Path UPTIME = Path.of("/proc/uptime");
    private static final int MISSING_LINES_MAX = 8;

    /** A {@code fault} line, in which the first release kept each fault. */
    record ReleasedFault(Probe probe, Instant at) {
        Evidence.Entry entry() {
            Rail rail = new Rail(probe.device(), requireNonNullElse(probe.port(), 1));
            return Evidence.Entry.of(
                    new Combination(
                            rail,
                            probe.transport(),
                            probe.path(),
                            probe.mmioMode(),
                            probe.bfCopyMode(),
                            false,
                            Addressing.DEFAULT),
                    probe,
                    null,
                    at);
        }
    }

    /** {@code freshFor} is the time from now until the verdict goes stale, if it ever does. */
    void write(Verdict verdict, Optional<Duration> freshFor, Collection<Evidence.Entry> evidence) throws IOException {
        StringBuilder text = new StringBuilder();
        BiConsumer<String, Object> line =
                (key, value) -> text.append(key).append('=').append(value).append('\n');
        line.accept("boot", bootId());
        line.accept("outcome", verdict.outcome().word());
        line.accept("at", requireNonNull(verdict.at()).truncatedTo(ChronoUnit.SECONDS));
        line.accept("revision", verdict.revision());
        line.accept("simulated", verdict.simulated());
        line.accept("required", verdict.required());
        line.accept("passed", verdict.passed());
        if (freshFor.isPresent()) {
            // A shell can read the uptime with no other program, but not the time of day.
            double uptime = Double.parseDouble(Files.readString(UPTIME).split(" ")[0]);
            line.accept("stale_at_uptime", Math.round(uptime + freshFor.get().toMillis() / 1000.0));
        }
        verdict.findings().stream()
                .map(Verdict::describe)
                .distinct()
                .forEach(finding -> line.accept("finding", Text.printable(finding)));
        Missing.describe(verdict.missing().stream()
                        .filter(each ->
                                each.cause() == Missing.Cause.UNPROBED || each.cause() == Missing.Cause.INCONCLUSIVE)
                        .toList())
                .stream()
                .limit(MISSING_LINES_MAX)
                .forEach(missing -> line.accept("missing", Text.printable(missing)));
        line.accept(
                "json",
                Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(verdict));
        evidence.forEach(entry -> line.accept("evidence", Json.MAPPER.writeValueAsString(entry)));
        WholeFile.createDirectories(requireNonNull(path.getParent()));
        WholeFile.write(path, text.toString().getBytes(UTF_8), WholeFile.READABLE);
        Files.deleteIfExists(failedMark());
    }

    /**
     * For a verdict that cannot be written, as on a full disk. The old one must not stand, so a fault is told by a file's
     * name, which takes no room, and any other outcome leaves {@code belfry check} with none.
     */
    void markInstead(Verdict.Outcome outcome) throws IOException {
        if (outcome != Verdict.Outcome.FAILED) {
            Files.deleteIfExists(path);
            Files.deleteIfExists(failedMark());
        } else if (Files.exists(path)) {
            Files.move(path, failedMark(), StandardCopyOption.ATOMIC_MOVE);
        } else if (!Files.exists(failedMark())) {
            Files.createFile(failedMark());
        }
    }

    /**
     * What was recorded since the node last booted, on the same kind of device. A file that cannot be read has none. A
     * mark is older than the fault that it tells of, so only its faults count.
     */
    List<Evidence.Entry> evidence(boolean simulated) {
        return Files.exists(path)
                ? read(path, simulated)
                : read(failedMark(), simulated).stream()
                        .filter(Evidence.Entry::fault)
                        .toList();
    }

    private static List<Evidence.Entry> read(Path file, boolean simulated) {
        try {
            List<String> lines = Files.readAllLines(file);
            return !lines.containsAll(List.of("boot=" + bootId(), "simulated=" + simulated))
                    ? List.of()
                    : Stream.concat(
                                    values(lines, "fault=", ReleasedFault.class).map(ReleasedFault::entry),
                                    values(lines, "evidence=", Evidence.Entry.class))
                            .toList();
        } catch (IOException | JacksonException e) {
            return List.of();
        }
    }

    private static <T> Stream<T> values(List<String> lines, String key, Class<T> type) {
        return lines.stream()
                .filter(line -> line.startsWith(key))
                .map(line -> Json.MAPPER.readValue(line.substring(key.length()), type))
                .filter(Objects::nonNull);
    }

    private Path failedMark() {
        return path.resolveSibling(path.getFileName() + ".failed." + bootId());
    }

    private static String bootId() {
        try {
            return Files.readString(BOOT_ID).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
