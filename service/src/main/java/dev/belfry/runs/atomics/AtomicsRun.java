package dev.belfry.runs.atomics;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.RunKind;
import dev.belfry.runs.probe.CurrentSettings;
import dev.belfry.runs.probe.DeviceResult;
import dev.belfry.runs.probe.DeviceRuns;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * The {@code atomics} run: every kind of atomic operation on RC and DC of each device, or one atomic with the caller's
 * operands.
 */
@Component
class AtomicsRun extends RunKind<AtomicsRun.Parameters> {
    private static final List<Transport> TRANSPORTS = List.of(Transport.RC_MLX5, Transport.DC_MLX5);

    record Parameters(
            @Nullable String device,
            @Nullable Transport transport,
            @Nullable MmioMode mmioMode,
            @Nullable BfCopyMode bfCopyMode,
            @Nullable Operation operation) {}

    record Request(
            String device,
            Transport transport,
            MmioMode mmioMode,
            BfCopyMode bfCopyMode,
            @Nullable Operation operation) {}

    private final DeviceRuns runs;
    private final CurrentSettings current;

    AtomicsRun(DeviceRuns runs, CurrentSettings current) {
        super("atomics", Parameters.class);
        this.runs = runs;
        this.current = current;
    }

    @Override
    protected Task prepare(Parameters asked, Node node) {
        Operation operation =
                asked.operation() == null ? null : asked.operation().checked();
        List<Device> selected = node.select(asked.device());
        List<Device> devices = operation == null ? selected : DeviceRuns.one(selected);
        List<Transport> transports = transports(asked);
        Resolver resolver = current.overriddenBy(node, devices, asked.mmioMode(), asked.bfCopyMode());

        List<Request> plan = new ArrayList<>();
        for (Device device : devices) {
            for (Transport transport : transports) {
                MmioMode mode = resolver.mmioModes(transport, device).iterator().next();
                plan.add(new Request(device.name(), transport, mode, resolver.copyMode(transport), operation));
            }
        }
        return progress -> {
            List<Atomics> probes = runs.run(name(), plan, Atomics.class, progress, probe -> false);
            boolean timed = probes.stream().anyMatch(probe -> probe.latency() != null);
            return DeviceResult.summarise(
                    probes, timed ? DeviceRuns.timingCaveat(node) : List.of(), new Atomics.Report(probes));
        };
    }

    private static List<Transport> transports(Parameters asked) {
        if (asked.transport() == null) {
            return asked.operation() == null ? TRANSPORTS : List.of(Transport.RC_MLX5);
        } else if (!TRANSPORTS.contains(asked.transport())) {
            throw Refusal.of(Finding.error(
                            Code.BAD_VALUE,
                            "The agent posts no atomics on " + asked.transport().word() + ".",
                            "Use rc_mlx5 or dc_mlx5.")
                    .atKey("transport"));
        }
        return List.of(asked.transport());
    }
}
