package dev.belfry.http.ports;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Crowd;
import dev.belfry.testing.Ports;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tomcat's own timeout is an hour here, so whatever gets through does not do so by outwaiting it. */
@Timeout(90)
class StrangersIT {
    @TempDir
    static Path directory;

    private static ServiceProcess service;
    private static Api actuator;

    @BeforeAll
    static void start() throws IOException {
        int port = Ports.reserve();
        actuator = new Api("http://127.0.0.1:" + port, null, Map.of());
        service = ServiceProcess.start(
                Tools.DIST,
                directory.resolve("state"),
                "--simulate",
                "--belfry.simulation.options=--devices=64",
                "--belfry.ucx.info=none",
                "--belfry.canary.enabled=false",
                "--belfry.security.tokenless-timeout=5s",
                "--management.server.address=127.0.0.1",
                "--management.server.port=" + port,
                "--server.tomcat.connection-timeout=1h");
        service.admin().put("config?verify=none", "mmioMode: db").ok();
        service.admin().put("config?verify=none", "mmioMode: auto").ok();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {Crowd.NOTHING, Crowd.HALF_A_HEADER})
    void moreIdleConnectionsThanTomcatTakesHoldUpNeitherCommandsNorTcp(String text) throws IOException {
        try (Crowd crowd = new Crowd(service.admin().url(), 1100, text)) {
            service.admin().get("config").ok();
            service.belfry("rollback", "--force").run().ok();
            assertThat(crowd.first().getInputStream().read()).as("the oldest").isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PUT /api/v1/config", "GET /actuator/health", "OPTIONS *", "TRACE /", "GET //;x"})
    void noAnswerWaitsForAStrangersBody(String request) throws IOException {
        try (Crowd crowd = new Crowd(service.admin().url(), 300, Crowd.halfABody(request))) {
            assertThat(new String(crowd.first().getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("HTTP/1.1 ")
                    .contains("Connection: close");
            service.admin().get("config").ok();
        }
    }

    @Test
    void scrapersThatNeverReadTakeNeitherTheHeapNorHealthAndAreCutOff() throws IOException {
        Api withToken = actuator.withToken(service.admin().token());
        await().atMost(Duration.ofMinutes(1))
                .until(() -> withToken.get("/actuator/prometheus").body().contains("mlx5_63"));
        try (Crowd oldest = answeredScraper();
                Crowd scrapers = new Crowd(actuator.url(), 300, Crowd.SCRAPE);
                Crowd trickler = new Crowd(service.admin().url(), 1, Crowd.HALF_A_HEADER)) {
            actuator.get("/actuator/health/liveness").ok();
            assertThat(withToken.get("/actuator/prometheus").status()).isEqualTo(200);
            service.admin().post("revisions/1/restore?force=true", null).ok();

            assertThatIOException().as("a header that never ends").isThrownBy(() -> {
                while (true) {
                    trickler.first().getOutputStream().write('a');
                    Thread.sleep(200);
                }
            });
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> actuator.get("/actuator/prometheus").status() == 200);
        }
    }

    /** One whose answer has begun. In a crowd, any scraper may lose its turn and be cut off before its first byte. */
    private static Crowd answeredScraper() throws IOException {
        Crowd scraper = new Crowd(actuator.url(), 1, Crowd.SCRAPE);
        assertThat(new String(scraper.first().getInputStream().readNBytes(12), US_ASCII))
                .isEqualTo("HTTP/1.1 200");
        return scraper;
    }

    @Test
    void theSocketIsTheOwnersAloneAndStillNeedsAToken() throws IOException {
        Path socket = service.stateDir().resolve("scratch/api.sock");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
                .isEqualTo("rw-------");
        assertThat(service.belfry("status").env("BELFRY_TOKEN", "wrong").run().err())
                .contains("[unauthorized]");
    }

    @Test
    void aWrongTokenIsExplainedEvenWithALargeBody() throws IOException {
        Path large = Files.writeString(directory.resolve("large.yaml"), "# padding\n".repeat(100_000) + "{}");
        Command plan = service.belfry("config", "plan", large);
        plan.env("BELFRY_URL", service.admin().url()).run().ok();
        assertThat(plan.env("BELFRY_TOKEN", "wrong").run().err()).contains("[unauthorized]");
    }
}
