package dev.belfry.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Docs;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.Ports;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The tarball and the .deb, unpacked outside the checkout. Nothing is installed. */
class PackagesIT {
    private static final String SITES_OWN = "# The site's own tuning\nUCX_RNDV_THRESH=8192";

    @TempDir
    static Path work;

    private static String deb;
    private static Path root;

    @BeforeAll
    static void unpackTheDeb() {
        Path dpkg = Tools.system("dpkg-deb");
        root = work.resolve("root");
        Tools.require(Packages.OLD_GLIBC);
        deb = pack("deb", Packages.ARCH);
        Command.of(dpkg, "--raw-extract", deb, root).run().ok();
    }

    @Test
    void theDebRunsTheMainJobWithItsOwnConfigurationAndRemovalUnpublishes() throws IOException {
        // The verdict passes only if other users' jobs can reach the published files.
        Files.setPosixFilePermissions(work, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path state = Files.createDirectories(root.resolve("var/lib")).resolve("belfry");
        Path published =
                Files.createDirectories(root.resolve("var/lib/belfry-ucx")).resolve("ucx.conf");
        Files.writeString(published, SITES_OWN);
        Path config = Files.writeString(
                work.resolve("belfry.yaml"), relocate("etc/belfry/belfry.yaml").replace("0.0.0.0", "127.0.0.1"));
        int actuatorPort = Ports.reserve();
        try (ServiceProcess service = ServiceProcess.start(
                root.resolve("usr"),
                state,
                "--config=" + config,
                "--management.server.port=" + actuatorPort,
                "--simulate",
                "--belfry.publish.allow-simulated=true",
                // The system's UCX does not look in the unpacked tree. RpmIT installs where it does.
                "--belfry.publish.reaches-jobs=by-environment")) {
            service.belfry("config", "apply", root.resolve("usr/share/belfry/settings/blueflame.yaml"))
                    .run()
                    .ok();
            service.belfry("config", "set", "--transport", "rc_mlx5", "--mmio-mode", "db")
                    .run()
                    .ok();
            assertThatJobsGetTheSettings();
            assertThat(service.belfry("check", "--file", root.resolve("run/belfry/verdict"))
                            .env("JAVA_HOME", "/nonexistent")
                            .run()
                            .ok())
                    .startsWith("passed: revision 2");

            Api actuator = new Api("http://127.0.0.1:" + actuatorPort, null, Map.of());
            assertThat(Scrape.of(actuator).sum("belfry_revision")).isEqualTo(2);
            assertThat(service.admin().get("/actuator/prometheus").status()).isEqualTo(404);
            assertThat(actuator.withToken(service.admin().token()).get("config").status())
                    .isEqualTo(404);
            assertThat(Files.readString(Path.of("/proc/" + service.process().pid() + "/maps")))
                    .as("SQLite is not loaded from /tmp")
                    .contains("/usr/lib/belfry/lib/native/libsqlitejdbc.so");

            service.belfry("support-bundle", "bundle.zip").in(work).run().ok();
            try (ZipFile bundle = new ZipFile(work.resolve("bundle.zip").toFile())) {
                assertThat(bundle.stream()).anyMatch(entry -> entry.getName().endsWith("/metrics.txt"));
            }
            assertThat(service.belfry("unpublish").run().err()).contains("state_in_use");
            Path alias = Files.createSymbolicLink(work.resolve("alias"), published.getParent());
            assertThat(service.belfry("unpublish", "--file", alias.resolve("ucx.conf"))
                            .run()
                            .err())
                    .contains("state_in_use");
        }

        maintainerScript(root, "prerm", "upgrade");
        assertThat(published).content().contains("UCX_RC_MLX5_MMIO_MODE=db");
        maintainerScript(root, "prerm", "remove");
        assertThat(Files.readString(published)).isEqualTo(SITES_OWN);
        assertThat(published.resolveSibling("ucx.env")).doesNotExist();
        assertThat(root.resolve("etc/ucx/ucx.conf")).isEmptyFile();
    }

    @Test
    void theTarballRunsTheMainJobAndReadsNoConfigurationFromItsWorkingDirectory() throws IOException {
        Path directory = Files.createDirectory(work.resolve("with a space"));
        Files.writeString(
                Files.createDirectory(directory.resolve("config")).resolve("belfry.yaml"),
                "belfry.thread-mode: refused");
        Command.of("tar", "-C", directory, "-xzf", pack("tar", Packages.ARCH))
                .run()
                .ok();
        try (Stream<Path> files = Files.walk(directory)) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .noneMatch(name -> name.matches("sysroot|lib(mlx5|ibverbs).*"));
        }
        try (ServiceProcess service =
                ServiceProcess.start(directory.resolve("belfry"), directory.resolve("state"), "--simulate")) {
            service.belfry("config", "set", "--mmio-mode", "bf_post_mt").run().ok();
            service.belfry("config", "set", "--transport", "rc_mlx5", "--mmio-mode", "db")
                    .run()
                    .ok();
            assertThat(modesUnder("export UCX_CONFIG_DIR='" + service.stateDir().resolve("ucx") + "'"))
                    .contains("UCX_RC_MLX5_MMIO_MODE=db", "UCX_UD_MLX5_MMIO_MODE=bf_post_mt");
        }
    }

    @Test
    void theAarch64TarballHoldsOnlyAarch64Programs() throws IOException {
        if (!Packages.ARCH.equals("aarch64")) {
            Tools.require(Tools.DIST.resolve("libexec/aarch64"));
        }
        Path directory = Files.createDirectory(work.resolve("aarch64"));
        Command.of("tar", "-C", directory, "-xzf", pack("tar", "aarch64")).run().ok();
        List<Path> programs = Packages.programsIn(directory);

        assertThat(programs.stream().map(file -> file.getFileName().toString()))
                .contains("belfry-agent", "libsqlitejdbc.so", "libjlinenative.so")
                .doesNotContain("libc.so.6");
        assertThat(programs)
                .allSatisfy(file ->
                        assertThat(Packages.readelf("--file-header", file)).contains("AArch64"));
        assertThat(Packages.tooNewForEl8(programs)).isEmpty();
        assertThat(directory.resolve("belfry/bom.json")).isNotEmptyFile();
        assertThat(directory.resolve("belfry/NOTICES.txt")).isNotEmptyFile();
    }

    @Test
    void theDebsProgramsNeedNothingThatEnterpriseLinux8Lacks() throws IOException {
        assertThat(Packages.programsIn(root)).hasSizeGreaterThanOrEqualTo(5);
        assertThat(Packages.tooNewForEl8(Packages.programsIn(root))).isEmpty();
        assertThat(root.resolve("DEBIAN/control")).content().contains("\nMaintainer: Unspecified\n");
    }

    @Test
    void theBillOfMaterialsAndTheNoticesCoverEveryJar() throws IOException {
        JsonNode bom = Json.MAPPER.readTree(root.resolve("usr/share/doc/belfry/bom.json"));
        String notices = Files.readString(root.resolve("usr/share/doc/belfry/NOTICES.txt"), ISO_8859_1);
        List<String> jars = Stream.of(
                        root.resolve("usr/lib/belfry/lib").toFile().list())
                .filter(name -> name.endsWith(".jar") && !name.equals("belfry.jar"))
                .toList();

        assertThat(bom.get("bomFormat").asString()).isEqualTo("CycloneDX");
        assertThat(bom.get("components")
                        .valueStream()
                        .map(each -> each.get("name").asString() + "-"
                                + each.get("version").asString() + ".jar"))
                .containsExactlyInAnyOrderElementsOf(jars);
        assertThat(jars).allMatch(notices::contains);
        // One from a jar's NOTICE, one from a standard text, and one from packaging/copyrights.json.
        assertThat(List.of("Apache Tomcat", "Eclipse Public License - v 2.0", "Terence Parr"))
                .allMatch(notices::contains);
    }

    @ParameterizedTest
    @ValueSource(strings = {"belfry.service", "belfry-agent.service"})
    void theUnitsAreValidAndHardened(String name) throws IOException {
        Path analyze = Tools.system("systemd-analyze");
        Path unit = Files.writeString(
                work.resolve(name),
                Api.read(root.resolve("usr/lib/systemd/system").resolve(name))
                        .replace("=/usr/bin/", "=" + root + "/usr/bin/"));

        // It exits 0 on a directive that it ignores, so any word about the unit counts.
        Command.Result verify = Command.of(analyze, "verify", "--man=no", unit).run();
        assertThat(verify.ok() + verify.err()).doesNotContain("belfry");
        Command.of(analyze, "security", "--offline=true", "--threshold=20", unit)
                .run()
                .ok();
        assertThat(unit).content().contains("\nUser=belfry\n", "\nLimitMEMLOCK=infinity\n");
    }

    @Test
    void aPurgeLeavesNoLinkToEitherUnit(@TempDir Path node) throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "maintainer scripts need root");
        Tools.system("systemd-sysusers");
        Command.of(Tools.system("dpkg-deb"), "--raw-extract", deb, node).run().ok();
        Path wanted = node.resolve("etc/systemd/system/multi-user.target.wants");

        maintainerScript(node, "postinst", "configure");
        assertThat(wanted.toFile().list()).containsExactly("belfry.service");
        Files.createSymbolicLink(
                wanted.resolve("belfry-agent.service"), Path.of("/lib/systemd/system/belfry-agent.service"));
        maintainerScript(node, "postrm", "purge");

        try (Stream<Path> left = Files.walk(node.resolve("etc"))) {
            assertThat(left).noneMatch(file -> file.toString().endsWith(".service"));
        }
    }

    private static void maintainerScript(Path node, String name, String action) {
        Command.of(node.resolve("DEBIAN").resolve(name), action)
                .env("DPKG_ROOT", node)
                .env("DPKG_MAINTSCRIPT_PACKAGE", "belfry")
                .run()
                .ok();
    }

    @Test
    void everyExampleOfSettingsCanBeRead() throws IOException {
        assertThat(Docs.sources("config/settings", ".yaml"))
                .isNotEmpty()
                .allSatisfy(yaml -> assertThat(Nodes.settings(yaml).variables()).isNotEmpty());
    }

    private static void assertThatJobsGetTheSettings() throws IOException {
        String profile = relocate("usr/share/belfry/jobs/profile.sh");
        String taskProlog = "eval \"$(\n" + relocate("usr/share/belfry/jobs/slurm-task-prolog") + "\n)\"";
        for (String snippet : List.of(profile, taskProlog)) {
            assertThat(modesUnder(snippet)).contains("UCX_RC_MLX5_MMIO_MODE=db", "UCX_UD_MLX5_MMIO_MODE=bf_post_mt");
            assertThat(modesUnder("export UCX_CONFIG_DIR=/the/jobs/own\n" + snippet))
                    .contains("UCX_RC_MLX5_MMIO_MODE=auto");
        }
    }

    /** What the real UCX reads in a shell that has run {@code script}. */
    private static List<String> modesUnder(String script) {
        return Command.of("sh", "-c", script + "\n\"$0\" -c", Tools.system("ucx_info"))
                .env("HOME", work)
                .in(work)
                .run()
                .ok()
                .lines()
                .filter(line -> line.contains("MMIO_MODE"))
                .toList();
    }

    /** A packaged file, with the system's directories moved into the unpacked tree. */
    private static String relocate(String file) throws IOException {
        return Files.readString(root.resolve(file))
                .replaceAll("(/var/lib|/run)/belfry|/etc/ucx", Matcher.quoteReplacement(root.toString()) + "$0");
    }

    private static String pack(String format, String arch) {
        return Packages.make(format, arch, work).run().ok().strip();
    }
}
