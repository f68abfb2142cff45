package dev.belfry.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The revisions that a service has acknowledged, and the checks that it has kept and published them. A thread stands in
 * for jobs that are starting, and reads the published file all the while.
 */
final class Acknowledged implements AutoCloseable {
    static final List<String> MODES = List.of("db", "bf_post_mt", "auto");

    private static final Pattern BLOCK = Pattern.compile("""
            # BEGIN Belfry: edits inside this block are overwritten. Use belfry config set. Revision (\\d+).
            \\[Belfry managed settings]
            UCX_IB_MMIO_MODE=(\\w+)
            # END Belfry
            """);

    private final Path state;
    private final Path scratch;
    private final NavigableMap<Long, String> modes = new TreeMap<>();
    private final Thread job = new Thread(this::readAsJobsDo);
    private final Set<String> seenByJobs = new HashSet<>();

    /** What a job may have read since the last check: the revision then in force, and each one tried since. */
    private final Set<String> allowed = new HashSet<>();

    private String site = "";
    private String inFlight;

    /** Writes the site's lines, makes revisions 1 to 3 with one of {@link #MODES} each, and starts the jobs. */
    Acknowledged(Path state, Path scratch) throws IOException {
        this.state = state;
        this.scratch = scratch;
        Files.createDirectories(conf().getParent());
        appendSiteLine("[Site]\nUCX_IB_SL=1");
        MODES.forEach(mode -> put(mode, "none").ok());
        job.start();
    }

    long revision() {
        return modes.isEmpty() ? 0 : modes.lastKey();
    }

    /** A mode other than the one in force. */
    String otherMode(int choice) {
        return MODES.get((MODES.indexOf(modes.get(revision())) + 1 + choice % 2) % MODES.size());
    }

    /** The mode that a job which starts now would get. */
    String modeOfJobs() {
        return read(conf()).replaceAll("(?s).*UCX_IB_MMIO_MODE=(\\w+).*", "$1");
    }

    Api.Response put(String mode, String verify) {
        return attempt(mode, api -> api.put("config?verify=" + verify, "mmioMode: " + mode));
    }

    Api.Response rollBack(String mode, String query) {
        return attempt(mode, api -> api.post("revisions/" + (MODES.indexOf(mode) + 1) + "/restore?" + query, null));
    }

    private Api.Response attempt(String mode, Function<Api, Api.Response> request) {
        inFlight = mode;
        allowed.add(describe(revision() + 1, mode, site));
        Api.Response response = request.apply(Api.admin(state));
        if (response.status() == 200) {
            assertThat(response.json().get("revision").asLong()).isEqualTo(revision() + 1);
            modes.put(revision() + 1, mode);
        }
        return response;
    }

    /** After a kill, the apply that got no answer may have been committed. */
    void settleInFlight() {
        if (Api.admin(state).get("config").ok().get("revision").asLong() == revision() + 1) {
            modes.put(revision() + 1, inFlight);
        }
    }

    void appendSiteLine(String line) throws IOException {
        String whole = Files.exists(conf()) ? Files.readString(conf()) : "";
        site += line + "\n";
        allowed.add(describe(revision(), modes.get(revision()), site));
        replace(whole + line + "\n");
    }

    /** Changes the mode inside the block, runs {@code meanwhile}, and puts the file back. */
    void editBlock(String mode, Runnable meanwhile) throws IOException {
        String whole = Files.readString(conf());
        allowed.add(describe(revision(), mode, site));
        replace(whole.replaceFirst("(?<=settings]\nUCX_IB_MMIO_MODE=)\\w+", mode));
        meanwhile.run();
        replace(whole);
    }

    private void replace(String text) throws IOException {
        Files.move(Files.writeString(conf().resolveSibling("next"), text), conf(), StandardCopyOption.ATOMIC_MOVE);
    }

    /** The API, the files and the database all have the last acknowledged revision, and jobs saw nothing stray. */
    void check() {
        check(true);
    }

    void check(boolean databaseToo) {
        assertPublished(state, modes);
        if (databaseToo) {
            assertRecorded(state, modes);
        }
        synchronized (seenByJobs) {
            assertThat(seenByJobs).as("what jobs read").isSubsetOf(allowed);
            seenByJobs.clear();
        }
        allowed.clear();
        allowed.add(describe(revision(), modes.get(revision()), site));
    }

    /** Checks a service on a copy of the state from within the last apply. Tells whether it has kept that apply. */
    boolean checkCopy(Path copy) {
        boolean kept = Api.admin(copy).get("config").ok().get("revision").asLong() == revision();
        assertPublished(copy, modes.headMap(revision(), kept));
        assertRecorded(copy, modes.headMap(revision(), kept));
        return kept;
    }

    private void assertPublished(Path directory, NavigableMap<Long, String> expected) {
        String mode = expected.lastEntry().getValue();
        JsonNode status = Api.admin(directory).get("status").ok();
        assertThat(status.get("revision").asLong()).isEqualTo(expected.lastKey());
        assertThat(status.at("/settings/mmioMode").asString()).isEqualTo(mode);
        assertThat(describe(read(directory.resolve("ucx/ucx.conf"))))
                .isEqualTo(describe(expected.lastKey(), mode, site));
        assertThat(directory.resolve("ucx/ucx.env")).hasContent("UCX_IB_MMIO_MODE=" + mode);
    }

    private void assertRecorded(Path directory, NavigableMap<Long, String> expected) {
        List<String> rows = expected.entrySet().stream()
                .map(row -> row.getKey() + " 1 " + row.getValue())
                .toList();
        // A copy is torn if the service records a verdict meanwhile.
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(10))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(rowsOfTheFileAlone(directory))
                        .as("belfry.db")
                        .isEqualTo(rows));
    }

    private List<String> rowsOfTheFileAlone(Path directory) throws IOException, SQLException {
        Path copy = Files.copy(
                directory.resolve("belfry.db"), scratch.resolve("copy.db"), StandardCopyOption.REPLACE_EXISTING);
        List<String> rows = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + copy);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT number, committed, document ->> '$.settings.mmioMode' FROM revision")) {
            while (row.next()) {
                rows.add(row.getString(1) + " " + row.getString(2) + " " + row.getString(3));
            }
        }
        return rows;
    }

    private Path conf() {
        return state.resolve("ucx/ucx.conf");
    }

    private void readAsJobsDo() {
        while (!Thread.currentThread().isInterrupted()) {
            synchronized (seenByJobs) {
                seenByJobs.add(read(conf()).transform(Acknowledged::describe));
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static String describe(String file) {
        Matcher block = BLOCK.matcher(file);
        return block.find()
                ? describe(Long.parseLong(block.group(1)), block.group(2), block.replaceFirst(""))
                : "no whole block in " + file;
    }

    private static String describe(long revision, String mode, String site) {
        return "revision " + revision + ", " + mode + ", with " + site;
    }

    /** Not through a channel, which an interrupt would close. */
    private static String read(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            return e.toString();
        }
    }

    @Override
    public void close() {
        job.interrupt();
    }
}
