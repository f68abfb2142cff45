package dev.belfry.health.verdict;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Digest;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.Missing;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.node.platform.Boot;
import dev.belfry.runs.probe.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;

/**
 * The file that {@code belfry check} reads. It is {@code key=value} lines, because that command is a shell script. It
 * says which files and ports the verdict is about, and carries the evidence over a restart of the service.
 *
 * @param sysfs the directory that has an entry for each RDMA device
 */
record VerdictFile(Path path, Path sysfs) {
    private static final Logger LOG = LoggerFactory.getLogger(VerdictFile.class);
    private static final int MISSING_LINES_MAX = 8;

    /** A {@code fault} line, in which release 0.1.0 stored each fault. */
    record StoredFault(Probe probe, Instant at) {
        ProbeEvidence evidence() {
            Rail rail = new Rail(probe.device(), requireNonNullElse(probe.port(), 1));
            Combination way = new Combination(
                    rail,
                    probe.transport(),
                    probe.path(),
                    probe.mmioMode(),
                    probe.bfCopyMode(),
                    false,
                    Addressing.DEFAULT);
            return probe.asEvidence(way, "", at, 0);
        }
    }

    void write(Verdict verdict, OptionalLong staleAtUptimeMs, Snapshot about) throws IOException {
        StringBuilder text = new StringBuilder();
        BiConsumer<String, Object> line =
                (key, value) -> text.append(key).append('=').append(value).append('\n');
        line.accept("boot", Boot.id());
        line.accept("outcome", verdict.outcome().word());
        line.accept("at", requireNonNull(verdict.at()).truncatedTo(ChronoUnit.SECONDS));
        line.accept("revision", verdict.revision());
        line.accept("simulated", verdict.simulated());
        line.accept("degraded", verdict.degraded());
        line.accept("required", verdict.required());
        line.accept("passed", verdict.passed());
        staleAtUptimeMs.ifPresent(ms -> line.accept("stale_at_uptime", Math.round(ms / 1000.0)));
        describeSubject(about, (key, value) -> line.accept(key, value.replace('\n', '?')));
        verdict.findings().stream()
                .map(Verdict::describe)
                .distinct()
                .forEach(finding -> line.accept("finding", Text.printable(finding)));
        Missing.describe(withNoFinding(verdict)).stream()
                .limit(MISSING_LINES_MAX)
                .forEach(missing -> line.accept("missing", Text.printable(missing)));
        line.accept(
                "json",
                Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(verdict));
        about.evidence()
                .probes()
                .values()
                .forEach(probe -> line.accept("evidence", Json.MAPPER.writeValueAsString(probe)));
        about.evidence().jobs().values().forEach(job -> line.accept("job", Json.MAPPER.writeValueAsString(job)));
        WholeFile.createDirectories(requireNonNull(path.getParent()));
        WholeFile.write(path, text.toString().getBytes(UTF_8), WholeFile.READABLE);
        Files.deleteIfExists(failedMark());
    }

    /** The missing evidence that no finding already describes. */
    private static List<Missing> withNoFinding(Verdict verdict) {
        Set<String> said = verdict.findings().stream().map(Finding::message).collect(Collectors.toSet());
        return verdict.missing().stream()
                .filter(each -> each.cause() != Missing.Cause.FAILED && each.cause() != Missing.Cause.RAIL_LOST)
                .filter(each -> !said.contains(each.reason()))
                .filter(each -> verdict.outcome() != Verdict.Outcome.FAILED || each.cause() != Missing.Cause.NO_JOB)
                .toList();
    }

    /** The files, modes and ports that were judged, which {@code belfry check} compares with what it finds. */
    private void describeSubject(Snapshot about, BiConsumer<String, String> line) {
        Map<Path, Optional<byte[]>> files = new TreeMap<>();
        for (Build build : about.builds()) {
            build.ucx().files().forEach(own -> files.putIfAbsent(Path.of(own), Optional.empty()));
            build.files().all().forEach(file -> files.put(Path.of(file.path()), Optional.of(file.bytes())));
        }
        about.published()
                .files()
                .forEach(file -> files.put(
                        file.path(), Optional.ofNullable(file.actual()).map(bytes -> bytes.getBytes(ISO_8859_1))));
        files.forEach((file, bytes) -> {
            if (bytes.isPresent()) {
                line.accept("sha256", Digest.sha256(bytes.get()) + "  " + file);
            } else if (Files.isReadable(file) || !Files.exists(file)) {
                line.accept("absent", file.toString());
            }
        });
        about.published()
                .modes()
                .forEach((file, mode) -> line.accept("mode", Integer.toOctalString(mode) + " " + file));
        line.accept("sysfs", sysfs.toString());
        about.node().activeRails().stream()
                .filter(rail -> requireNonNull(about.reading()).ports().containsKey(rail))
                .forEach(rail -> line.accept("active", rail.device() + "/ports/" + rail.port()));
    }

    /**
     * Withdraws the verdict file when a new verdict cannot be written, as on a full disk. For a failure the file is
     * renamed, which needs no space, and {@code belfry check} reads the new name as the failure. Any other outcome
     * leaves no verdict.
     */
    void markInstead(Verdict.Outcome outcome) {
        try {
            if (outcome != Verdict.Outcome.FAILED) {
                Files.deleteIfExists(path);
                Files.deleteIfExists(failedMark());
            } else if (Files.exists(path)) {
                Files.move(path, failedMark(), StandardCopyOption.ATOMIC_MOVE);
            } else if (!Files.exists(failedMark())) {
                Files.createFile(failedMark());
            }
        } catch (IOException e) {
            LOG.debug("Cannot mark {} either. With no lease, it gives no pass.", path, e);
        }
    }

    /**
     * The evidence that was saved since the node last booted, by a service that was simulated or real as this one is. A
     * file that cannot be read gives none. A file that {@link #markInstead} renamed was written before the fault was
     * found, so its passes do not count.
     */
    Evidence evidence(boolean simulated) {
        if (Files.exists(path)) {
            return read(path, simulated);
        }
        Evidence marked = read(failedMark(), simulated);
        return Evidence.NONE.with(
                marked.probes().values().stream().filter(ProbeEvidence::fault).toList(),
                marked.jobs().values().stream().filter(JobEvidence::fault).toList());
    }

    private static Evidence read(Path file, boolean simulated) {
        try {
            List<String> lines = Files.readAllLines(file);
            if (!lines.containsAll(List.of("boot=" + Boot.id(), "simulated=" + simulated))) {
                return Evidence.NONE;
            }
            return Evidence.NONE.with(
                    Stream.concat(
                                    values(lines, "fault=", StoredFault.class).map(StoredFault::evidence),
                                    values(lines, "evidence=", ProbeEvidence.class))
                            .toList(),
                    values(lines, "job=", JobEvidence.class).toList());
        } catch (IOException | JacksonException e) {
            return Evidence.NONE;
        }
    }

    private static <T> Stream<T> values(List<String> lines, String key, Class<T> type) {
        return lines.stream()
                .filter(line -> line.startsWith(key))
                .map(line -> Json.MAPPER.readValue(line.substring(key.length()), type))
                .filter(Objects::nonNull);
    }

    private Path failedMark() {
        return path.resolveSibling(path.getFileName() + ".failed." + Boot.id());
    }
}
