package dev.belfry.runs.tuning;

import static dev.belfry.model.settings.Transport.DC_MLX5;
import static dev.belfry.model.settings.Transport.GGA_MLX5;
import static dev.belfry.model.settings.Transport.RC_MLX5;
import static dev.belfry.model.settings.Transport.UD_MLX5;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.testing.Nodes;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdvisorTest {
    private Node node = Nodes.of(Nodes.X86, 256, true);
    private ThreadMode threads = ThreadMode.ANY;
    private String settings = "{}";
    private List<Transport> tuned = Transport.PROBED;

    /** Every latency is 1000 but those given, by keys such as {@code rc_mlx5 db}. */
    private Advisor.Advice advise(Map<String, Integer> latencies) {
        Resolver current = new Resolver(Nodes.settings(settings), node, threads);
        Device device = node.devices().get(0);
        Map<Transport, List<Contender>> measured = new EnumMap<>(Transport.class);
        for (Transport transport : tuned) {
            Map<Pair, double[]> rounds = new LinkedHashMap<>();
            Pair.valid(node.cpu(), device)
                    .forEach(pair -> rounds.put(
                            pair, ContenderTest.steady(latencies.getOrDefault(transport.word() + " " + pair, 1000))));
            measured.put(
                    transport,
                    Contender.compare(
                            rounds, Advisor.inForce(current, device, transport), Objective.LATENCY, tuned.size()));
        }
        return Advisor.advise(current.settings(), next -> new Resolver(next, node, threads), device, measured);
    }

    private static Settings shared(String modes) {
        return Nodes.settings("transports: {rc_mlx5: %s, dc_mlx5: %<s, ud_mlx5: %<s}".formatted(modes));
    }

    @Test
    void amongEqualsThereIsNoMeasurableDifference() {
        Advisor.Advice advice = advise(Map.of());
        assertThat(advice.settings()).isEqualTo(Settings.NONE);
        assertThat(advice.conclusions().values()).hasSize(4).containsOnly("no measurable difference.");
    }

    @Test
    void transportsThatShareARegisterMoveTogether() {
        Advisor.Advice advice = advise(Map.of("rc_mlx5 db", 800));
        assertThat(advice.settings()).isEqualTo(shared("{mmioMode: db}"));
        assertThat(advice.conclusions().get(RC_MLX5)).isEqualTo("db is 20% better.");
        assertThat(advice.conclusions().get(DC_MLX5)).contains("follows rc_mlx5");
    }

    @Test
    void aWinnerThatSharedRegisterWouldDefeatIsWithheld() {
        Advisor.Advice slowerOnUd = advise(Map.of("rc_mlx5 db", 800, "ud_mlx5 db", 1200));
        assertThat(slowerOnUd.settings()).isEqualTo(Settings.NONE);
        assertThat(slowerOnUd.conclusions().get(RC_MLX5)).contains("20% better", "shared_register");
        assertThat(slowerOnUd.conclusions().get(UD_MLX5)).contains("slower");

        tuned = List.of(RC_MLX5);
        assertThat(advise(Map.of("rc_mlx5 db", 800)).settings()).isEqualTo(Settings.NONE);
    }

    @Test
    void ggaHasARegisterOfItsOwnAndOtherSettingsAreKept() {
        settings = "{bfCopyMode: generic}";
        assertThat(advise(Map.of("gga_mlx5 db", 800)).settings())
                .isEqualTo(Nodes.settings("{bfCopyMode: generic, transports: {gga_mlx5: {mmioMode: db}}}"));
    }

    @ParameterizedTest
    @CsvSource({"SINGLE, bf_post", "ANY, db", "SERIALIZED, db", "MULTI, db"})
    void bfPostIsOnlyForASiteOfSingleThreadsAndOthersGetTheRunnerUp(ThreadMode site, String expected) {
        threads = site;
        settings = "{mmioMode: db_lock}";
        Advisor.Advice advice = advise(Map.of("gga_mlx5 bf_post/generic", 500, "gga_mlx5 db", 900));
        assertThat(advice.settings().transports().get(GGA_MLX5).mmioMode().word())
                .isEqualTo(expected);
        assertThat(advice.conclusions().get(GGA_MLX5).contains("thread_unsafe")).isEqualTo(site != ThreadMode.SINGLE);
    }

    @Test
    void anUnsafeModeAlreadyInUseElsewhereIsNoExcuse() {
        settings = "{mmioMode: bf_post, transports: {gga_mlx5: {mmioMode: db}}}";
        assertThat(advise(Map.of("gga_mlx5 bf_post/generic", 500)).settings()).isEqualTo(Nodes.settings(settings));
    }

    @Test
    void aModeThatTheInstalledUcxRejectsIsWithheld() {
        node = Json.MAPPER.readValue(Json.MAPPER.writeValueAsString(node).replace("\"db_lock\",", ""), Node.class);
        Advisor.Advice advice = advise(Map.of("gga_mlx5 db_lock", 500));
        assertThat(advice.settings()).isEqualTo(Settings.NONE);
        assertThat(advice.conclusions().get(GGA_MLX5)).contains("unsupported_by_ucx");
    }

    @ParameterizedTest
    @CsvSource({"1.22.0", "1.23.0"})
    void dbLockIsNeverAdvisedWhereJobsCanTakeDevx(String ucx) {
        node = Nodes.of(Nodes.X86, 256, true, ucx);
        Advisor.Advice advice = advise(Map.of("rc_mlx5 db_lock", 500));
        assertThat(advice.settings()).isEqualTo(Settings.NONE);
        assertThat(advice.conclusions().get(RC_MLX5)).contains("ucx_defect");
    }

    @Test
    void withNoThreadDomainTheLockStays() {
        node = Nodes.of(Nodes.X86, 0, false);
        Advisor.Advice advice = advise(Map.of("ud_mlx5 db", 500));
        assertThat(advice.settings()).isEqualTo(Settings.NONE);
        assertThat(advice.conclusions().get(UD_MLX5)).contains("thread_unsafe");
    }

    @Test
    void theCopyModeIsWrittenWhereItChanges() {
        Map<String, List<String>> accepted = Map.of(
                "mmioMode",
                List.of("bf_post", "bf_post_mt", "db", "db_lock", "auto"),
                "bfCopyMode",
                List.of("generic", "st64b", "auto"));
        node = Nodes.of(Nodes.VERA, 256, true)
                .with(new UcxInstallation("/opt/ucx/bin/ucx_info", "1.22.0", accepted, null));
        threads = ThreadMode.MULTI;
        assertThat(advise(Map.of("rc_mlx5 bf_post_mt/generic", 800)).settings())
                .isEqualTo(Nodes.settings("transports: {rc_mlx5: {mmioMode: bf_post_mt, bfCopyMode: generic}}"));
    }
}
