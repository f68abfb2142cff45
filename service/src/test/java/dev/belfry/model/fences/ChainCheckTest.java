package dev.belfry.model.fences;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.fences.ChainCheck.Planned;
import dev.belfry.testing.Api;
import dev.belfry.testing.Tools;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChainCheckTest {
    private static final String EXAMPLE = Api.read(Tools.CHECKOUT.resolve("config/examples/all-to-all.yaml"));

    static ChainCheck check(String yaml) {
        return ChainCheck.of(yaml.getBytes(UTF_8));
    }

    private static String plan(ChainCheck check) {
        return check.wqes().stream().map(Planned::flags).collect(Collectors.joining(" "));
    }

    private static List<String> findings(String yaml) {
        return check(yaml).findings().stream()
                .map(finding -> finding.where().key() + " " + finding.code() + " " + finding.fix())
                .toList();
    }

    @Test
    void theAllToAllGetsWhatUccMerged() {
        ChainCheck check = check(EXAMPLE);
        assertThat(plan(check)).isEqualTo("0x08 0x08 0x00 0x20 0x00 0x00 0x20 0x00 0x08");
        assertThat(check.findings()).isEmpty();
        assertThat(check.wqes().get(3).reason()).contains("transpose_1", "the CPU has already waited");
        assertThat(check.wqes().get(3).inferred()).isFalse();
        assertThat(check.note()).contains("inferred", "software NIC models these same rules");
    }

    @Test
    void theTwoFencesThatUccRemovedAreNeedless() {
        String before = EXAMPLE.replace("qp: umr, cpuWaits: true, flags: 0x08", "qp: umr, cpuWaits: true, flags: 0x28")
                .replace("], cpuWaits: true, flags: 0x08", "], cpuWaits: true, flags: 0x88");
        assertThat(findings(before))
                .containsExactly(
                        "send_umr needless_fence Use 0x08.",
                        "receive_umr needless_fence Use 0x08.",
                        "wait needless_fence Use 0x08.");
    }

    @ParameterizedTest
    @CsvSource({"relaxedOrdering, 96", "adaptiveRouting, 96", "pcieAtomics, 0"})
    void theFetchAddGainsAFenceOnlyWhereAWriteCanBeOvertakenAndTheRunAgrees(String condition, int fetchAdd) {
        ChainCheck check = check(EXAMPLE.replace(condition + ": false", condition + ": true"));
        assertThat(plan(check)).isEqualTo("0x08 0x08 0x00 0x20 0x%02x 0x00 0x20 0x%<02x 0x08".formatted(fetchAdd));
        assertThat(check.wqes().get(4).inferred()).isEqualTo(fetchAdd != 0);
        assertThat(check.findings())
                .extracting(Finding::code)
                .hasSize(fetchAdd == 0 ? 0 : 2)
                .allMatch("missing_fence"::equals);
        assertThat(StepFlags.UNSET.orPlanned(check.conditions())).isEqualTo(new StepFlags(8, 0, 0x20, fetchAdd, 8));
    }

    /** The columns are the second WQE: send, write, read, atomic, transpose. The first four rows are InfiniBand's table. */
    @ParameterizedTest
    @CsvSource({
        "ddp: false, send, 0x00 0x00 0x00 0x00 0x60",
        "ddp: false, rdma_write, 0x00 0x00 0x00 0x00 0x60",
        "ddp: false, rdma_read, 0x40 0x40 0x00 0x40 0x40",
        "ddp: false, compare_swap, 0x40 0x40 0x00 0x40 0x40",
        "ddp: false, umr, 0x20 0x20 0x20 0x20 0x20",
        "ddp: false, transpose, 0x20 0x20 0x20 0x20 0x20",
        "ddp: false, dma_copy, 0x80 0x80 0x80 0x80 0x80",
        "ddp: false, wait_on_data, 0x00 0x00 0x00 0x00 0x00",
        "ddp: true, rdma_write, 0x00 0x60 0x60 0x60 0x60",
        "adaptiveRouting: true, rdma_read, 0x40 0x40 0x40 0x40 0x40",
        "relaxedOrdering: true, rdma_write, 0x00 0x60 0x00 0x60 0x60",
        "pcieAtomics: true, fetch_add, 0x40 0x40 0x40 0x40 0x40",
        "pcieAtomics: true, rdma_read, 0x40 0x40 0x00 0x40 0x40",
    })
    void eachPairOnOneQueueGetsTheFenceOfTheTable(String condition, String first, String expected) {
        assertThat(Stream.of("send", "rdma_write", "rdma_read", "fetch_add", "transpose")
                        .map(second -> check("""
                                conditions: {%s}
                                wqes: [{id: a, op: %s, qp: q}, {id: b, op: %s, qp: q, consumes: a}]
                                """.formatted(condition, first, second)))
                        .map(check -> check.wqes().get(1).flags()))
                .containsExactly(expected.split(" "));
    }

    @Test
    void twoNeedsMakeOneNumberAndNeverAnOr() {
        assertThat(plan(check("""
                - {id: key, op: umr, qp: q}
                - {id: get, op: rdma_read, qp: q}
                - {id: put, op: rdma_write, qp: q, consumes: [key, get]}
                - {id: again, op: rdma_write, qp: q, consumes: [key, get]}
                """))).isEqualTo("0x00 0x00 0x80 0x00");
    }

    @ParameterizedTest
    @CsvSource({
        "0x00, missing_fence Use 0x28.;completion_not_requested Use 0x28.",
        "0x48, missing_fence Use 0x28.",
        "0x20, completion_not_requested Use 0x28.",
        "0x24, completion_not_requested Use 0x2c.",
        "0x6a, needless_fence Use 0x2a.",
        "0x88, needless_fence Use 0x28.",
        "0xa8, invalid_flags Use 0x28.",
        "0xe8, invalid_flags Use 0x28.",
        "28, invalid_flags Use 0x2c.",
        "0x29, invalid_flags Use 0x28.",
    })
    void wrongFlagsAreNamedWithTheByteToUse(String flags, String expected) {
        assertThat(findings("""
                - {id: t, op: transpose, qp: q}
                - {id: w, op: rdma_write, qp: q, consumes: t, cpuWaits: true, flags: %s}
                """.formatted(flags)))
                .containsExactlyElementsOf(
                        Stream.of(expected.split(";")).map(each -> "w " + each).toList());
    }

    @Test
    void aFencePlacedEarlierThanPlannedIsAccepted() {
        assertThat(findings("""
                - {id: t, op: transpose, qp: q, flags: 0}
                - {id: other, op: send, qp: q, flags: 0x20}
                - {id: w, op: rdma_write, qp: q, consumes: t, flags: 0}
                """)).isEmpty();
    }

    @Test
    void noFenceOrdersTwoQueuePairsButAWaitOnALaterWqeDoes() {
        String chain = """
                - {id: data, op: rdma_write, qp: a}
                - {id: later, op: rdma_write, qp: a, cpuWaits: %s}
                - {id: signal, op: fetch_add, qp: b, consumes: data}
                """;
        assertThat(check(chain.formatted(false)).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.code()).isEqualTo("cross_queue_dependency");
            assertThat(finding.where().line()).isEqualTo(3);
        });
        assertThat(findings(chain.formatted(true))).isEmpty();
    }

    @Test
    void aWaitOnDataCarriesOrderFromOneQueuePairToAnother() {
        assertThat(findings("""
                - {id: data, op: rdma_write, qp: a}
                - {id: count, op: fetch_add, qp: a, consumes: data}
                - {id: unrelated, op: rdma_write, qp: a}
                - {id: wait, op: wait_on_data, qp: b, consumes: count}
                - {id: forward, op: send, qp: b, consumes: [data, unrelated]}
                """))
                .containsExactly("forward cross_queue_dependency Set cpuWaits on unrelated, or post them all on b.");
    }

    @Test
    void onRandomChainsThePlanIsSufficientEachFenceIsNecessaryAndTheAdviceMendsAnyFlags() {
        Random random = new Random(6);
        for (int trial = 0; trial < 500; trial++) {
            Chain bare = randomChain(random);
            List<Integer> planned = FencePlanner.plan(bare).stream()
                    .map(wqe -> Integer.decode(wqe.flags()))
                    .toList();
            assertThat(flagFindings(bare, planned)).as("%s", bare).isEmpty();

            for (int position = 0; position < bare.size(); position++) {
                List<Integer> weakened = new ArrayList<>(planned);
                weakened.set(position, planned.get(position) & 0x1f);
                if (!weakened.equals(planned)) {
                    assertThat(flagFindings(bare, weakened))
                            .as("%s", bare)
                            .extracting(Finding::code)
                            .contains("missing_fence");
                }
            }

            List<Integer> flags = new ArrayList<>(random.ints(bare.size(), 0, 128)
                    .map(value -> (value << 1) & 0xee)
                    .boxed()
                    .toList());
            for (Finding finding : flagFindings(bare, flags)) {
                flags.set(
                        Integer.parseInt(finding.where().key()),
                        Integer.decode(finding.fix().substring(4, 8)));
            }
            assertThat(flagFindings(bare, flags)).as("%s", bare).isEmpty();
        }
    }

    private static Chain randomChain(Random random) {
        List<Chain.Wqe> wqes = new ArrayList<>();
        for (int position = 0; position < 10; position++) {
            List<Integer> consumes = IntStream.range(0, position)
                    .filter(each -> random.nextInt(4) == 0)
                    .boxed()
                    .toList();
            Op op = List.of(Op.values()).get(random.nextInt(Op.values().length));
            wqes.add(new Chain.Wqe(
                    "" + position,
                    op,
                    random.nextInt(4) == 0 ? "a" : "b",
                    consumes,
                    random.nextInt(8) == 0,
                    null,
                    null));
        }
        return new Chain(new Conditions(random.nextBoolean(), random.nextBoolean(), random.nextBoolean()), wqes);
    }

    private static List<Finding> flagFindings(Chain chain, List<Integer> flags) {
        List<Chain.Wqe> wqes = chain.wqes().stream()
                .map(wqe -> new Chain.Wqe(
                        wqe.id(),
                        wqe.op(),
                        wqe.qp(),
                        wqe.consumes(),
                        wqe.cpuWaits(),
                        new Flags(flags.get(Integer.parseInt(wqe.id()))),
                        null))
                .toList();
        return Audit.findings(new Chain(chain.conditions(), wqes)).stream()
                .filter(finding -> !finding.is(Code.CROSS_QUEUE_DEPENDENCY))
                .toList();
    }
}
