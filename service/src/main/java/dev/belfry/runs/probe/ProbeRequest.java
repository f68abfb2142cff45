package dev.belfry.runs.probe;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.ProbeEvidence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@link Combination} to probe, in the fields of the agent's request. */
public record ProbeRequest(
        String device,
        int port,
        Transport transport,
        SetupPath path,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        boolean relaxedOrdering,
        @JsonUnwrapped Addressing addressing,
        Coverage coverage,
        @Nullable Integer messages) {
    private static final int TIMEOUT_MS = 60_000;
    private static final int MESSAGES_A_MS = 10;
    private static final int QUICK_MESSAGES = 2048;

    public static ProbeRequest of(Combination way, Coverage coverage, @Nullable Integer messages) {
        return new ProbeRequest(
                way.rail().device(),
                way.rail().port(),
                way.transport(),
                way.path(),
                way.mmioMode(),
                way.bfCopyMode(),
                way.relaxedOrdering(),
                way.addressing(),
                coverage,
                messages);
    }

    /** A quick probe or, where {@code last} is a fault, one as thorough as that which found it. */
    public static ProbeRequest disproving(Combination way, @Nullable ProbeEvidence last) {
        if (last == null || !last.fault()) {
            return of(way, Coverage.QUICK, null);
        }
        return of(
                way,
                last.coverage(),
                last.posted() <= QUICK_MESSAGES ? null : (int) Math.min(last.posted(), DoorbellRun.MESSAGES_MAX));
    }

    ProbeRequest on(SetupPath other) {
        return new ProbeRequest(
                device, port, transport, other, mmioMode, bfCopyMode, relaxedOrdering, addressing, coverage, messages);
    }

    public Combination combination() {
        return new Combination(
                new Rail(device, port), transport, path, mmioMode, bfCopyMode, relaxedOrdering, addressing);
    }

    /** The agent's deadline grows with the work, so that a probe within the limits can finish on a slow node. */
    @JsonProperty
    int timeoutMs() {
        return TIMEOUT_MS + (messages == null ? 0 : messages / MESSAGES_A_MS);
    }

    /** All that jobs can get, on the rails and transports that their settings allow. */
    public static List<ProbeRequest> plan(Resolver resolver, Coverage coverage) {
        return plan(resolver, resolver.node().devices(), resolver.transports(), coverage, null).stream()
                .filter(request -> resolver.uses(request.combination().rail()))
                .toList();
    }

    /**
     * A request for each combination of each transport, on each active port. A card with no active port, or without the
     * transport, gets just one, which is enough to report why it is skipped.
     */
    static List<ProbeRequest> plan(
            Resolver resolver,
            List<Device> devices,
            List<Transport> transports,
            Coverage coverage,
            @Nullable Integer messages) {
        List<ProbeRequest> plan = new ArrayList<>();
        for (Device device : devices) {
            List<Rail> active = device.activeRails();
            for (Rail rail : active.isEmpty() ? List.of(new Rail(device.name(), 1)) : active) {
                for (Transport transport : transports) {
                    resolver.combinations(transport, device, rail.port()).stream()
                            .limit(active.isEmpty() || device.lacks(transport) ? 1 : Long.MAX_VALUE)
                            .forEach(combination -> plan.add(of(combination, coverage, messages)));
                }
            }
        }
        return plan;
    }
}
