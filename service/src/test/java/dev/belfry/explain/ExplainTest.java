package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.input.Requests;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.testing.Nodes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ExplainTest {
    private static final Node NODE = Nodes.of(Nodes.X86, 256, true);

    static Stream<Arguments> recordings() throws IOException {
        try (InputStream in = ExplainTest.class.getResourceAsStream("/ucx-config-cases.json")) {
            JsonNode all = Json.MAPPER.readTree(in);
            return all.get("cases")
                    .valueStream()
                    .map(each -> Arguments.of(each.get("id").asString(), each, all.get("host")));
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("recordings")
    void itAgreesWithWhatUcx122WasRecordedDoing(String id, JsonNode recorded, JsonNode host) {
        ObjectNode request = Json.MAPPER.createObjectNode().put("ucxVersion", "1.22.0");
        request.set("host", host).set("env", recorded.get("env"));
        recorded.get("files")
                .forEach(file -> request.withArray("files")
                        .addObject()
                        .put("path", file.get("where").asString())
                        .set("text", file.get("text")));

        Explanation explanation = explain(request.toString());

        explanation
                .transports()
                .forEach((transport, modes) -> assertThat(
                                modes.error() == null ? modes.mmioMode().value() : "error")
                        .as("%s in %s", transport, id)
                        .isEqualTo(recorded.get("expect").get(transport.word()).asString()));
        assertThat(Finding.anyError(explanation.findings().stream()
                        .filter(finding -> !finding.is(Code.UCX_DEFECT))
                        .toList()))
                .isEqualTo(recorded.get("expect").toString().contains("error")
                        || (id.contains("rc_gda") && !id.startsWith("name")));
    }

    @Test
    void aSpecificNameInAFileBeatsTheJobsOwnAndIsNamedToTheLine() {
        Explanation explanation = explain("""
                {"env": {"UCX_IB_MMIO_MODE": "db"}, "files": [
                  {"path": "/etc/ucx/ucx.conf", "text": "UCX_RC_MMIO_MODE=auto\\n"},
                  {"path": "./ucx.conf", "text": "# mine\\nUCX_RC_MLX5_MMIO_MODE=DB_LOCK\\n"}]}""");

        Effective.Setting rc = explanation.transports().get(Transport.RC_MLX5).mmioMode();
        assertThat(rc.value()).isEqualTo("db_lock");
        assertThat(rc.source())
                .isEqualTo(new Effective.Source(Effective.Source.Kind.FILE, "UCX_RC_MLX5_MMIO_MODE", "./ucx.conf", 2));
        assertThat(rc.shadows())
                .extracting(
                        Effective.Shadowed::value,
                        loser -> loser.source().file(),
                        loser -> loser.source().kind().word())
                .containsExactly(tuple("auto", "/etc/ucx/ucx.conf", "file"), tuple("db", null, "env"));
        assertThat(explanation.findings())
                .extracting(
                        Finding::code,
                        finding -> finding.where().transport(),
                        finding -> finding.where().line())
                .contains(
                        tuple("shadowed", "rc_mlx5", 2),
                        tuple("shadowed", "dc_mlx5", 1),
                        tuple("shared_register", "rc_mlx5", null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.11 | UCX_IB_MMIO_MODE=db\\nUCX_IB_MMIO_MODE=bf_post        | db
            1.12 | UCX_IB_MMIO_MODE=db\\nUCX_IB_MMIO_MODE=bf_post        | bf_post
            1.13 | UCX_IB_MMIO_MODE=db_lock                             | error
            1.14 | UCX_IB_MMIO_MODE=db_lock                             | db_lock
            1.16 | [a]\\nCPU model=Grace\\nUCX_IB_MMIO_MODE=db            | db
            1.17 | [a]\\nCPU model=Grace\\nUCX_IB_MMIO_MODE=db            | auto
            1.22 | UCX_IB_BF_COPY_MODE=junk\\nUCX_IB_MMIO_MODE=db        | db
            1.22 | UCX_IB_MMIO_MODE=db_loc\\u212a                        | error
            """)
    void eachReleaseReadsAsItDoes(String version, String text, String expected) {
        Effective.Modes rc = explain(
                        "{\"ucxVersion\": \"%s\", \"files\": [{\"text\": \"%s\"}]}".formatted(version, text))
                .transports()
                .get(Transport.RC_MLX5);

        assertThat(rc.error() == null ? rc.mmioMode().value() : "error").isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UCX_IB_MLX5_DEVX         | try     | verbs=db devx=bf_post
            UCX_IB_MLX5_DEVX         | no      | verbs=db
            UCX_IB_MLX5_DEVX         | yes     | devx=bf_post
            UCX_IB_MLX5_DEVX_OBJECTS | ''      | verbs=db
            UCX_IB_MLX5_DEVX_OBJECTS | dci,cq  | verbs=db
            UCX_IB_MLX5_DEVX_OBJECTS | auto    | verbs=db devx=bf_post
            """)
    void anRcOverrideHoldsOnlyOnTheDevxPath(String name, String value, String expected) {
        Explanation explanation = explain("""
                {"threadMode": "single", "env": {"UCX_IB_MMIO_MODE": "db", "UCX_RC_MLX5_MMIO_MODE": "bf_post", "%s": "%s"}}""".formatted(name, value));

        assertThat(explanation.transports().get(Transport.RC_MLX5).mmioMode().resolved().stream()
                        .map(each -> each.path().word() + "=" + each.value()))
                .containsExactly(expected.split(" "));
        assertThat(codes(explanation.findings()).contains("shared_register")).isEqualTo(expected.contains("verbs"));
    }

    @Test
    void settingsAndThePublishedFileGetOneVerdict() {
        Settings settings =
                Nodes.settings("{mmioMode: bf_post_mt, bfCopyMode: st64b, transports: {dc_mlx5: {mmioMode: db}}}");
        ConfFile published = new ConfFile("ucx.conf", ManagedBlock.with(new byte[0], settings));

        Effective planned = new Resolver(settings, NODE, ThreadMode.ANY).effective();
        Explanation explained = new Job(Map.of(), List.of(published), NODE.ucx(), Host.UNKNOWN, List.of())
                .explain(NODE, ThreadMode.ANY);

        assertThat(codes(explained.findings()))
                .isEqualTo(codes(planned.findings()))
                .contains("st64b_unsupported", "shared_register");
        planned.transports()
                .forEach((transport, modes) -> assertThat(
                                explained.transports().get(transport).mmioMode().resolved())
                        .isEqualTo(modes.mmioMode().resolved()));
    }

    @Test
    void aFilterOnAnUnknownHostIsFlagged() {
        assertThat(codes(explain("{\"files\": [{\"text\": \"CPU model=Grace\\nUCX_IB_MMIO_MODE=db\"}]}")
                        .findings()))
                .containsExactly("not_evaluated");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"ucxVersion\": \"1.10\"}",
                "{\"ucxVersion\": \"new\"}",
                "{\"files\": [{\"path\": \"/etc/hostname\"}]}",
                "{\"files\": [null]}",
                "{\"thread\": 1}"
            })
    void aRequestThatCannotBeAnsweredIsRefused(String request) {
        assertThatThrownBy(() -> explain(request)).isInstanceOf(Refusal.class);
    }

    @Test
    void theAnswerStaysSmallWhateverTheFile() {
        String text = "UCX_IB_MMIO_MODE=db\\njunk\\n".repeat(30_000);

        assertThat(Json.MAPPER
                        .writeValueAsString(explain("{\"files\": [{\"text\": \"" + text + "\"}]}"))
                        .length())
                .isLessThan(100_000);
    }

    @Test
    void eachKeyThatIsSetHasItsSourceAndWhatItShadows() {
        Explanation explanation = explain("""
                {"env": {"UCX_IB_SL": "1", "UCX_TLS": "rc,sm", "UCX_HOME": "/opt", "UCX_ROCM_COPY_D2H_THRESH": "256"},
                 "files": [{"path": "f", "text": "UCX_TLS=dc\\nUCX_RC_MLX5_SL=2\\nUCX_RNDV_THRESH=16KiB\\n"}]}""");

        assertThat(explanation.keys())
                .extracting(
                        key -> key.name() + "=" + key.value(),
                        key -> key.source().line(),
                        key -> key.shadows().stream()
                                .map(Effective.Shadowed::value)
                                .toList())
                .containsExactly(
                        tuple("UCX_IB_SL=1", null, List.of()),
                        tuple("UCX_RC_MLX5_SL=2", 2, List.of("1")),
                        tuple("UCX_RNDV_THRESH=16KiB", 3, List.of()),
                        tuple("UCX_ROCM_COPY_D2H_THRESH=256", null, List.of()),
                        tuple("UCX_TLS=rc,sm", null, List.of("dc")));
        assertThat(explanation.findings())
                .filteredOn(finding -> finding.severity() != Severity.INFO)
                .extracting(Finding::code, finding -> finding.where().line())
                .containsExactly(tuple("bad_value", 3), tuple("shadowed", 2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            all          | rc_mlx5 dc_mlx5
            dc,self      | dc_mlx5
            dc_mlx5,self | ''
            rc_v         | ''
            sm           | ''
            """)
    void udWinsTheSharedRegisterOnlyWhereTheJobOpensIt(String list, String losers) {
        Explanation explanation = explain("""
                {"env": {"UCX_TLS": "%s", "UCX_RC_MMIO_MODE": "db", "UCX_UD_MLX5_MMIO_MODE": "bf_post_mt"}}""".formatted(list));

        assertThat(explanation.findings().stream()
                        .filter(finding -> finding.is(Code.SHARED_REGISTER))
                        .map(finding -> finding.where().transport())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(losers);
        assertThat(explanation.unopened().contains(Transport.UD_MLX5)).isEqualTo(losers.isEmpty());
        assertThat(explanation.transports().toString().contains("shared register"))
                .isEqualTo(!losers.isEmpty());
    }

    @Test
    void withNoDeviceAFindingNamesNone() {
        Job job = new Job(Map.of("UCX_RC_MLX5_MMIO_MODE", "db"), List.of(), NODE.ucx(), Host.UNKNOWN, List.of());

        assertThat(job.explain(NODE.with(List.of()), ThreadMode.ANY).findings())
                .filteredOn(finding -> finding.is(Code.SHARED_REGISTER))
                .singleElement()
                .satisfies(finding -> assertThat(finding.toString()).doesNotContain("assumed"));
    }

    @Test
    void dbLockIsOneFindingAndStaysTheValue() {
        Explanation explanation = explain("{\"env\": {\"UCX_IB_MMIO_MODE\": \"db_lock\"}}");

        assertThat(explanation.transports().get(Transport.RC_MLX5).mmioMode().value())
                .isEqualTo("db_lock");
        assertThat(codes(explanation.findings())).containsOnlyOnce("ucx_defect");
    }

    @Test
    void aContainersLinksAreFollowedInsideItsRoot(@TempDir Path root) throws IOException {
        Files.createDirectories(root.resolve("etc"));
        Files.createDirectories(root.resolve("opt/site"));
        Files.createSymbolicLink(root.resolve("etc/ucx"), Path.of("/opt/site"));
        Files.createSymbolicLink(root.resolve("up"), Path.of("../../.."));
        Files.createSymbolicLink(root.resolve("loop"), Path.of("loop"));

        assertThat(new Root(root).resolve(Path.of("/etc/ucx/ucx.conf"))).isEqualTo(root.resolve("opt/site/ucx.conf"));
        assertThat(new Root(root).resolve(Path.of("/up/etc/ucx/../x"))).isEqualTo(root.resolve("opt/x"));
        assertThatThrownBy(() -> new Root(root).resolve(Path.of("/loop/x"))).hasMessageContaining("too many");
    }

    private static Explanation explain(String request) {
        return Requests.bind(request.getBytes(UTF_8), ExplainRequest.class)
                .job(NODE.ucx())
                .explain(NODE, request.contains("single") ? ThreadMode.SINGLE : ThreadMode.ANY);
    }

    private static List<String> codes(List<Finding> findings) {
        return findings.stream().map(Finding::code).toList();
    }
}
