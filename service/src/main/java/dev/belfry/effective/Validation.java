package dev.belfry.effective;

import dev.belfry.agent.Device;
import dev.belfry.findings.Finding;
import dev.belfry.findings.Severity;
import dev.belfry.settings.BfCopyMode;
import dev.belfry.settings.Key;
import dev.belfry.settings.MmioMode;
import dev.belfry.settings.Slot;
import dev.belfry.settings.Transport;
import dev.belfry.text.Word;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The findings that settings earn on a node. Each names the one place in the settings that causes it. */
final class Validation {
    private final Resolver resolver;
    private final List<Finding> findings = new ArrayList<>();

    Validation(Resolver resolver) {
        this.resolver = resolver;
    }

    List<Finding> findings() {
        for (Slot slot : Slot.ALL) {
            resolver.settings()
                    .get(slot)
                    .filter(value -> !value.word().equals("auto"))
                    .ifPresent(value -> check(slot, value));
        }
        resolver.node().devices().forEach(this::checkSharedRegister);
        return findings.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    private void check(Slot slot, Word value) {
        checkGda(slot, value);
        if (slot.transport() == Transport.RC_GDA) {
            return;
        }
        if (value == BfCopyMode.ST64B) {
            Auto.whyNoSt64b(resolver.node().cpu())
                    .ifPresent(reason -> findings.add(Finding.error(
                                    "st64b_unsupported",
                                    slot.path() + ": " + reason + ".",
                                    "Use bfCopyMode auto, which picks st64b only where it works.")
                            .at(slot.where())));
        } else if (value instanceof MmioMode mode) {
            checkBlueFlame(slot, mode);
            checkThreads(slot, mode);
        }
    }

    private void checkGda(Slot slot, Word value) {
        Word fixed = slot.key() == Key.MMIO_MODE ? MmioMode.DB : BfCopyMode.GENERIC;
        if (value == fixed
                || !resolver.settings().deciding(Transport.RC_GDA, slot.key()).equals(Optional.of(slot))) {
            return;
        }
        String message = "rc_gda always uses " + fixed.word() + ", and ignores " + value.word() + ".";
        Finding finding = slot.transport() == null
                ? Finding.info("ignored_by_transport", message, "Nothing to do: the other transports use it.")
                : Finding.error("ignored_by_transport", message, "Remove " + slot.path() + ".");
        findings.add(finding.at(slot.where().onTransport(Transport.RC_GDA.word())));
    }

    private void checkBlueFlame(Slot slot, MmioMode mode) {
        for (Device device : resolver.node().devices()) {
            if (mode.usesBlueFlame() && device.lacksBlueFlame()) {
                findings.add(Finding.error(
                                "blueflame_unavailable",
                                "%s: %s needs BlueFlame, and %s has a BlueFlame size of 0."
                                        .formatted(slot.path(), mode.word(), device.name()),
                                "Use auto or a doorbell mode. The usual cause is a VM with no write combining.")
                        .at(slot.where().onDevice(device.name())));
            }
        }
    }

    private void checkThreads(Slot slot, MmioMode mode) {
        if (resolver.threads() == ThreadMode.SINGLE) {
            return;
        }
        Severity severity = resolver.threads() == ThreadMode.ANY ? Severity.WARNING : Severity.ERROR;
        String orSingle = ", or declare belfry.thread-mode=single if no job posts from two threads.";
        if (mode == MmioMode.BF_POST) {
            String message = slot.path() + ": bf_post does not flush, so threads that take turns can corrupt messages.";
            findings.add(new Finding("thread_unsafe", severity, message, "Use bf_post_mt" + orSingle, slot.where()));
            return;
        }
        for (Device device : resolver.node().devices()) {
            if (mode != MmioMode.DB_LOCK && device.lacksThreadDomain()) {
                String message = "%s: %s has no thread domain, so threads share a register, and %s takes no lock."
                        .formatted(slot.path(), device.name(), mode.word());
                findings.add(new Finding(
                        "thread_unsafe",
                        severity,
                        message,
                        "Use auto or db_lock" + orSingle,
                        slot.where().onDevice(device.name())));
            }
        }
    }

    private void checkSharedRegister(Device device) {
        for (Transport transport : List.of(Transport.RC_MLX5, Transport.DC_MLX5)) {
            Set<String> winners = new LinkedHashSet<>();
            Set<String> losers = new LinkedHashSet<>();
            for (ThreadMode threads : resolver.threads().covered()) {
                MmioMode own = resolver.own(transport, device, SetupPath.VERBS, threads)
                        .mode();
                MmioMode used = resolver.inEffect(transport, device, SetupPath.VERBS, threads)
                        .mode();
                if (own != used && !device.lacks(transport)) {
                    losers.add(own.word());
                    winners.add(used.word());
                }
            }
            if (!winners.isEmpty()) {
                findings.add(Finding.warning(
                                "shared_register",
                                "%s on %s: where UCX sets queues up through verbs, it shares a register with ud_mlx5, whose %s wins over its %s."
                                        .formatted(
                                                transport.word(),
                                                device.name(),
                                                String.join(" or ", winners),
                                                String.join(" or ", losers)),
                                "Give ud_mlx5 the same MMIO mode, or keep jobs on DEVX, where each mode has its own register.")
                        .at(new Slot(transport, Key.MMIO_MODE).where().onDevice(device.name())));
            }
        }
    }
}
