package dev.belfry.model.effective;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.AgentInfo;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which ports, GIDs and kind of memory key the resolver expects, against what real UCX takes on the same cards. */
class RealUcxUseTest {
    private static final String MIXED =
            "--devices=4 --subnet=7@mlx5_1 --link-layer=roce@mlx5_2 --fault=port-down@mlx5_3";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "UCX_IB_GID_INDEX=3",
                "UCX_IB_GID_INDEX=2",
                "UCX_IB_SUBNET_PREFIX=fe80:0:0:7",
                "UCX_IB_SUBNET_PREFIX=FE80:0000:0:0 UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1"
            })
    void jobsUseTheRailsThatUcxLists(String variables) {
        String listing = ucx("1.22", MIXED, variables + " UCX_TLS=ud_mlx5,self", "-p", "-u", "t")
                .out();

        assertThat(resolver("1.22", MIXED, variables).rails().stream().map(Rail::toString))
                .containsExactlyInAnyOrderElementsOf(found("ud_mlx5/(mlx5_\\d:1)", listing));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --link-layer=roce | UCX_IB_ROCE_SUBNETS=127.0.0.0/24               | 4
            --link-layer=roce | UCX_IB_ROCE_SUBNETS=^127.0.0.0/8               | 1
            --link-layer=roce | UCX_RC_ROCE_SUBNETS=10.0.0.0/8,fe80::/64       | 1
            --router          |                                                | 1
            --router          | UCX_IB_FLID_ROUTE=n                            | 0
            """)
    void theProbeTakesTheGidThatUcxTakes(String cards, String variables, int expected) {
        Resolver resolver = resolver("1.22", cards, variables);
        var device = resolver.node().devices().get(0);
        Integer chosen = resolver.combinations(Transport.RC_MLX5, device, 1)
                .get(0)
                .addressing()
                .gidIndex();
        Path report = directory.resolve("report.json");
        putOnce(
                        cards + " --report=" + report,
                        "UCX_IB_ROCE_REACHABILITY_MODE=all " + (variables == null ? "" : variables))
                .ok();

        assertThat(chosen == null ? device.ports().get(0).gidIndex() : chosen).isEqualTo(expected);
        assertThat(Json.MAPPER.readTree(report).at("/queues/0/context/gidIndex").asInt())
                .isEqualTo(expected);
    }

    /** What auto gives depends on this machine's CPU, which UCX and the resolver both go by. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.22 |
            1.22 | UCX_IB_PCI_RELAXED_ORDERING=try
            1.22 | UCX_IB_PCI_RELAXED_ORDERING=no
            1.22 | UCX_IB_PCI_RELAXED_ORDERING=try UCX_IB_MLX5_DEVX=no
            1.13 | UCX_IB_MLX5_DEVX=no
            1.13 | UCX_IB_PCI_RELAXED_ORDERING=on UCX_IB_MLX5_DEVX=no
            1.13 | UCX_IB_PCI_RELAXED_ORDERING=off
            """)
    void aCombinationIsRelaxedWhereUcxRegistersMemorySo(String version, String variables) {
        Path report = directory.resolve("report.json");
        ucx(
                        version,
                        "--report=" + report,
                        (variables == null ? "" : variables) + " UCX_TLS=ud_mlx5,self",
                        "-w",
                        "-u",
                        "t")
                .ok();

        assertThat(resolver(version, "--seed=1", variables).combinations().stream()
                        .anyMatch(Combination::relaxedOrdering))
                .isEqualTo(Json.MAPPER.readTree(report).at("/keys/relaxed").asInt() > 0);
    }

    @Test
    void firmwareThatAllowsOnlyRelaxedKeysIsProbedSoAndIsNamedWhereUcxCannotUseIt() {
        Resolver resolver = resolver("1.22", "--relaxed-keys-only", "");
        Command.Result worker = putOnce("--relaxed-keys-only", "");

        assertThat(worker.out() + worker.err()).contains("ibv_reg_mr", "Operation not supported");
        assertThat(resolver.combinations()).isNotEmpty().allMatch(Combination::relaxedOrdering);
        assertThat(resolver.findings()).map(Finding::message).anyMatch(text -> text.contains("only relaxed-ordering"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.22 | --seed=1               | UCX_IB_MMIO_MODE=db_lock    | ucx_defect            | Use db,                | UCX_IB_MMIO_MODE=db
            1.22 | --seed=1               | UCX_IB_MMIO_MODE=db_lock    | ucx_defect            | UCX_FENCE_MODE=weak    | UCX_IB_MMIO_MODE=db_lock UCX_IB_MLX5_DEVX=no UCX_FENCE_MODE=weak
            1.22 | --seed=1               | UCX_IB_MMIO_MODE=bf_post    | thread_unsafe         | Use bf_post_mt         | UCX_IB_MMIO_MODE=bf_post_mt
            1.22 | --seed=1               | UCX_RC_MLX5_MMIO_MODE=db    | shared_register       | (UCX_IB_MLX5_DEVX=yes) | UCX_RC_MLX5_MMIO_MODE=db UCX_IB_MLX5_DEVX=yes
            1.13 | --without=devx         | UCX_RC_MLX5_MMIO_MODE=db    | shared_register       | the same MMIO mode.    | UCX_IB_MMIO_MODE=db
            1.22 | --profile=no-blueflame | UCX_IB_MMIO_MODE=bf_post_mt | blueflame_unavailable | Use auto.              | UCX_IB_MMIO_MODE=auto
            1.22 | --profile=no-blueflame | UCX_IB_MMIO_MODE=db         | thread_unsafe         | Use auto,              | UCX_IB_MMIO_MODE=auto
            """)
    void whatAFindingRecommendsClearsItAndRunsARealJob(
            String version, String cards, String wrong, String code, String advice, String mended) {
        assertThat(resolver(version, cards, wrong).findings())
                .filteredOn(finding -> finding.code().equals(code))
                .isNotEmpty()
                .allMatch(finding -> finding.fix().contains(advice));

        assertThat(resolver(version, cards, mended).findings())
                .map(Finding::code)
                .doesNotContain(code);
        simulate(cards, mended, Tools.STAGE.resolve("libexec/belfry-try"), List.of("--ucx", ucxInfo(version)))
                .ok();
    }

    private static Resolver resolver(String version, String cards, String variables) {
        AgentInfo info = Json.MAPPER.readValue(
                simulate(cards, "", Tools.STAGE.resolve("bin/belfry-agent"), "info")
                        .ok(),
                AgentInfo.class);
        UcxVersion release = UcxVersion.typed(version);
        Host host = Host.parse(Command.of(ucxInfo(version), "-s").run().ok());
        var ucx = new UcxInstallation(null, version, UcxInstallation.acceptedBy(release), List.of(), host, null);
        Node node = Node.of("n1", info, ucx, new AgentStatus(AgentStatus.State.UP, true, null, null, 0, null));
        Map<String, String> environment = words(variables).stream()
                .map(word -> word.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return Resolver.ofJob(UcxConfig.of(ucx.dialect(), host, List.of(), environment), node, ThreadMode.ANY);
    }

    private static Command.Result ucx(String version, String cards, String variables, String... arguments) {
        return simulate(cards, variables, ucxInfo(version), List.of(arguments));
    }

    private static Command.Result putOnce(String cards, String variables) {
        return simulate(
                cards,
                variables,
                Tools.tool("ucx-1.22", "ucx_perftest"),
                words("-l -t put_lat -n 1 -w 1 -x rc_mlx5 -d mlx5_0:1"));
    }

    private static Command.Result simulate(String cards, String variables, Path program, Object arguments) {
        return Command.of(
                        "env",
                        words(variables),
                        Tools.STAGE.resolve("libexec/belfry-simulate"),
                        "--loopback-only",
                        words(cards),
                        "--",
                        program,
                        arguments)
                .run();
    }

    private static Path ucxInfo(String version) {
        return version.equals("1.22") ? Tools.tool("ucx-1.22", "ucx_info") : Tools.system("ucx_info");
    }

    private static List<String> words(String text) {
        return Stream.ofNullable(text)
                .flatMap(Pattern.compile(" ")::splitAsStream)
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static List<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }
}
