package dev.belfry;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.RestController;

class ArchitectureTest {
    private static final JavaClasses BELFRY = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.belfry");

    @Test
    void featuresFormNoCycle() {
        slices().matching("dev.belfry.(*)..").should().beFreeOfCycles().check(BELFRY);
    }

    @Test
    void settingsAndTheirResolutionArePureFunctions() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.belfry.settings", "dev.belfry.effective")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.nio\\.file\\.Files|java\\.net\\..*|java\\.time\\.Clock|.*\\.jdbc\\..*|.*\\.agent\\.Agent")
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

    @Test
    void everyPackageIsNullMarked() {
        assertThat(BELFRY.stream().map(type -> type.getPackage()).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }
}
