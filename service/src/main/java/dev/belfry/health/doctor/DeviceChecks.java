package dev.belfry.health.doctor;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What can be wrong with a device. */
final class DeviceChecks {
    /** Below this share of posts, BlueFlame costs more stores than it saves fetches. */
    private static final double COMBINING_LOW = 0.5;

    private DeviceChecks() {}

    /** {@code combining} is the best share that the last write-combining run measured, if there was one. */
    static List<Finding> of(Device device, Optional<Double> combining) {
        String name = device.name();
        List<Finding> findings = new ArrayList<>();
        if (device.error() != null) {
            findings.add(cannotOpen(name, device.error()));
        } else {
            findings.addAll(ports(device));
            doorbellPages(device).ifPresent(findings::add);
            blueFlame(device, combining).ifPresent(findings::add);
            if (device.lacksThreadDomain()) {
                findings.add(Finding.warning(
                        Code.NO_THREAD_DOMAIN,
                        name
                                + " gives no thread domain, so threads share a register. Forcing BlueFlame then corrupts small messages.",
                        "Leave the MMIO mode at auto. belfry probe --coverage full tries every size, with threads."));
            }
        }
        return findings.stream()
                .map(finding -> finding.at(Where.NODE.onDevice(name)))
                .toList();
    }

    static Finding cannotOpen(String name, String cause) {
        return Finding.error(
                Code.DEVICE_ACCESS,
                name + " cannot be opened: " + Text.printable(cause).replaceAll("\\.$", "") + ".",
                "Load ib_uverbs, install libmlx5, and let the agent's user open /dev/infiniband/uverbs*. A pod needs the device plugin's resource.");
    }

    private static List<Finding> ports(Device device) {
        return device.ports().stream()
                .filter(port -> !port.active() && !device.managesSwitches())
                .map(port -> Finding.warning(
                        Code.PORT_DOWN,
                        "Port %d of %s is %s, so nothing can be sent or proved on it."
                                .formatted(port.number(), device.name(), port.state()),
                        port.state().equals("down")
                                ? "Check the cable and the switch port. If it is unused, add the device to belfry.devices.exclude."
                                : "The link is up and not configured: check that a subnet manager is running."))
                .toList();
    }

    private static Optional<Finding> doorbellPages(Device device) {
        Device.Uar uar = device.uar();
        List<String> kinds = uar == null
                ? List.of()
                : Stream.of(uar.blueflame(), uar.nonCached())
                        .filter(Objects::nonNull)
                        .toList();
        if (kinds.contains("exhausted")) {
            return Optional.of(Finding.warning(
                    Code.UAR_EXHAUSTED,
                    device.name() + " has no doorbell pages (UARs) left, so new workers will fail.",
                    "Run fewer ranks or fewer distinct MMIO modes, or raise PF_LOG_BAR_SIZE with mlxconfig."));
        }
        return Boolean.TRUE.equals(device.devx()) && kinds.equals(List.of("unsupported", "unsupported"))
                ? Optional.of(
                        Finding.warning(
                                Code.UAR_UNAVAILABLE,
                                device.name() + " gives neither kind of doorbell page (UAR) through DEVX.",
                                "Set UCX_IB_MLX5_DEVX=no for jobs, so that UCX goes straight to verbs. UCX 1.22 then needs UCX_FENCE_MODE=weak."))
                : Optional.empty();
    }

    private static Optional<Finding> blueFlame(Device device, Optional<Double> combining) {
        if (device.lacksBlueFlame()) {
            return Optional.of(
                    Finding.warning(
                            Code.BLUEFLAME_UNAVAILABLE,
                            device.name()
                                    + " has a BlueFlame size of 0: it has no write-combining mapping, so small messages are slower.",
                            "Look for \"Write combining is not supported\" in the kernel log. In a VM, map the BAR write-combining."));
        } else if (combining.isEmpty()) {
            return Optional.of(Finding.info(
                    Code.NOT_EVALUATED,
                    "Whether " + device.name() + " really takes posts from BlueFlame has not been measured.",
                    "Run belfry combining."));
        }
        return combining
                .filter(share -> share < COMBINING_LOW)
                .map(share -> Finding.warning(
                        Code.NOT_COMBINING,
                        "%s took only %d%% of posts from BlueFlame when it was last measured."
                                .formatted(device.name(), Math.round(share * 100)),
                        "The CPU is not combining the stores. belfry tune shows whether db is faster here."));
    }
}
