package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.provider.Arguments;

/** Lints text in tests. */
final class Linted {
    private Linted() {}

    /** The cases in a JSON resource, each named by its kind. */
    static Stream<Arguments> cases(String resource) throws IOException {
        try (InputStream in = Linted.class.getResourceAsStream(resource)) {
            return Json.MAPPER
                    .readTree(in)
                    .get("cases")
                    .valueStream()
                    .map(each -> Arguments.of(Named.of(each.get("kind").asString(), each)));
        }
    }

    static List<Finding> findings(String name, String text, List<Device> devices) {
        byte[] bytes = text.getBytes(UTF_8);
        return Lint.of(name, bytes, FileKind.of(name, bytes), Dialect.of(UcxVersion.NEWEST), Host.UNKNOWN, devices);
    }

    /** The line and code of each warning and error, with commas between. In {@code text}, ~ is a newline. */
    static String mistakes(String name, String text) {
        return findings(name, text.replace('~', '\n') + "\n", List.of()).stream()
                .filter(finding -> finding.severity() != Severity.INFO)
                .map(finding -> finding.where().line() + " " + finding.code())
                .collect(Collectors.joining(", "));
    }
}
