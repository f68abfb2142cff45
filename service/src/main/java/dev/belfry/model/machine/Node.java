package dev.belfry.model.machine;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The facts that decide what a setting does here. {@code simulated} comes from the devices. */
public record Node(
        String hostname,
        boolean simulated,
        String kernel,
        long memlockBytes,
        boolean shutUpBf,
        Cpu cpu,
        AgentInfo.@Nullable Libmlx5 libmlx5,
        List<Device> devices,
        UcxInstallation ucx,
        AgentStatus agent) {
    public Node with(UcxInstallation other) {
        return new Node(hostname, simulated, kernel, memlockBytes, shutUpBf, cpu, libmlx5, devices, other, agent);
    }

    public Node with(List<Device> others) {
        return new Node(hostname, simulated, kernel, memlockBytes, shutUpBf, cpu, libmlx5, others, ucx, agent);
    }

    /** A node as its agent describes it. */
    public static Node of(String hostname, AgentInfo info, UcxInstallation ucx, AgentStatus agent) {
        return new Node(
                hostname,
                info.simulated(),
                info.kernel(),
                info.memlockBytes(),
                info.shutUpBf(),
                info.cpu(),
                info.libmlx5(),
                info.devices(),
                ucx,
                agent);
    }

    public Node with(AgentStatus status) {
        return new Node(hostname, simulated, kernel, memlockBytes, shutUpBf, cpu, libmlx5, devices, ucx, status);
    }

    public List<Rail> activeRails() {
        return devices.stream().flatMap(device -> device.activeRails().stream()).toList();
    }

    public Optional<Device> device(String name) {
        return devices.stream().filter(device -> device.name().equals(name)).findFirst();
    }

    /** The device called {@code name}, or all of them if it is null. Refuses an unknown name. */
    public List<Device> select(@Nullable String name) {
        List<Device> selected = devices.stream()
                .filter(device -> name == null || device.name().equals(name))
                .toList();
        if (name != null && selected.isEmpty() && !devices.isEmpty()) {
            throw Refusal.of(Finding.badValue(
                    "device", name, devices.stream().map(Device::name).toList()));
        }
        return selected;
    }
}
