package dev.belfry.health.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.belfry.node.agent.Agent;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Dashboard;
import dev.belfry.testing.Docs;
import dev.belfry.testing.Prometheus;
import dev.belfry.testing.Released;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.SysfsTree;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Two running services, one healthy and one failing and drifting, as a scraper and the dashboards see them. */
class MonitoringTest {
    private static final Path RULES = Tools.CHECKOUT.resolve("config/prometheus/belfry-rules.yaml");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Path HALF_RATE = Path.of("target/half-rate").toAbsolutePath();

    @RegisterExtension
    static final TestService HEALTHY = new TestService(
            TestService.withUcx(),
            "--belfry.ports.interval=500ms",
            "--belfry.links.interval=500ms",
            "--fault=half-rate-while=" + HALF_RATE,
            "--belfry.simulation.options=--node=1",
            "--spring.main.sources=" + SimpleMeterRegistry.class.getName());

    @RegisterExtension
    static final TestService TROUBLED = new TestService(
            "--fault=corrupt-payload",
            "--belfry.drift.interval=500ms",
            "--belfry.simulation.options=--node=2,--subnet=2",
            "--belfry.devices.expect=mlx5_0,mlx5_1",
            "--belfry.sysfs-root=" + SysfsTree.populatedInTarget().root());

    @BeforeAll
    static void makeEveryMetricExist() throws IOException {
        HEALTHY.admin().put("config", "mmioMode: db").ok();
        TROUBLED.admin().put("config?verify=none", "mmioMode: db").ok();
        Files.writeString(TROUBLED.publishedFile(), "");
        exercise();
        Stream.of(
                        "{'kind': 'write_combining', 'posts': 64}",
                        "{'kind': 'atomics', 'transport': 'rc_mlx5'}",
                        "{'kind': 'all_to_all', 'ranks': 3, 'blockBytes': 64, 'iterations': 1}",
                        "{'kind': 'tune', 'transport': 'rc_mlx5', 'rounds': 12, 'messages': 1}")
                .forEach(request -> run(HEALTHY, request.replace('\'', '"')));
    }

    @AfterEach
    void mendTheLink() throws IOException {
        if (Files.deleteIfExists(HALF_RATE)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !HEALTHY.reader()
                            .get("status")
                            .ok()
                            .at("/verdict/degraded")
                            .asBoolean());
        }
    }

    /** The runs that feed counters. A rate needs them both before and after a scrape. */
    private static void exercise() {
        run(HEALTHY, "{\"kind\": \"doorbell\"}");
        run(TROUBLED, "{\"kind\": \"doorbell\"}");
        failToReach();
    }

    /** The two nodes are in different subnets. */
    private static void failToReach() {
        Command.Result peer = Cli.of(HEALTHY)
                .run(
                        "peer",
                        TROUBLED.admin().url(),
                        "--peer-token-file",
                        TROUBLED.stateDir().resolve("admin.token"),
                        "--transport=rc_mlx5");
        assertThat(peer.out()).contains("peer_unreachable");
    }

    @Test
    void everyQueryOfEveryDashboardReturnsData(@TempDir Path directory) throws IOException {
        List<Dashboard.Query> unanswered = new ArrayList<>();
        for (Dashboard dashboard : Dashboard.all()) {
            unanswered.addAll(dashboard.queries(instance(HEALTHY)));
        }
        // The healthy node has no findings or faults to list, and no CXL device.
        Set<String> ofTrouble = Set.of("Findings", "Faults", "CXL errors");
        unanswered.removeIf(query -> ofTrouble.contains(query.title()));
        // FleetIT has the controller that answers these.
        unanswered.removeIf(query -> query.row().equals("Rollouts"));
        Dashboard.all()
                .forEach(dashboard -> dashboard.queries(instance(TROUBLED)).stream()
                        .filter(query -> ofTrouble.contains(query.title()))
                        .forEach(unanswered::add));

        List<Dashboard.Query> ofTheFleet = new ArrayList<>(Dashboard.fleet().queries(instance(HEALTHY)));
        ofTheFleet.removeIf(query -> query.row().equals("Rollouts"));

        Files.writeString(HALF_RATE, "");
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String[] nodes = {HEALTHY.admin().url(), TROUBLED.admin().url(), "http://127.0.0.1:" + silent.getLocalPort()
            };
            try (Prometheus whole = Prometheus.start(Files.createDirectory(directory.resolve("whole")), nodes);
                    Prometheus lean = Prometheus.startWith("prometheus-large-fleet.yaml", directory, nodes)) {
                await().atMost(PATIENCE)
                        .until(() -> Stream.of(whole, lean)
                                .allMatch(each -> each.query("belfry_revision").size() == 2));
                exercise();
                awaitAnswers(whole, unanswered);
                awaitAnswers(lean, ofTheFleet);
                // A node is silent only once its scrape has timed out.
                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(lean.query("belfry:node_verdict"))
                                .extracting(
                                        series -> series.at("/metric/instance").asString(),
                                        series -> series.at("/metric/outcome").asString())
                                .contains(
                                        tuple(instance(TROUBLED), "failed"),
                                        tuple("127.0.0.1:" + silent.getLocalPort(), "silent")));
                assertRulesReadTheSame(whole, lean);
                assertThatASilentNodesPageSaysSo(whole, "127.0.0.1:" + silent.getLocalPort());
            }
        }
    }

    private static void assertThatASilentNodesPageSaysSo(Prometheus prometheus, String node) throws IOException {
        assertThat(Dashboard.all().stream().flatMap(dashboard -> dashboard.queries(node).stream()))
                .filteredOn(query -> Set.of("Faults", "Findings").contains(query.title()))
                .hasSize(2)
                .allSatisfy(
                        query -> assertThat(prometheus.query(query.expression()).toString())
                                .contains("does not answer"));
    }

    private static void awaitAnswers(Prometheus prometheus, List<Dashboard.Query> unanswered) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            unanswered.removeIf(query -> query.answers(prometheus));
            assertThat(unanswered).isEmpty();
        });
    }

    /** The relabelling drops no series that an alert or a recording rule selects. */
    private static void assertRulesReadTheSame(Prometheus whole, Prometheus lean) {
        List<String> selectors = Pattern.compile("belfry_\\w+(\\{[^}]*})?")
                .matcher(Api.read(RULES))
                .results()
                .map(MatchResult::group)
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
        await().atMost(PATIENCE).untilAsserted(() -> {
            selectors.removeIf(selector ->
                    whole.query(selector).size() == lean.query(selector).size());
            assertThat(selectors).isEmpty();
        });
        assertThat(lean.query("belfry_probe_latency_seconds_bucket")).isEmpty();
    }

    @Test
    void eachEndCountsItsPairsWithAnotherNode() {
        String[] labels = {"device=mlx5_0", "transport=rc_mlx5", "outcome=failed", "simulated=true"};
        Map<TestService, Double> before = Stream.of(HEALTHY, TROUBLED)
                .collect(Collectors.toMap(
                        each -> each, each -> Scrape.of(each.admin()).sum("belfry_peer_pairs_total", labels)));
        failToReach();
        before.forEach((service, count) -> {
            Scrape scrape = Scrape.of(service.admin());
            assertThat(scrape.sum("belfry_peer_pairs_total", labels)).isEqualTo(count + 1);
            assertThat(scrape.sum("belfry_peer_pairs_total", "transport=ud_mlx5"))
                    .isZero();
        });
    }

    @Test
    void promtoolFindsNothingToCriticise(@TempDir Path directory) throws IOException {
        for (TestService service : List.of(HEALTHY, TROUBLED)) {
            Path scrape = Files.writeString(
                    directory.resolve("scrape"), Scrape.of(service.admin()).text());
            Command.Result lint = Command.of(
                            "sh", "-c", "\"$0\" check metrics <\"$1\"", Tools.tool("prometheus", "promtool"), scrape)
                    .run();
            assertThat(lint.ok() + lint.err()).isBlank();
        }
    }

    @Test
    void theReferenceListsEveryMetricAndTheRulesUseNoOther() throws IOException {
        Files.writeString(HALF_RATE, "");
        Set<String> listed = new TreeSet<>(Docs.firstColumn("reference/metrics.md"));
        listed.removeIf(name -> !name.matches("[a-z0-9_]+"));
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Stream.of(HEALTHY, TROUBLED)
                                .flatMap(each -> Scrape.of(each.admin()).metrics().stream())
                                .distinct())
                        .containsExactlyInAnyOrderElementsOf(listed));
        Released.assertKept(
                "metrics",
                Stream.of(HEALTHY, TROUBLED)
                        .flatMap(each -> Scrape.of(each.admin()).series().keySet().stream())
                        .map(series -> series.replaceAll("=\"(?:[^\"\\\\]|\\\\.)*\"", "")));
        listed.addAll(Docs.firstColumn("how-to/rollouts.md"));
        assertThat(Pattern.compile("(belfry_\\w+?)(?:_sum|_count)?\\b")
                        .matcher(Api.read(RULES))
                        .results()
                        .map(match -> match.group(1)))
                .isNotEmpty()
                .isSubsetOf(listed);
    }

    @Test
    void aProbesCountsAndTimesArriveAsTheAgentReportedThem() {
        JsonNode probe = run(
                        HEALTHY,
                        "{\"kind\": \"doorbell\", \"transport\": \"rc_mlx5\", \"mmioMode\": \"db_lock\", \"path\": \"verbs\"}")
                .at("/result/probes/0");
        Scrape scrape = Scrape.of(HEALTHY.admin());
        String[] labels = {
            "device=mlx5_0", "transport=rc_mlx5", "mmio_mode=db_lock", "bf_copy_mode=generic", "simulated=true"
        };

        assertThat(scrape.sum("belfry_probe_wqes_total", labels))
                .isEqualTo(probe.path("posted").asDouble())
                .isPositive();
        assertThat(scrape.sum("belfry_probe_doorbells_total", labels))
                .isEqualTo(probe.path("doorbells").asDouble());
        assertThat(scrape.sum("belfry_probe_completions_total", labels))
                .isEqualTo(probe.path("completed").asDouble());
        assertThat(scrape.sum("belfry_probe_errors_total", labels)).isZero();
        assertThat(scrape.sum("belfry_probe_latency_seconds_count", labels))
                .isEqualTo(probe.at("/latency/count").asDouble());
        assertThat(scrape.sum("belfry_probe_latency_seconds_sum", labels) * 1e9)
                .isCloseTo(probe.at("/latency/sumNs").asDouble(), within(0.5));
        assertThat(Scrape.of(TROUBLED.admin()).sum("belfry_probe_errors_total")).isPositive();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(Scrape.of(HEALTHY.admin()).sum("belfry_port_transmitted_bytes_total"))
                        .isPositive());
    }

    @Test
    void theLatestRunsFiguresAreExportedAndReplaceTheOnesBefore() {
        JsonNode point = run(HEALTHY, "{\"kind\": \"all_to_all\", \"ranks\": 2, \"blockBytes\": 128}")
                .at("/result/points/0");
        Scrape scrape = Scrape.of(HEALTHY.admin());
        assertThat(scrape.sum("belfry_probe_all_to_all_phase_seconds", "phase=exchange") * 1e9)
                .isCloseTo(point.at("/phases/exchangeNs").asDouble(), within(0.5));
        assertThat(scrape.text()).contains("ranks=\"2\"").doesNotContain("ranks=\"3\"");
        assertThat(scrape.sum("belfry_probe_write_combining_ratio", "bf_copy_mode=generic", "simulated=true"))
                .isOne();
        assertThat(scrape.sum("belfry_probe_atomics_checks", "outcome=passed")).isEqualTo(15);
        assertThat(scrape.sum("belfry_device_info", "model=ConnectX-7", "dpa=false"))
                .isOne();
        TROUBLED.reader().get("cxl").ok();
        assertThat(Scrape.of(TROUBLED.admin()).sum("belfry_cxl_errors_total", "severity=non_fatal"))
                .isEqualTo(3);
    }

    @Test
    void anApplyReplacesTheOldModesSeriesAndARefusalIsCounted() {
        Scrape before = Scrape.of(HEALTHY.admin());
        String digest = HEALTHY.admin()
                .patch("config", "transports: {ud_mlx5: {mmioMode: bf_post_mt}}")
                .ok()
                .path("settingsDigest")
                .asString();
        HEALTHY.admin()
                .patch("config", "transports: {rc_gda: {mmioMode: bf_post}}")
                .refused(422, "ignored_by_transport");
        Scrape after = Scrape.of(HEALTHY.admin());

        assertThat(after.sum("belfry_revision")).isEqualTo(before.sum("belfry_revision") + 1);
        assertThat(after.sum("belfry_settings_info")).isEqualTo(after.sum("belfry_settings_info", "digest=" + digest));
        for (String metric : List.of("belfry_configured_mode_info", "belfry_resolved_mode_info")) {
            assertThat(before.sum(metric, "transport=ud_mlx5", "mmio_mode=db")).isOne();
            assertThat(after.sum(metric, "transport=ud_mlx5"))
                    .isEqualTo(after.sum(metric, "transport=ud_mlx5", "mmio_mode=bf_post_mt"));
        }
        for (String outcome : List.of("outcome=applied", "outcome=refused")) {
            assertThat(after.sum("belfry_applies_total", outcome))
                    .isEqualTo(before.sum("belfry_applies_total", outcome) + 1);
        }
    }

    @Test
    void aScraperCanAskForOpenMetricsOrForSomeMetricsByName() {
        Api.Response open = HEALTHY.reader()
                .withHeader("Accept", "application/openmetrics-text;version=1.0.0")
                .get("/actuator/prometheus");
        assertThat(open.header("Content-Type")).startsWith("application/openmetrics-text");
        assertThat(open.body())
                .contains("# TYPE belfry_settings info", "# TYPE belfry_probe_latency_seconds histogram")
                .endsWith("# EOF\n");

        long revision = HEALTHY.admin()
                .patch("config", "transports: {dc_mlx5: {mmioMode: db}}")
                .ok()
                .path("revision")
                .asLong();
        String digest =
                HEALTHY.admin().get("config").ok().path("settingsDigest").asString();
        Scrape some = new Scrape(HEALTHY.reader()
                .get("/actuator/prometheus?includedNames=belfry_revision,belfry_settings,belfry_probe_latency_seconds")
                .body());
        assertThat(some.metrics())
                .containsExactlyInAnyOrder("belfry_revision", "belfry_settings_info", "belfry_probe_latency_seconds");
        assertThat(some.sum("belfry_revision")).isEqualTo((double) revision);
        assertThat(some.sum("belfry_settings_info", "digest=" + digest)).isOne();
    }

    @Test
    void anotherRegistrySeesEveryMetric() {
        SimpleMeterRegistry other = HEALTHY.bean(SimpleMeterRegistry.class);
        JsonNode probe = run(
                        HEALTHY,
                        "{\"kind\": \"doorbell\", \"transport\": \"rc_mlx5\", \"mmioMode\": \"bf_post\", \"path\": \"verbs\"}")
                .at("/result/probes/0");

        await().atMost(PATIENCE).untilAsserted(() -> {
            List<String> scraped = Scrape.of(HEALTHY.admin()).metrics().stream()
                    .filter(name -> !name.endsWith("_max"))
                    .map(name -> name.replaceAll("(_seconds)?(_total)?$", ""))
                    .toList();
            assertThat(other.getMeters().stream()
                            .map(meter -> meter.getId()
                                    .getName()
                                    .replaceAll("\\.seconds$", "")
                                    .replace('.', '_')))
                    .containsAll(scraped);
        });
        Timer latency = other.get("belfry.probe.latency")
                .tags("transport", "rc_mlx5", "mmio_mode", "bf_post")
                .timer();
        assertThat(latency.count()).isEqualTo(probe.at("/latency/count").asLong());
        assertThat(latency.totalTime(TimeUnit.NANOSECONDS))
                .isCloseTo(probe.at("/latency/sumNs").asDouble(), within(0.5));
        assertThat(latency.takeSnapshot().histogramCounts()).hasSize(16);
    }

    @Test
    void aScrapeDoesNotWaitForAStoppedAgent() {
        long agent = HEALTHY.bean(Agent.class).status().pid();
        Command.of("sh", "-c", "kill -STOP " + agent).run().ok();
        try {
            // A scrape that called the agent would time out, and the service would then kill it and call it down.
            assertThat(Scrape.of(HEALTHY.admin()).series())
                    .containsEntry("belfry_agent_up", 1.0)
                    .containsEntry("belfry_agent_restarts_total", 0.0);
        } finally {
            Command.of("sh", "-c", "kill -CONT " + agent).run().ok();
        }
    }

    private static JsonNode run(TestService service, String request) {
        return service.admin().post("runs?wait=true", request).ok();
    }

    private static String instance(TestService service) {
        return URI.create(service.admin().url()).getAuthority();
    }
}
