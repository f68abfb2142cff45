package dev.belfry.probe;

import dev.belfry.agent.Device;
import dev.belfry.effective.Resolver;
import dev.belfry.settings.BfCopyMode;
import dev.belfry.settings.MmioMode;
import dev.belfry.settings.Transport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One transport on one device, in concrete modes. */
public record ProbeRequest(
        String device,
        Transport transport,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        Coverage coverage,
        @Nullable Integer messages) {
    /** Each transport on each device, in every mode that its value can resolve to. */
    public static List<ProbeRequest> plan(
            Resolver resolver,
            List<Device> devices,
            List<Transport> transports,
            Coverage coverage,
            @Nullable Integer messages) {
        List<ProbeRequest> plan = new ArrayList<>();
        for (Device device : devices) {
            for (Transport transport : transports) {
                BfCopyMode copy = resolver.copyMode(transport);
                // One request is enough to learn why a transport is skipped.
                resolver.mmioModes(transport, device).stream()
                        .limit(device.lacks(transport) ? 1 : Long.MAX_VALUE)
                        .forEach(mode ->
                                plan.add(new ProbeRequest(device.name(), transport, mode, copy, coverage, messages)));
            }
        }
        return plan;
    }
}
