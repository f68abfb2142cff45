package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Host;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Small files of the kinds that sites keep, each with what UCX 1.22 was recorded doing under it. */
class SiteFileCasesTest {
    private static final Device CARD = Json.MAPPER.readValue("""
            {"name": "mlx5_0", "ports": [{"number": 1, "state": "active", "linkLayer": "infiniband",
              "gids": [{"index": 0, "gid": "fe80::1"}]}]}""", Device.class);

    static Stream<Arguments> cases() throws IOException {
        return Linted.cases("/site-file-cases.json");
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theMistakeIsNamedAtItsLineAndNothingElseIs(JsonNode file) {
        List<String> mistake = file.get("key").isNull()
                ? List.of()
                : List.of(file.get("line").asInt() + " " + file.get("key").asString());

        assertThat(mistakes(file, List.of(CARD))).isEqualTo(mistake);
        assertThat(mistakes(file, List.of())).isEqualTo(file.get("needsDevice").asBoolean() ? List.of() : mistake);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyVariableIsReadWithItsValue(JsonNode file) {
        String text = file.get("text").asString();
        FileKind kind = FileKind.of(file.get("name").asString(), text.getBytes(UTF_8));
        List<Mention> mentions =
                kind == FileKind.CONF ? LooseConf.find("f", text, Host.UNKNOWN) : kind.mentions("f", text, new Notes());

        ObjectNode read = Json.MAPPER.createObjectNode();
        mentions.forEach(
                each -> read.put(each.assignment().name(), each.assignment().value()));
        assertThat(read).isEqualTo(file.get("sets"));
    }

    private static List<String> mistakes(JsonNode file, List<Device> devices) {
        return Linted.findings(file.get("name").asString(), file.get("text").asString(), devices).stream()
                .filter(finding -> finding.severity() != Severity.INFO)
                .map(finding -> finding.where().line() + " " + finding.where().key())
                .toList();
    }
}
