package dev.belfry.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Dashboard;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** What the chart renders. FleetIT installs it. */
class ChartTest {
    @TempDir
    static Path home;

    @Test
    void itLintsAndHasTheProjectsVersion() {
        helm("lint", "--strict", Kubernetes.CHART).ok();

        Matcher version =
                Pattern.compile("(?m)^  <version>(.*)</version>").matcher(Api.read(Tools.CHECKOUT.resolve("pom.xml")));
        assertThat(version.find()).isTrue();
        assertThat(Api.read(Kubernetes.CHART.resolve("Chart.yaml")))
                .contains("\nappVersion: " + version.group(1) + "\n");
    }

    @Test
    void everyContainerIsConfinedAndOnlyTheAgentGetsTheDevice() {
        List<JsonNode> objects = render();
        Map<String, JsonNode> containers = containers(objects);

        assertThat(containers).containsOnlyKeys("own-host-paths", "service", "agent", "controller", "clean-up");
        assertThat(containers.values())
                .allSatisfy(container -> assertThat(
                                container.path("securityContext").toString())
                        .contains(
                                "\"privileged\":false",
                                "\"allowPrivilegeEscalation\":false",
                                "\"readOnlyRootFilesystem\":true",
                                "\"drop\":[\"ALL\"]"));
        assertThat(containers.get("own-host-paths").at("/securityContext/capabilities/add"))
                .hasToString("[\"CHOWN\"]");
        assertThat(containers.get("agent").at("/securityContext/capabilities/add"))
                .hasToString("[\"IPC_LOCK\"]");
        assertThat(having(containers, "\"add\"")).containsExactly("agent", "own-host-paths");
        assertThat(having(containers, "\"runAsUser\":0")).containsExactly("agent", "own-host-paths");
        assertThat(having(containers, "\"rdma/hca_shared_devices_a\":1")).containsExactly("agent");
        assertThat(having(containers, "serviceaccount")).containsExactly("clean-up", "controller", "service");
        assertThat(objects)
                .noneMatch(object -> object.path("apiVersion").asString().startsWith("monitoring."));
    }

    @Test
    void aSimulatedPodAsksForNoDeviceAndPublishesWhereNoRealJobReads() throws IOException {
        JsonNode job = Json.MAPPER.valueToTree(
                new Yaml().load(Files.readString(Tools.CHECKOUT.resolve("helm/examples/job.yaml"))));
        String jobsPath = job.at("/spec/volumes/0/hostPath/path").toString();
        List<JsonNode> simulated = render("--set=simulate=true");

        assertThat(only(render(), "DaemonSet").findValues("hostPath").toString())
                .contains(jobsPath);
        assertThat(only(simulated, "DaemonSet").findValues("hostPath").toString())
                .doesNotContain(jobsPath, "\"/var/lib/belfry\"");
        assertThat(containers(simulated).get("agent").toString()).doesNotContain("rdma/", "IPC_LOCK", "runAsUser");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            simulated=true                                       | simulated
            simulateProfile=connectx9                            | connectx7
            hostPaths.state=/var/lib                             | hostPaths/state
            hostPaths.publish=/var/lib/belfry/..                 | hostPaths/publish
            hostPaths.publish=/var/lib/belfry                    | must differ
            agent=null                                           | missing property 'agent'
            image.digest=latest                                  | image/digest
            taintFailedNodes.maxNodes=all                        | maxNodes
            agent.rdmaResources={hca}                            | rdmaResources
            metrics.port=9476                                    | must differ
            podMonitor.enabled=true,serviceMonitor.enabled=true  | not both
            """)
    void aMistakeInTheValuesIsRefused(String values, String words) {
        Command.Result result = helm("template", "belfry", Kubernetes.CHART, "--set=" + values);

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(words);
    }

    @Test
    void aPlatformTeamsValuesReachThePods() {
        String digest = "sha256:" + "0".repeat(64);
        List<JsonNode> objects = render(
                "--set=image.digest=" + digest + ",seLinuxOptions.type=spc_t,agent.rdmaResources={rdma/a,rdma/b}",
                "--set-json=podLabels={\"team\": \"hpc\", \"app.kubernetes.io/name\": \"other\"}",
                "--set-json=affinity={\"nodeAffinity\": {}}");
        JsonNode pod = only(objects, "DaemonSet").at("/spec/template");

        assertThat(containers(objects).values())
                .allMatch(container -> container.path("image").asString().endsWith("@" + digest));
        assertThat(containers(objects).get("agent").at("/resources/limits").propertyNames())
                .containsExactly("memory", "rdma/a", "rdma/b");
        assertThat(pod.at("/metadata/labels").toString())
                .contains("\"team\":\"hpc\"")
                .doesNotContain("other");
        assertThat(pod.at("/spec/affinity").has("nodeAffinity")).isTrue();
        assertThat(pod.at("/spec/securityContext/seLinuxOptions/type").asString())
                .isEqualTo("spc_t");
    }

    @Test
    void asASubchartItCanBeSwitchedOff() throws IOException {
        Path parent = Files.createDirectories(home.resolve("parent/charts")).getParent();
        Files.writeString(parent.resolve("Chart.yaml"), "{apiVersion: v2, name: parent, version: 1.0.0}");
        helm("package", Kubernetes.CHART, "--destination", parent.resolve("charts"))
                .ok();

        assertThat(render(parent, "--set=belfry.enabled=true,global.a=b")).isNotEmpty();
        assertThat(render(
                        parent,
                        "--set=belfry.enabled=false,belfry.podMonitor.enabled=true,belfry.dashboards.enabled=true"))
                .isEmpty();
    }

    @Test
    void theControllerHasADisruptionBudgetWhereItHasReplicas() {
        List<JsonNode> objects = render();
        assertThat(only(objects, "PodDisruptionBudget").at("/spec/selector"))
                .isEqualTo(only(objects, "Deployment").at("/spec/selector"));
        assertThat(render("--set=controller.replicas=1").toString()).doesNotContain("PodDisruptionBudget");
    }

    @Test
    void withAJobImageTheAgentRunsThereFromACopyThatAnInitContainerMakes() {
        Map<String, JsonNode> containers = containers(render("--set=jobImage=registry/job:1"));
        JsonNode copy = containers.get("copy-agent");
        String home = copy.at("/command/1").asString();

        assertThat(having(containers, "registry/job:1")).containsExactly("agent");
        assertThat(having(containers, "\"mountPath\":\"" + home + "\"")).containsExactly("agent", "copy-agent");
        assertThat(containers.get("agent").at("/command/0").asString()).isEqualTo(home + "/bin/belfry-agent");
        assertThat(Tools.CHECKOUT.resolve(copy.at("/command/0").asString().replace("/opt/belfry", "packaging")))
                .isExecutable();
    }

    @Test
    void nullTakesAwayResourcesAndAnnotations() {
        List<JsonNode> objects = render("--set=agent.resources=null,service.resources=null,podAnnotations=null");

        assertThat(containers(objects).get("agent").get("resources"))
                .hasToString("{\"limits\":{\"rdma/hca_shared_devices_a\":1}}");
    }

    @ParameterizedTest
    @CsvSource({"podMonitor, PodMonitor, podMetricsEndpoints", "serviceMonitor, ServiceMonitor, endpoints"})
    void eachMonitorScrapesTheMetricsPort(String value, String kind, String endpoints) {
        JsonNode monitor = only(
                render(
                        "--set=%1$s.enabled=true,%1$s.additionalLabels.release=prometheus,%1$s.metricRelabelings[0].action=drop"
                                .formatted(value)),
                kind);
        assertThat(monitor.at("/spec/" + endpoints + "/0/metricRelabelings/0/action")
                        .asString())
                .isEqualTo("drop");

        assertThat(monitor.at("/metadata/labels/release").asString()).isEqualTo("prometheus");
        assertThat(monitor.at("/spec/" + endpoints + "/0/port").asString()).isEqualTo("metrics");
    }

    @Test
    void aPackagedChartCarriesTheDashboardsAndRulesOfConfig() throws IOException {
        Path packages = home.resolve("packages");
        helm("package", Kubernetes.CHART, "--destination", packages).ok();
        List<JsonNode> objects = render(
                packages.toFile().listFiles()[0].toPath(), "--set=dashboards.enabled=true,prometheusRule.enabled=true");

        JsonNode rules = Json.MAPPER.valueToTree(
                new Yaml().load(Files.readString(Tools.CHECKOUT.resolve("config/prometheus/belfry-rules.yaml"))));
        assertThat(only(objects, "PrometheusRule").path("spec")).isEqualTo(rules);
        JsonNode map = only(objects, "ConfigMap");
        assertThat(map.at("/metadata/labels/grafana_dashboard").asString()).isEqualTo("1");
        assertThat(map.path("data").valueStream().map(text -> Json.MAPPER.readTree(text.asString())))
                .containsExactlyInAnyOrderElementsOf(
                        Dashboard.all().stream().map(Dashboard::json).toList());
    }

    private static Command.Result helm(Object... arguments) {
        return Command.of(Kubernetes.tool("helm"), List.of(arguments))
                .env("HOME", home)
                .run();
    }

    private static List<JsonNode> render(String... options) {
        return render(Kubernetes.CHART, options);
    }

    private static List<JsonNode> render(Path chart, String... options) {
        List<JsonNode> objects = new ArrayList<>();
        String text = helm(Stream.concat(Stream.of("template", "belfry", chart), Stream.of(options))
                        .toArray())
                .ok();
        new Yaml().loadAll(text).forEach(object -> objects.add(Json.MAPPER.valueToTree(object)));
        return objects.stream().filter(JsonNode::isObject).toList();
    }

    private static JsonNode only(List<JsonNode> objects, String kind) {
        List<JsonNode> found = objects.stream()
                .filter(object -> object.path("kind").asString().equals(kind))
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    private static Map<String, JsonNode> containers(List<JsonNode> objects) {
        return objects.stream()
                .flatMap(object -> Stream.of("initContainers", "containers")
                        .flatMap(
                                list -> object.at("/spec/template/spec/" + list).valueStream()))
                .collect(Collectors.toMap(container -> container.path("name").asString(), container -> container));
    }

    private static List<String> having(Map<String, JsonNode> containers, String text) {
        return containers.keySet().stream()
                .filter(name -> containers.get(name).toString().contains(text))
                .sorted()
                .toList();
    }
}
