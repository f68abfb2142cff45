package dev.belfry;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.input.TypedText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.web.bind.annotation.RestController;

class ArchitectureTest {
    private static final JavaClasses BELFRY = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.belfry");

    /** From the top. docs/contributing/architecture.md says what each holds. */
    private static final List<List<String>> ROWS = List.of(
            List.of("serve", "shell", "fleet"),
            List.of("health", "explain"),
            List.of("apply"),
            List.of("runs"),
            List.of("node", "store"),
            List.of("http"),
            List.of("model"),
            List.of("common"));

    @Test
    void everyClassButTheMainOneIsInARow() {
        classes()
                .that()
                .resideOutsideOfPackage("dev.belfry")
                .should()
                .resideInAnyPackage(packages(ROWS))
                .check(BELFRY);
    }

    @Test
    void noRowUsesARowAboveIt() {
        for (int row = 1; row < ROWS.size(); row++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(ROWS.subList(row, row + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(ROWS.subList(0, row)))
                    .check(BELFRY);
        }
    }

    @Test
    void neitherRoomsNorFeaturesFormACycle() {
        slices().matching("dev.belfry.(*)..").should().beFreeOfCycles().check(BELFRY);
        slices().matching("dev.belfry.(**)").should().beFreeOfCycles().check(BELFRY);
    }

    @Test
    void theModelHasNoIoAndNoSpring() {
        noClasses()
                .that()
                .resideInAPackage("dev.belfry.model..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "org\\.springframework\\..*|java\\.(net|sql|nio\\.channels)\\..*|java\\.io\\.File.*"
                                + "|java\\.nio\\.file\\.Files|java\\.lang\\.Process.*|java\\.time\\.Clock|.*\\.common\\.files\\..*")
                .orShould()
                .callMethod(TypedText.class, "readBytes", Path.class)
                .check(BELFRY);
    }

    @Test
    void theShellReachesTheServiceOnlyOverRest() {
        noClasses()
                .that()
                .resideInAPackage("dev.belfry.shell..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.belfry\\..*\\.(Applier|Revisions|Runs|Agent|Platform)")
                .check(BELFRY);
    }

    /** A command parses, calls one thing and renders. What is wrong with a node or a file is decided in a row below. */
    @Test
    void theShellHoldsNoRule() {
        noClasses()
                .that()
                .resideInAPackage("dev.belfry.shell..")
                .and()
                .doNotHaveSimpleName("Failure")
                .should()
                .callCodeUnitWhere(target(owner(equivalentTo(Finding.class)))
                        .and(target(nameMatching("<init>|error|warning|info"))))
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev\\.belfry\\.(model\\.checks\\..*|node\\.limits\\..*|.*\\.(Lint|Resolver|Facts|SiteFiles|LocalNode|Jobs))")
                .check(BELFRY);
    }

    @Test
    void aCommandReadsAndWritesFilesOnlyThroughItsCall() {
        noClasses()
                .that()
                .areAnnotatedWith(CommandGroup.class)
                .should()
                .callCodeUnitWhere(
                        target(owner(equivalentTo(Files.class))).and(target(nameMatching("(?!exists|isDirectory).*"))))
                .check(BELFRY);
    }

    @Test
    void controllersAreInternalAndInjectionIsByConstructor() {
        classes()
                .that()
                .areAnnotatedWith(RestController.class)
                .should()
                .bePackagePrivate()
                .check(BELFRY);
        noFields().should().beAnnotatedWith(Autowired.class).check(BELFRY);
    }

    /** A nested class is known by its outer one's name too, so only top-level classes count. */
    @Test
    void noTwoClassesShareAName() {
        assertThat(BELFRY.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(BELFRY.stream().map(type -> type.getPackage()).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    private static String[] packages(List<List<String>> rows) {
        return rows.stream()
                .flatMap(List::stream)
                .map(room -> "dev.belfry." + room + "..")
                .toArray(String[]::new);
    }
}
