package dev.belfry.health.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.shell.Cli;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SupportBundleTest {
    @RegisterExtension
    static final TestService SERVICE = new TestService(
            "--belfry.simulation.options=--link-layer=roce",
            "--server.ssl.enabled=false",
            "--server.ssl.key-store-password=hunter2-hunter2");

    @Test
    void noTokenGetsInEvenWhereAUserPastedOne() throws IOException {
        String rotatedOut = SERVICE.reader().token();
        String sitesOwn = "a-sites-own-\"token\"";
        String admin = SERVICE.admin().token();
        Files.writeString(SERVICE.stateDir().resolve("reader.token"), sitesOwn);
        SERVICE.admin()
                .put(
                        "config?comment=pasted+" + admin + "+" + rotatedOut + "+"
                                + java.net.URLEncoder.encode(sitesOwn, UTF_8),
                        "mmioMode: db")
                .ok();
        Files.writeString(SERVICE.publishedFile(), "# " + sitesOwn + "\n", StandardOpenOption.APPEND);

        Map<String, String> files = bundle();
        assertThat(String.join("\n", files.values())).doesNotContain(admin, rotatedOut, "a-sites-own", "hunter2");
        assertThat(files.keySet()).noneMatch(name -> name.endsWith(".error") || name.contains("token"));
        assertThat(files.get("revisions.json")).contains("pasted [redacted] [redacted] [redacted]");
        assertThat(files.get("ucx.conf")).contains("UCX_IB_MMIO_MODE=db");
        assertThat(files.get("node.json")).contains("mlx5_0");
        assertThat(files.get("metrics.txt")).contains("belfry_probe_wqes_total");
        assertThat(files.get("properties.json")).contains("belfry.simulation.profile", "key-store-password");
        assertThat(files.get("log.txt")).contains("is live");
    }

    @Test
    void aPartThatFailsIsExplainedAndSparesTheRest() throws IOException {
        Path env = SERVICE.publishedFile().resolveSibling("ucx.env");
        Files.createDirectories(env.getParent());
        Files.deleteIfExists(env);
        Files.createSymbolicLink(env, SERVICE.stateDir().resolve("belfry.db"));
        try {
            Map<String, String> files = bundle();
            assertThat(files).containsKey("node.json").doesNotContainKey("ucx.env");
            assertThat(files.get("ucx.env.error")).contains("not a regular file");
        } finally {
            Files.delete(env);
        }
    }

    @Test
    void theReportOfEveryProofNamesNoHostOrAddressAndChangesNothing(@TempDir Path directory) throws IOException {
        JsonNode node = SERVICE.admin().get("node").ok();
        JsonNode before = SERVICE.admin().get("config").ok();
        Path zip = directory.resolve("proofs.zip");

        Cli.of(SERVICE).run("support-bundle", "--prove", zip).ok();

        Map<String, String> files = unzip(Files.newInputStream(zip));
        assertThat(files.keySet()).hasSize(10).noneMatch(name -> name.endsWith(".error"));
        files.forEach((name, text) -> assertThat(
                        Json.MAPPER.readTree(text).path("outcome").asString("passed"))
                .as(name)
                .isEqualTo("passed"));
        assertThat(Json.MAPPER.readTree(files.get("apply.json")).findValuesAsString("coverage"))
                .containsOnly("full");
        assertThat(String.join("\n", files.values()))
                .doesNotContain(node.findValuesAsString("gid"))
                .doesNotContain("127.0.0.1", '"' + node.get("hostname").asString() + '"')
                .contains(node.at("/libmlx5/version").asString(), "0000:f0:00.0");
        assertThat(SERVICE.admin().get("config").ok()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [Gpu17:4242 :0] on gpu17.hall.example.org, gpu17-ib0 | [[host]:4242 :0] on [host], [host]-ib0
            gpu170 and mlx5_0:1 at 0000:f0:00.0, 10:07:45      | gpu170 and mlx5_0:1 at 0000:f0:00.0, 10:07:45
            from ::ffff:10.1.2.3 to 10.1.2.4:13337.             | from [address] to [address]:13337.
            fe80::2:c903:0:1, 0002:c903:0000:0302, fe80:0:0:7   | [address], [address], [address]
            by 02:02:c9:ff:ff:ff on enx0202c9000001, 10.0.0.0/8 | by [address] on [address], [address]/8
            """)
    void namesAndAddressesAreTakenOutInEveryForm(String text, String expected) {
        assertThat(new Anonymity("gpu17.hall.example.org").apply(text)).isEqualTo(expected + "\n");
    }

    private static Map<String, String> bundle() throws IOException {
        java.net.URLConnection request = URI.create(SERVICE.admin().url() + "/api/v1/support-bundle")
                .toURL()
                .openConnection();
        request.setRequestProperty("Authorization", "Bearer " + SERVICE.admin().token());
        return unzip(request.getInputStream());
    }

    private static Map<String, String> unzip(InputStream archive) throws IOException {
        Map<String, String> files = new TreeMap<>();
        try (ZipInputStream zip = new ZipInputStream(archive)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName().split("/")[1], new String(zip.readAllBytes(), UTF_8));
            }
        }
        return files;
    }
}
