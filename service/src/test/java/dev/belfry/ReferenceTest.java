package dev.belfry;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.belfry.common.findings.Code;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.testing.Api;
import dev.belfry.testing.Docs;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** The reference pages list what the code has: nothing less, and nothing that has gone. */
class ReferenceTest {
    @Test
    void everyFindingIsListedAndRaisedSomewhere() throws IOException {
        assertThat(Docs.firstColumn("reference/findings.md"))
                .containsExactlyInAnyOrderElementsOf(LowerCaseEnum.all(Code.class));

        String java = String.join("", Docs.sources("service/src/main/java", ".java"));
        String agent = String.join("", Docs.sources("native-agent/src", ".c"))
                + String.join("", Docs.sources("native-agent/src", ".h"))
                + String.join("", Docs.sources("native-agent/try", ".c"));
        assertThat(Code.values())
                .filteredOn(code -> !java.contains("Code." + code) && !agent.contains('"' + code.word() + '"'))
                .as("listed, but never raised")
                .isEmpty();
    }

    @Test
    void everyPropertyIsListed() throws IOException {
        Set<String> declared = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS).importPackages("dev.belfry").stream()
                        .filter(type -> type.isAnnotatedWith(ConfigurationProperties.class))
                        .flatMap(type -> names(
                                type.getAnnotationOfType(ConfigurationProperties.class)
                                        .value(),
                                type.reflect()))
                        .collect(Collectors.toCollection(TreeSet::new));
        assertThat(Docs.firstColumn("reference/configuration.md").stream().filter(name -> name.startsWith("belfry.")))
                .containsExactlyInAnyOrderElementsOf(declared);
    }

    @Test
    void everyLinkInTheManualLeadsToAFileAndAHeading() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Tools.CHECKOUT.resolve("README.md")));
        try (Stream<Path> docs = Files.walk(Tools.CHECKOUT.resolve("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md")).forEach(pages::add);
        }

        assertThat(pages.stream()
                        .flatMap(page -> Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)")
                                .matcher(Api.read(page))
                                .results()
                                .filter(link -> !leadsSomewhere(
                                        link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)),
                                        link.group(2)))
                                .map(link -> page.getFileName() + " " + link.group())))
                .isEmpty();
    }

    private static boolean leadsSomewhere(Path file, String anchor) {
        return Files.exists(file)
                && (anchor == null
                        || Api.read(file)
                                .lines()
                                .filter(line -> line.startsWith("#"))
                                .map(heading ->
                                        heading.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
                                .anyMatch(anchor::equalsIgnoreCase));
    }

    private static Stream<String> names(String prefix, Class<?> record) {
        return Stream.of(record.getRecordComponents()).flatMap(component -> {
            String name = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
            return component.getType().isRecord() ? names(name, component.getType()) : Stream.of(name);
        });
    }
}
