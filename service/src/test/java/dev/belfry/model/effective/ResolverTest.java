package dev.belfry.model.effective;

import static dev.belfry.testing.Nodes.settings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.testing.Api;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.Tools;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ResolverTest {
    private static final Node CONNECTX7 = Nodes.of(Nodes.X86, 256, true);
    private static final Node NO_BLUEFLAME = Nodes.of(Nodes.X86, 0, false);

    /** Recorded from UCX's own resolver. UCP never asks UCT for "multi": its multi arrives as serialized. */
    static Stream<Arguments> recorded() {
        JsonNode cases = Json.MAPPER.readTree(ResolverTest.class.getResourceAsStream("/ucx-auto-cases.json"));
        return cases.valueStream().flatMap(each -> {
            Stream<ThreadMode> threads = switch (each.get("uct_thread_mode").asString()) {
                case "single" -> Stream.of(ThreadMode.SINGLE);
                case "serialized" -> Stream.of(ThreadMode.SERIALIZED, ThreadMode.MULTI);
                default -> Stream.of();
            };
            return threads.map(mode -> Arguments.of(each, mode));
        });
    }

    @ParameterizedTest
    @MethodSource("recorded")
    void mmioResolvesAsUcxDoes(JsonNode recorded, ThreadMode threads) {
        Node node = Nodes.of(
                Nodes.X86,
                recorded.get("bf_size").asInt(),
                !recorded.get("need_lock").asBoolean());
        JsonNode effective = effective("mmioMode: " + recorded.get("configured").asString(), node, threads);
        assertThat(effective.at("/transports/ud_mlx5/mmioMode/resolved").findValuesAsString("value"))
                .containsExactly(recorded.get("expect").asString());
    }

    @Test
    void theShippedPairingOfBfPostWithSt64bNeedsOnlyLs64AndOneThread() {
        Settings pairing = Nodes.settings(Api.read(Tools.CHECKOUT.resolve("config/settings/bf-post-st64b.yaml")));
        Node vera = Nodes.of(Nodes.VERA, 256, true);

        assertThat(new Resolver(pairing, vera, ThreadMode.SINGLE).findings()).noneMatch(ResolverTest::isError);
        assertThat(new Resolver(pairing, vera, ThreadMode.ANY).findings())
                .filteredOn(ResolverTest::isError)
                .extracting(Finding::code)
                .containsExactly("thread_unsafe");
    }

    private static boolean isError(Finding finding) {
        return finding.severity() == Severity.ERROR;
    }

    @ParameterizedTest
    @CsvSource({"1.21.0, bf_post", "1.9.0, bf_post", "1.22.0, db", "2.0.0, db"})
    void devxNoticesMissingBlueFlameOnlyFromUcx122(String version, String expected) {
        JsonNode effective = effective("{}", Nodes.of(Nodes.X86, 0, false, version), ThreadMode.SINGLE);
        assertThat(byPath(effective, "rc_mlx5")).isEqualTo(Map.of("verbs", "db_lock", "devx", expected));
    }

    /** No release has BF_COPY_MODE: its jobs copy with generic stores, whatever the CPU. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            VERA  | reads   | {}                | st64b
            VERA  | ignores | {}                | generic
            VERA  | unknown | {}                | st64b generic
            VERA  | ignores | bfCopyMode: st64b | st64b generic
            VERA  | reads   | bfCopyMode: st64b | st64b
            VERA  | unknown | bfCopyMode: generic | generic
            GRACE | reads   | {}                | generic
            """)
    void theCopyModesAreThoseThatTheJobsUcxCanGive(String cpu, String ucx, String yaml, String expected) {
        Node node = Nodes.of(cpu.equals("VERA") ? Nodes.VERA : Nodes.GRACE, 256, true);
        node = switch (ucx) {
            case "reads" ->
                node.with(new UcxInstallation(
                        null,
                        "1.23.0",
                        Map.of("mmioMode", List.of("auto"), "bfCopyMode", List.of("auto", "generic", "st64b")),
                        null));
            case "unknown" -> node.with(UcxInstallation.NONE);
            default -> node;
        };
        Resolver resolver = new Resolver(settings(yaml), node, ThreadMode.ANY);

        assertThat(resolver.combinations(Transport.RC_MLX5, node.devices().get(0), 1).stream()
                        .map(way -> way.bfCopyMode().word())
                        .distinct())
                .containsExactly(expected.split(" "));
        assertThat(resolver.copyMode(Transport.RC_GDA).word()).isEqualTo("generic");
    }

    /** From each release's ucs_cpu_prefer_relaxed_order, since a test has only one CPU to run on. */
    @ParameterizedTest
    @CsvSource({
        "AMD, Genoa, 1.22, true",
        "AMD, Milan, 1.12, false",
        "Intel, Icelake, 1.22, false",
        "Intel, Emerald Rapids, 1.20, false",
        "Intel, Emerald Rapids, 1.21, true",
        "Fujitsu ARM, ARM 64-bit, 1.17, true",
        "Fujitsu ARM, FUJITSU-A64FX, 1.18, false",
        "Nvidia, Vera, 1.22, false"
    })
    void relaxedOrderingFollowsTheCpuAsEachReleaseDoes(String vendor, String model, String version, boolean relaxed) {
        Node node = CONNECTX7.with(
                new UcxInstallation(null, version, Map.of(), List.of(), new Host(vendor, model, null), null));

        assertThat(new Resolver(settings("{}"), node, ThreadMode.ANY)
                        .combinations(Transport.RC_MLX5, node.devices().get(0), 1))
                .filteredOn(way -> way.path() == SetupPath.DEVX)
                .map(Combination::relaxedOrdering)
                .containsOnly(relaxed);
    }

    @Test
    void aSwitchBridgeIsKnownByItsBoardWhereItsProductDataCannotBeRead() {
        Node node = withPorts("MT_0000000838", "MT_0000001121", "NVD0000000079");

        assertThat(new Resolver(settings("{}"), node, ThreadMode.ANY).rails()).containsExactly(new Rail("mlx5_0", 1));
    }

    @Test
    void settingsThatTakeARailAwaySaySo() {
        Node node = withPorts("a", "b", "c");
        Resolver all = new Resolver(settings("{}"), node, ThreadMode.ANY);
        Resolver one = new Resolver(settings("ucx: {NET_DEVICES: 'mlx5_1:1'}"), node, ThreadMode.ANY);

        assertThat(one.railsTakenFrom(all))
                .map(Finding::message)
                .containsExactly(
                        "Jobs will no longer use any of mlx5_0:1, mlx5_2:1, because UCX_NET_DEVICES leaves it out.");
        assertThat(all.railsTakenFrom(one)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1.13.1, '{}', true", "1.15.0, '{}', true", "1.16.0, '{}', false", "1.13.1, 'mmioMode: db', false"})
    void theMemmoveCopyIsNamedWhereAnOldUcxPostsByBlueFlame(String version, String yaml, boolean named) {
        Node node = withPorts("a").with(Nodes.of(Nodes.X86, 256, true, version).ucx());

        assertThat(MemmoveDefect.find(new Resolver(settings(yaml), node, ThreadMode.ANY))
                        .isPresent())
                .isEqualTo(named);
    }

    @Test
    void anOverrideBeatsTheNodeWideValueButLosesASharedRegister() {
        JsonNode effective = effective(
                "{mmioMode: bf_post_mt, transports: {rc_mlx5: {mmioMode: db}}}", CONNECTX7, ThreadMode.SINGLE);
        assertThat(effective.at("/transports/rc_mlx5/mmioMode/value").asString())
                .isEqualTo("db");
        assertThat(effective.at("/transports/dc_mlx5/mmioMode/value").asString())
                .isEqualTo("bf_post_mt");
        assertThat(byPath(effective, "rc_mlx5")).isEqualTo(Map.of("verbs", "bf_post_mt", "devx", "db"));
        assertThat(effective.get("findings").findValuesAsString("code")).containsOnlyOnce("shared_register");
    }

    @Test
    void aKeyThatUcxDoesNotKnowIsNotHonoured() {
        JsonNode rc = effective("{}", CONNECTX7, ThreadMode.ANY).at("/transports/rc_mlx5");
        assertThat(rc.at("/mmioMode/honouredByUcx").toString()).isEqualTo("true");
        assertThat(rc.at("/bfCopyMode/honouredByUcx").toString()).isEqualTo("false");
    }

    @Test
    void explicitSt64bNamesWhatIsMissing() {
        assertThat(message("bfCopyMode: st64b", Nodes.X86)).contains("AArch64", "x86_64");
        assertThat(message("bfCopyMode: st64b", Nodes.GRACE)).contains("HWCAP3_LS64", "HWCAP3=0x0");
        assertThat(severities(
                        "st64b_unsupported", "bfCopyMode: st64b", Nodes.of(Nodes.VERA, 256, true), ThreadMode.ANY))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            blueflame_unavailable | mmioMode: bf_post_mt                        | false | SINGLE     | error
            blueflame_unavailable | transports: {ud_mlx5: {mmioMode: bf_post}}  | false | SINGLE     | error
            blueflame_unavailable | mmioMode: auto                              | false | ANY        |
            blueflame_unavailable | mmioMode: bf_post                           | true  | ANY        |
            thread_unsafe         | mmioMode: bf_post                           | true  | ANY        | error
            thread_unsafe         | mmioMode: bf_post                           | true  | SERIALIZED | error
            thread_unsafe         | mmioMode: bf_post                           | true  | SINGLE     |
            thread_unsafe         | mmioMode: db                                | true  | MULTI      |
            thread_unsafe         | mmioMode: db                                | false | ANY        | warning
            thread_unsafe         | mmioMode: db                                | false | MULTI      | error
            thread_unsafe         | mmioMode: db_lock                           | false | MULTI      |
            ignored_by_transport  | mmioMode: bf_post_mt                        | true  | ANY        | info
            ignored_by_transport  | mmioMode: db                                | true  | ANY        |
            ignored_by_transport  | transports: {rc_gda: {mmioMode: db_lock}}   | true  | ANY        | error
            ignored_by_transport  | transports: {rc_gda: {bfCopyMode: st64b}}   | true  | ANY        | error
            ignored_by_transport  | transports: {rc_gda: {mmioMode: auto}}      | true  | ANY        |
            """)
    void findingsHaveTheSeverityThatTheSiteCallsFor(
            String code, String yaml, boolean blueFlame, ThreadMode threads, String severity) {
        assertThat(severities(code, yaml, blueFlame ? CONNECTX7 : NO_BLUEFLAME, threads))
                .isEqualTo(severity == null ? List.of() : List.of(severity));
    }

    private static JsonNode effective(String yaml, Node node, ThreadMode threads) {
        return Json.MAPPER.valueToTree(new Resolver(settings(yaml), node, threads).effective());
    }

    private static Map<String, String> byPath(JsonNode effective, String transport) {
        return effective
                .at("/transports/" + transport + "/mmioMode/resolved")
                .valueStream()
                .collect(Collectors.toMap(
                        each -> each.get("path").asString(),
                        each -> each.get("value").asString()));
    }

    /** A card with one active port for each board id. */
    private static Node withPorts(String... boards) {
        return CONNECTX7.with(IntStream.range(0, boards.length)
                .mapToObj(at -> Json.MAPPER.readValue("""
                        {"name": "mlx5_%d", "boardId": "%s", "blueflameSize": 256,
                         "ports": [{"number": 1, "state": "active"}]}
                        """.formatted(at, boards[at]), Device.class))
                .toList());
    }

    private static String message(String yaml, String cpu) {
        return effective(yaml, Nodes.of(cpu, 256, true), ThreadMode.ANY)
                .at("/findings/0/message")
                .asString();
    }

    private static List<String> severities(String code, String yaml, Node node, ThreadMode threads) {
        return effective(yaml, node, threads)
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("code").asString().equals(code))
                .map(finding -> finding.get("severity").asString())
                .toList();
    }
}
