package dev.belfry.health.metrics;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Dashboard;
import dev.belfry.testing.Tools;
import java.awt.Rectangle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The dashboards and rules in config/, with no service running. */
class MonitoringFilesTest {
    private static final Path RULES = Tools.CHECKOUT.resolve("config/prometheus/belfry-rules.yaml");
    private static final List<Path> CASES = List.of(
            RULES.resolveSibling("belfry-rules.test.yaml"), RULES.resolveSibling("belfry-fleet-rules.test.yaml"));

    @Test
    void theDashboardsMatchGrafanasSchema() throws IOException {
        checkSchema(Dashboard.all().stream().map(Dashboard::file).toList()).ok();
    }

    @Test
    void theSchemaCheckCatchesMisspeltKeysAndValues(@TempDir Path directory) throws IOException {
        Path planted = Files.writeString(
                directory.resolve("planted.json"),
                Api.read(Dashboard.DIRECTORY.resolve("belfry-node.json"))
                        .replaceFirst("\"graphTooltip\"", "\"graphToolTip\"")
                        .replaceFirst("\"absolute\"", "\"absolut\"")
                        .replaceFirst("\"showLegend\"", "\"showLegnd\"")
                        .replaceFirst("\"fillOpacity\"", "\"filOpacity\""));
        Command.Result result = checkSchema(List.of(planted));
        assertThat(result.status()).isOne();
        assertThat(result.out()).contains("graphToolTip", "\"absolut\"", "showLegnd", "filOpacity");
    }

    @ParameterizedTest
    @MethodSource("dev.belfry.testing.Dashboard#all")
    void everyPanelHasADescriptionAUnitAndAPlaceOfItsOwn(Dashboard dashboard) {
        assertThat(dashboard.json().at("/templating/list").findValuesAsString("name"))
                .contains("datasource", "node", "device", "transport");
        assertThat(dashboard.panels().stream().map(panel -> panel.path("id"))).doesNotHaveDuplicates();
        List<Rectangle> taken = new ArrayList<>();
        for (JsonNode panel : dashboard.panels()) {
            String title = panel.path("title").asString();
            JsonNode at = panel.path("gridPos");
            Rectangle place = new Rectangle(
                    at.path("x").asInt(),
                    at.path("y").asInt(),
                    at.path("w").asInt(),
                    at.path("h").asInt());
            assertThat(place.getMaxX()).as(title).isLessThanOrEqualTo(24);
            assertThat(taken).as(title).noneMatch(place::intersects);
            taken.add(place);
            if (panel.has("targets")) {
                assertThat(panel.path("description").asString("")).as(title).endsWith(".");
                assertThat(panel.at("/fieldConfig/defaults/unit").asString(""))
                        .as(title)
                        .isNotEmpty();
                assertThat(panel.at("/datasource/uid").asString("")).as(title).isEqualTo("${datasource}");
            }
        }
    }

    /** At 1,440 pixels with Grafana's menu docked, the 24 columns of the grid have about 1,100. */
    @ParameterizedTest
    @MethodSource("dev.belfry.testing.Dashboard#all")
    void everyColumnOfATableFitsALaptopsScreen(Dashboard dashboard) {
        for (JsonNode table : ofType(dashboard, "table")) {
            int byDefault = table.at("/fieldConfig/defaults/custom/minWidth").asInt(150);
            int needed = table.at("/transformations/0/options/renameByName")
                    .valueStream()
                    .mapToInt(column -> override(table, column.asString(), "custom.minWidth")
                            .asInt(byDefault))
                    .sum();
            assertThat(needed)
                    .as(table.path("title").asString())
                    .isBetween(1, table.at("/gridPos/w").asInt() * 1100 / 24 - 24);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.belfry.testing.Dashboard#all")
    void countsAreWholeNumbers(Dashboard dashboard) {
        assertThat(dashboard.queries("node"))
                .noneMatch(query -> query.expression().contains("increase(")
                        && !query.expression().startsWith("round("));
    }

    @Test
    void theFleetsPanelsReadRecordingRulesAndItsTablesOfNodesAreLimited() {
        List<String> recorded = matches("- record: (\\S+)", RULES);
        for (Dashboard.Query query : Dashboard.fleet().queries("node")) {
            if (!query.row().equals("Rollouts")) {
                assertThat(matches("(belfry[\\w:]+)", query.expression()))
                        .as(query.title())
                        .isNotEmpty()
                        .isSubsetOf(recorded);
            }
            if (!query.row().isEmpty() && query.labels().contains("instance")) {
                assertThat(query.expression()).as(query.title()).matches("(topk|bottomk)\\(\\d{2,3}, .*");
            }
        }
    }

    @Test
    void eachRowOfTroubleLinksToItsNodeAndToACopyOfItsRunbookEntry() {
        Map<String, String> entries = new HashMap<>();
        for (JsonNode text : ofType(Dashboard.fleet(), "text")) {
            String alert = text.path("title").asString();
            entries.put(text.path("id").asString(), alert);
            assertThat(matches(
                            "(?s)## " + alert + "\n\n(.*?)\\s*(?:\n## |$)", Tools.CHECKOUT.resolve("docs/runbook.md")))
                    .as("the panel %s has the text of docs/runbook.md", alert)
                    .containsExactly(text.at("/options/content").asString());
        }
        Map<String, JsonNode> tables = ofType(Dashboard.fleet(), "table").stream()
                .collect(toMap(table -> table.path("title").asString(), table -> table));
        Map.of(
                        "Silent nodes",
                        "BelfryNodeSilent",
                        "Degraded rails",
                        "BelfryRailDegraded",
                        "Drifting nodes",
                        "BelfryDrift",
                        "Failures between nodes",
                        "BelfryPeerFailing",
                        "Latency outliers",
                        "BelfryLatencyOutlier",
                        "Nodes that failed a rollout",
                        "BelfryRolloutStopped")
                .forEach((title, alert) -> {
                    String links = override(tables.get(title), "Node", "links").toString();
                    assertThat(links).contains("/d/belfry-node?var-node=");
                    assertThat(matches("viewPanel=(\\d+)", links))
                            .map(entries::get)
                            .contains(alert);
                });

        // In this table a row's value is the id of its entry's panel.
        JsonNode failing = tables.get("Failing nodes");
        assertThat(override(failing, "Node", "links").toString()).contains("/d/belfry-node?var-node=");
        assertThat(override(failing, "Runbook", "links").toString()).contains("viewPanel=${__value.raw}");
        assertThat(matches("(\\d+) \\* belfry:", failing.at("/targets/0/expr").asString()))
                .map(entries::get)
                .containsExactly("BelfryRailLost", "BelfryProbeFailing");
    }

    @Test
    void theChartsValuesForALargeFleetHaveTheSameRelabelling() {
        String plain =
                Api.read(RULES.resolveSibling("prometheus-large-fleet.yaml")).replace("source_labels", "sourceLabels");
        JsonNode relabelling =
                Json.MAPPER.valueToTree(new Yaml().load(plain)).at("/scrape_configs/0/metric_relabel_configs");
        JsonNode values = Json.MAPPER.valueToTree(
                new Yaml().load(Api.read(RULES.resolveSibling("helm-values-large-fleet.yaml"))));
        assertThat(relabelling).isNotEmpty();
        assertThat(values.at("/podMonitor/metricRelabelings")).isEqualTo(relabelling);
        assertThat(values.at("/serviceMonitor/metricRelabelings")).isEqualTo(relabelling);
    }

    /** Grafana gives "No data" the colour of the first step. */
    @Test
    void noPanelIsGreenForLackOfData() throws IOException {
        assertThat(Dashboard.all().stream().flatMap(dashboard -> dashboard.panels().stream()))
                .filteredOn(panel -> panel.path("type").asString().equals("stat"))
                .extracting(panel -> panel.at("/fieldConfig/defaults/thresholds/steps/0/color")
                        .asString(""))
                .isNotEmpty()
                .doesNotContain("green");
    }

    @Test
    void theRulesPassTheirCases() {
        Command.of(Tools.tool("prometheus", "promtool"), "test", "rules", CASES)
                .run()
                .ok();
    }

    @Test
    void everyAlertHasACaseInWhichItFiresAndARunbookEntry() {
        List<String> alerts = matches("- alert: (\\w+)", RULES);
        assertThat(alerts).isNotEmpty();
        assertThat(CASES.stream().flatMap(file -> matches("- alertname: (\\w+)\n.*\n +exp_alerts:\n", file).stream()))
                .containsAll(alerts);
        assertThat(matches("(?m)^## (Belfry\\w+)$", Tools.CHECKOUT.resolve("docs/runbook.md")))
                .containsExactlyInAnyOrderElementsOf(alerts);
        assertThat(matches("runbook: docs/runbook.md#(\\w+)", RULES))
                .isEqualTo(alerts.stream()
                        .map(alert -> alert.toLowerCase(Locale.ROOT))
                        .toList());
    }

    private static List<JsonNode> ofType(Dashboard dashboard, String type) {
        return dashboard.panels().stream()
                .filter(panel -> panel.path("type").asString().equals(type))
                .toList();
    }

    /** What a table sets for one of its columns, or a missing node. */
    private static JsonNode override(JsonNode table, String column, String property) {
        return table.at("/fieldConfig/overrides")
                .valueStream()
                .filter(override -> override.at("/matcher/options").asString().equals(column))
                .flatMap(override -> override.path("properties").valueStream())
                .filter(each -> each.path("id").asString().equals(property))
                .map(each -> each.path("value"))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    private static List<String> matches(String regex, Path file) {
        return matches(regex, Api.read(file));
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static Command.Result checkSchema(List<Path> dashboards) {
        Path tools = Tools.CHECKOUT.resolve(".tools/grafana-schema");
        Tools.require(tools.resolve("node_modules/@grafana/schema"));
        return Command.of("node", Tools.CHECKOUT.resolve("service/src/test/grafana/check.mjs"), tools, dashboards)
                .run();
    }
}
