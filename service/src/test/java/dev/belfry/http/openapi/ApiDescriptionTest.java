package dev.belfry.http.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.SysfsTree;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends every example to the real service, in order. The response, and the example's own request and response, must
 * all match the description. It leaves fresh examples in target/api-examples.yaml, to copy over the resource.
 */
class ApiDescriptionTest {
    private static final String HEADER = """
            # Recorded from a simulated node by ApiDescriptionTest, with lists cut short. Its timings mean nothing.
            """;

    @TempDir
    static Path sysfs;

    private static TestService service;
    private static JsonNode description;

    @BeforeAll
    static void start() throws IOException {
        new SysfsTree(sysfs).populated();
        service = new TestService("--belfry.sysfs-root=" + sysfs).start();
        description = service.reader().get("/v3/api-docs").ok();
        // Clients must accept new fields, but here a field that the description lacks is a fault.
        description
                .at("/components/schemas")
                .forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
    }

    @Test
    void everyRouteHasASummaryAndAnExample() {
        assertThat(description.get("paths")).hasSizeGreaterThan(10);
        description
                .get("paths")
                .forEachEntry((path, operations) -> operations.forEachEntry((method, operation) -> {
                    assertThat(operation.path("summary").asString(""))
                            .as(method + " " + path)
                            .isNotBlank();
                    assertThat(operation.at("/responses/200").findValues("examples"))
                            .as(method + " " + path)
                            .isNotEmpty();
                }));
    }

    @Test
    void realResponsesAndTheExamplesMatchTheDescription() throws IOException {
        JsonNode examples =
                Json.MAPPER.valueToTree(new Yaml().<Object>load(getClass().getResourceAsStream("/api-examples.yaml")));
        List<String> mismatches = new ArrayList<>();
        examples.forEachEntry((route, exchanges) ->
                exchanges.forEach(exchange -> mismatches.addAll(replay(route, (ObjectNode) exchange))));
        record(examples);
        assertThat(mismatches).isEmpty();
    }

    @Test
    void aProblemMatchesTheDescriptionAndAStrayFieldDoesNot() {
        JsonNode schema = description.at(
                "/paths/~1api~1v1~1config/put/responses/default/content/application~1problem+json/schema");
        ObjectNode problem =
                (ObjectNode) service.admin().put("config", "mmioMode: dbb").json();
        assertThat(mismatches(schema, problem)).isEmpty();
        assertThat(mismatches(schema, problem.deepCopy().put("stray", 1))).hasSize(1);
        assertThat(mismatches(schema, problem.deepCopy().putNull("detail"))).hasSize(1);
    }

    /** A service of its own, since the examples expect the shared one to be untouched. */
    @Test
    void aClientFromOpenapiGeneratorDrivesAnApplyARunAndABundle(@TempDir Path directory) throws IOException {
        try (TestService node = new TestService("--belfry.ucx.info=" + Tools.system("ucx_info")).start()) {
            Path spec = Files.writeString(
                    directory.resolve("api.json"),
                    node.reader().get("/v3/api-docs").body());
            Command.of(
                            Path.of(System.getProperty("java.home"), "bin/java"),
                            "-XX:TieredStopAtLevel=1",
                            "-jar",
                            Tools.tool("openapi-generator", "openapi-generator-cli.jar"),
                            List.of(
                                    "generate",
                                    "--generator-name",
                                    "python",
                                    "--input-spec",
                                    spec,
                                    "--output",
                                    directory),
                            "--global-property=apiDocs=false,modelDocs=false,apiTests=false,modelTests=false")
                    .run()
                    .ok();
            Command.of(
                            Tools.tool("openapi-client", "python"),
                            Tools.CHECKOUT.resolve("service/src/test/openapi/drive.py"),
                            node.admin().url())
                    .env("PYTHONPATH", directory)
                    .env("TOKEN", node.admin().token())
                    .run()
                    .ok();
        }
    }

    private static List<String> replay(String route, ObjectNode exchange) {
        String method = route.split(" ")[0];
        JsonNode operation = description.get("paths").get(route.split(" ")[1]).get(method.toLowerCase(Locale.ROOT));
        JsonNode request = exchange.get("request");
        Api.Response real = service.admin()
                .send(method, exchange.get("url").asString(), request == null ? null : request.toString());
        assertThat(real.status()).as(route + " " + real.body()).isEqualTo(200);
        String type = real.header("Content-Type").split(";")[0];
        JsonNode response = switch (type) {
            case "application/json" -> real.json();
            case "application/zip" -> Json.MAPPER.valueToTree("(a zip archive)");
            case "application/vnd.sqlite3" -> Json.MAPPER.valueToTree("(an SQLite database)");
            default -> Json.MAPPER.valueToTree(real.body());
        };

        JsonNode schema = operation.at("/responses/200/content").path(type).path("schema");
        List<String> found = new ArrayList<>(
                schema.isMissingNode() ? List.of(type + " is not described") : mismatches(schema, response));
        mismatches(schema, exchange.get("response")).forEach(mismatch -> found.add("stale example: " + mismatch));
        if (request != null) {
            found.addAll(mismatches(operation.at("/requestBody/content/application~1json/schema"), request));
        }
        exchange.put("type", type).set("response", shortened(response));
        return found.stream().map(mismatch -> route + " " + mismatch).toList();
    }

    private static List<String> mismatches(JsonNode schema, JsonNode value) {
        ObjectNode whole = Json.MAPPER.createObjectNode().set("components", description.get("components"));
        whole.putArray("allOf").add(schema.isMissingNode() ? Json.MAPPER.createObjectNode() : schema);
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(whole)
                .validate(value)
                .stream()
                .map(Object::toString)
                .toList();
    }

    /** One item of each list and one transport, with nothing that is this machine's. */
    private static JsonNode shortened(JsonNode value) {
        while (value instanceof ArrayNode list && list.size() > 1) {
            list.remove(1);
        }
        if (value instanceof ObjectNode object) {
            object.remove(List.of("dc_mlx5", "ud_mlx5", "gga_mlx5", "rc_gda"));
            Map.of("hostname", "node042", "kernel", "6.8.0", "token", "(64 hex digits)")
                    .forEach((field, neutral) -> {
                        if (object.has(field)) {
                            object.put(field, neutral);
                        }
                    });
        }
        value.forEach(ApiDescriptionTest::shortened);
        return value;
    }

    private static void record(JsonNode examples) throws IOException {
        DumperOptions style = new DumperOptions();
        style.setWidth(120);
        String hostname = service.admin().get("node").ok().get("hostname").asString();
        String neutral = examples.toString()
                .replaceAll("(?<=[\" ])" + Pattern.quote(hostname) + "(?=\"| mlx5_)", "node042")
                .replace(service.stateDir().toString(), "/var/lib/belfry")
                .replace(service.stateDir().getParent().toString(), "/var/lib")
                .replace(sysfs.toString(), "/sys");
        Files.writeString(
                Tools.CHECKOUT.resolve("service/target/api-examples.yaml"),
                HEADER + new Yaml(style).dump(Json.MAPPER.readValue(neutral, Map.class)));
    }
}
