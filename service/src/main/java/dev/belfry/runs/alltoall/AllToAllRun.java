package dev.belfry.runs.alltoall;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.input.Requests;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.fences.Audit;
import dev.belfry.model.fences.Conditions;
import dev.belfry.model.fences.StepFlags;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.RunKind;
import dev.belfry.runs.probe.CurrentSettings;
import dev.belfry.runs.probe.DeviceResult;
import dev.belfry.runs.probe.DeviceRuns;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The {@code all_to_all} run: UCC's algorithm with the planner's flags, across rank counts and block sizes. */
@Component
class AllToAllRun extends RunKind<AllToAllRun.Parameters> {
    private static final List<Integer> RANKS = List.of(2, 4, 8);
    private static final List<Integer> BLOCK_BYTES = List.of(64, 512, 4096);
    private static final int RANKS_MAX = 32;
    private static final int BLOCK_UNIT_BYTES = 64;
    private static final int BLOCK_BYTES_MAX = 8192;
    private static final int SWEEP_MAX = 8;
    private static final int ITERATIONS = 16;
    private static final int ITERATIONS_MAX = 10_000;

    record Parameters(
            @Nullable String device,

            @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) @Nullable
            List<Integer> ranks,

            @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) @Nullable
            List<Integer> blockBytes,

            @Nullable Long iterations,
            @Nullable Conditions conditions,
            @Nullable StepFlags flags,
            @Nullable MmioMode mmioMode,
            @Nullable BfCopyMode bfCopyMode) {}

    record Request(
            String device,
            int ranks,
            int blockBytes,
            int iterations,
            StepFlags flags,
            MmioMode mmioMode,
            BfCopyMode bfCopyMode) {}

    private final DeviceRuns runs;
    private final CurrentSettings current;

    AllToAllRun(DeviceRuns runs, CurrentSettings current) {
        super("all_to_all", Parameters.class);
        this.runs = runs;
        this.current = current;
    }

    @Override
    protected Task prepare(Parameters asked, Node node) {
        Conditions conditions = requireNonNullElse(asked.conditions(), Conditions.STANDARD);
        StepFlags flags = requireNonNullElse(asked.flags(), StepFlags.UNSET).orPlanned(conditions);
        List<Finding> predicted = Audit.findings(flags.chain(conditions));
        Refusal.onError(predicted.stream()
                .filter(finding -> finding.is(Code.INVALID_FLAGS))
                .toList());
        List<Request> plan = plan(asked, flags, node);

        return progress -> {
            List<AllToAll> points =
                    runs.run(name(), plan, AllToAll.class, progress, point -> point.outcome() != Outcome.PASSED);
            // Flags that the planner finds wrong are run all the same. If the run shows no fault, the planner's finding
            // stays, as a warning.
            List<Finding> more = new ArrayList<>();
            List<String> proved = points.stream()
                    .flatMap(point -> point.findings().stream())
                    .map(Finding::code)
                    .toList();
            predicted.stream()
                    .filter(finding -> !proved.contains(finding.code()))
                    .forEach(finding -> more.add(finding.as(Severity.WARNING)));
            if (points.stream().anyMatch(point -> point.outcome() == Outcome.PASSED)) {
                more.addAll(DeviceRuns.timingCaveat(node));
            }
            return DeviceResult.summarise(points, more, new AllToAll.Report(conditions, flags, points));
        };
    }

    private List<Request> plan(Parameters asked, StepFlags flags, Node node) {
        List<Integer> rankCounts = sweep("ranks", requireNonNullElse(asked.ranks(), RANKS), 2, RANKS_MAX);
        List<Integer> sizes = sweep(
                "blockBytes", requireNonNullElse(asked.blockBytes(), BLOCK_BYTES), BLOCK_UNIT_BYTES, BLOCK_BYTES_MAX);
        for (int size : sizes) {
            if (size % BLOCK_UNIT_BYTES != 0) {
                throw badValue("blockBytes", "blockBytes cannot be " + size + ".", "Use a multiple of 64.");
            }
        }
        int iterations = asked.iterations() == null
                ? ITERATIONS
                : Requests.within("iterations", asked.iterations(), 1, ITERATIONS_MAX);

        List<Device> devices = DeviceRuns.one(node.select(asked.device()));
        Resolver resolver = current.overriddenBy(node, devices, asked.mmioMode(), asked.bfCopyMode());
        List<Request> plan = new ArrayList<>();
        for (Device device : devices) {
            MmioMode mode =
                    resolver.mmioModes(Transport.RC_MLX5, device).iterator().next();
            BfCopyMode copy = resolver.copyMode(Transport.RC_MLX5);
            for (int ranks : rankCounts) {
                sizes.forEach(size -> plan.add(new Request(device.name(), ranks, size, iterations, flags, mode, copy)));
            }
        }
        return plan;
    }

    private static List<Integer> sweep(String name, List<Integer> values, int min, int max) {
        if (values.isEmpty() || values.size() > SWEEP_MAX || values.stream().anyMatch(Objects::isNull)) {
            throw badValue(name, name + " cannot be this list.", "Give 1 to " + SWEEP_MAX + " numbers.");
        }
        return values.stream()
                .map(value -> Requests.within(name, value, min, max))
                .distinct()
                .sorted()
                .toList();
    }

    private static Refusal badValue(String key, String message, String fix) {
        return Refusal.of(Finding.error(Code.BAD_VALUE, message, fix).atKey(key));
    }
}
