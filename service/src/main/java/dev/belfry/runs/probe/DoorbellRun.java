package dev.belfry.runs.probe;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.input.Requests;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.runs.RunKind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The {@code doorbell} run: probes the current settings, or the modes that the caller names. */
@Component
class DoorbellRun extends RunKind<DoorbellRun.Parameters> {
    static final int MESSAGES_MAX = 10_000_000;

    record Parameters(
            @Nullable String device,
            @Nullable Transport transport,
            @Nullable SetupPath path,
            @Nullable MmioMode mmioMode,
            @Nullable BfCopyMode bfCopyMode,
            @Nullable Coverage coverage,
            @Nullable Long messages) {}

    private final Prober prober;
    private final CurrentSettings current;

    DoorbellRun(Prober prober, CurrentSettings current) {
        super("doorbell", Parameters.class);
        this.prober = prober;
        this.current = current;
    }

    @Override
    protected Task prepare(Parameters asked, Node node) {
        List<Transport> transports = Prober.transports(asked.transport());
        List<Device> devices = node.select(asked.device());
        List<ProbeRequest> plan = ProbeRequest.plan(
                current.overriddenBy(node, devices, asked.mmioMode(), asked.bfCopyMode()),
                devices,
                transports,
                requireNonNullElse(asked.coverage(), Coverage.QUICK),
                asked.messages() == null ? null : Requests.within("messages", asked.messages(), 1, MESSAGES_MAX));
        return progress -> {
            List<Probe> probes = prober.all(node, onPath(plan, asked.path()), progress);
            return DeviceResult.summarise(probes, List.of(), DoorbellReport.of(probes));
        };
    }

    /** A path that the caller names is tried even where the settings rule it out. */
    private static List<ProbeRequest> onPath(List<ProbeRequest> plan, @Nullable SetupPath path) {
        return path == null
                ? plan
                : plan.stream().map(request -> request.on(path)).distinct().toList();
    }
}
