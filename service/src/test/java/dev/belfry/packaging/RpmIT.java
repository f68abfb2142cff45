package dev.belfry.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The RPM, installed by the real rpm on a copy-on-write view of this system. */
class RpmIT {
    private static final String MAINTAINER = "R&D / 100% %{name} \\1 <hpc@example.org>";
    private static final String SITES_OWN = "UCX_RNDV_THRESH=8192\n";
    private static final String WANTED = "/etc/systemd/system/multi-user.target.wants/";

    @TempDir
    static Path work;

    private static String first;

    @BeforeAll
    static void pack() {
        Tools.system("rpmbuild");
        Tools.require(Packages.OLD_GLIBC);
        first = Packages.make("rpm", Packages.ARCH, work)
                .env("MAINTAINER", MAINTAINER)
                .run()
                .ok()
                .strip();
    }

    @Test
    void itNeedsLibrariesBySonameProvidesNoneAndNamesItsMaintainerAsGiven() {
        assertThat(query("--requires").lines())
                .contains("java-17-headless", "libmlx5.so.1(MLX5_1.8)(64bit)", "libjansson.so.4()(64bit)")
                .noneMatch(line -> line.matches("(rdma-core|libibverbs|ucx)( .*)?"));
        assertThat(query("--provides")).doesNotContain(".so");
        assertThat(query("--queryformat=%{PACKAGER}")).isEqualTo(MAINTAINER);
        assertThat(query("--list").lines())
                .contains("/usr/share/doc/belfry/bom.json", "/usr/share/doc/belfry/NOTICES.txt");
    }

    @Test
    void aSettingThatWouldAddAFieldIsRefused() {
        Command.Result result = Packages.make("rpm", Packages.ARCH, work)
                .env("MAINTAINER", "a\nRequires: b")
                .run();

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("MAINTAINER must be one line");
    }

    @Test
    void itInstallsRunsTheMainJobUpgradesWithNoGapAndUnpublishesWhenRemoved() throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "a scratch root needs root");
        Path root = work.resolve("root");
        Path published = root.resolve("var/lib/belfry-ucx/ucx.conf");
        Path config = root.resolve("etc/belfry/belfry.yaml");

        Path own = Files.createDirectories(root.resolve("etc/ucx")).resolve("ucx.conf");
        Files.writeString(own, "UCX_RNDV_THRESH=4096\n");

        install("--install", first);
        assertThat(own).hasContent("UCX_RNDV_THRESH=4096\n");
        assertThat(shell("stat -c '%U %a' /var/lib/belfry-ucx; ls " + WANTED + " | grep belfry"))
                .isEqualTo("belfry 755\nbelfry.service\n");
        shell("printf '" + SITES_OWN + "' | setpriv --reuid belfry tee /var/lib/belfry-ucx/ucx.conf");
        inRoot(Tools.CHECKOUT.resolve("scripts/main-job"), "--installed").run().ok();
        String applied = Files.readString(published);

        shell("echo '# edited' >>/etc/belfry/belfry.yaml; systemctl disable belfry; systemctl enable belfry-agent");
        install(
                "--upgrade",
                Packages.make("rpm", Packages.ARCH, work)
                        .env("RELEASE", 2)
                        .run()
                        .ok()
                        .strip());
        assertThat(published).content().isEqualTo(applied).contains("UCX_RC_MLX5_MMIO_MODE=db");
        assertThat(config).content().endsWith("# edited\n");
        assertThat(shell("ls " + WANTED + " | grep belfry")).isEqualTo("belfry-agent.service\n");

        // The link to Java 17 must win over PATH, where Enterprise Linux often has an older one.
        shell("ln -s '" + System.getProperty("java.home") + "' /usr/lib/jvm/jre-17; ln -sf /bin/false /usr/bin/java;"
                + " touch /usr/lib/belfry/lib/shell.jsa");
        rpm("--erase", "belfry").env("JAVA_HOME", "").run().ok();
        assertThat(published).hasContent(SITES_OWN);
        assertThat(own).hasContent("UCX_RNDV_THRESH=4096\n");
        assertThat(shell("cd /etc/ucx; stat -c '%n %U %a' . $(ls -A)")).isEqualTo(". root 755\nucx.conf root 644\n");
        assertThat(shell("find /usr/bin /usr/lib /usr/share /usr/share/doc /run " + WANTED
                        + " -maxdepth 1 -name 'belfry*'"))
                .isEmpty();
        assertThat(config.resolveSibling("belfry.yaml.rpmsave")).exists();
        assertThat(root.resolve("var/lib/belfry")).isNotEmptyDirectory();
    }

    /** With no Java, which spares the test the making of class-data archives. */
    private static void install(String verb, String file) {
        Command.Result result = rpm(verb, file).env("JAVA_HOME", "/nonexistent").run();
        result.ok();
        assertThat(result.err()).contains("class-data archive").doesNotContain("scriptlet failed");
    }

    /** This system's libraries are not in rpm's database. */
    private static Command rpm(String verb, String subject) {
        return inRoot("rpm", "--dbpath=/var/lib/rpm", "--nodeps", verb, subject);
    }

    private static String shell(String script) {
        return inRoot("sh", "-ec", script).run().ok();
    }

    private static Command inRoot(Object... words) {
        return Command.of(Tools.CHECKOUT.resolve("scripts/scratch-root"), work.resolve("root"), List.of(words));
    }

    private static String query(String option) {
        return Command.of("rpm", "--dbpath", work.resolve("db"), "--query", option, "--package", first)
                .run()
                .ok();
    }
}
