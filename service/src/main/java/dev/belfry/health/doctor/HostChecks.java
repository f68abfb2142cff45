package dev.belfry.health.doctor;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.AgentInfo;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.node.limits.Memlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What can be wrong around the devices: limits, the CPU, the kernel and libmlx5. */
final class HostChecks {
    private static final int LIBMLX5_WITH_ST64B = 63;

    /** The implementer and part fields of MIDR_EL1, and their values on NVIDIA Vera, which has LS64. */
    private static final long MIDR_PART_MASK = 0xff00fff0L;

    private static final long MIDR_VERA = 0x4e000100L;

    private HostChecks() {}

    static List<Finding> of(Resolver settings, OptionalLong midr) {
        Node node = settings.node();
        List<Finding> findings = new ArrayList<>();
        Memlock.check("The agent", node.memlockBytes(), node.activeRails().size())
                .ifPresent(findings::add);
        if (node.shutUpBf()) {
            findings.add(Finding.warning(
                    Code.SHUT_UP_BF,
                    "MLX5_SHUT_UP_BF is on in the agent's environment. It turns BlueFlame off in libmlx5, and in UCX only on verbs queues with no thread domain.",
                    "Unset it. To keep UCX to doorbells, use mmioMode db."));
        }
        boolean vera = (midr.orElse(0) & MIDR_PART_MASK) == MIDR_VERA
                || "Vera".equals(node.ucx().host().cpuModel());
        if (vera && node.cpu().aarch64() && !node.cpu().ls64().supported()) {
            findings.add(Finding.warning(
                    Code.LS64_HIDDEN,
                    "This CPU has LS64, and kernel " + Text.printable(node.kernel())
                            + " does not report it, so st64b cannot be used.",
                    "Boot Linux 7.0 or later, or a kernel with HWCAP3_LS64 backported."));
        }
        libmlx5(settings).ifPresent(findings::add);
        doorbellPages(settings).ifPresent(findings::add);
        strongFence(settings).ifPresent(findings::add);
        return findings;
    }

    /**
     * Warns of UCX 1.22's broken strong fence on the verbs path. It is not part of validation, because only jobs that
     * fence one-sided puts meet it.
     */
    private static Optional<Finding> strongFence(Resolver settings) {
        Node node = settings.node();
        boolean verbsOnly = node.devices().stream()
                .anyMatch(device -> !device.lacks(Transport.RC_MLX5)
                        && settings.paths(Transport.RC_MLX5, device).equals(List.of(SetupPath.VERBS)));
        boolean weak = settings.config()
                .get("UCX_FENCE_MODE")
                .filter(line -> line.value().equalsIgnoreCase("weak"))
                .isPresent();
        return verbsOnly && !weak && String.valueOf(node.ucx().version()).startsWith("1.22.")
                ? Optional.of(Finding.warning(
                        Code.UCX_DEFECT,
                        "Without DEVX, UCX 1.22 fails an endpoint on a strong fence after a put, so jobs that use one-sided puts can stop.",
                        "Let jobs take DEVX, or set UCX_FENCE_MODE=weak."))
                : Optional.empty();
    }

    private static Optional<Finding> libmlx5(Resolver settings) {
        Node node = settings.node();
        boolean wantsGeneric =
                Transport.PROBED.stream().anyMatch(each -> settings.copyMode(each) == BfCopyMode.GENERIC);
        return Optional.ofNullable(node.libmlx5())
                .map(AgentInfo.Libmlx5::release)
                .filter(release ->
                        release >= LIBMLX5_WITH_ST64B && node.cpu().ls64().supported())
                .map(release -> Finding.info(
                        Code.LIBMLX5_ST64B,
                        "libmlx5 " + release
                                + " uses ST64B for its own posts whatever bfCopyMode says, as in UCX's rc_verbs and in plain verbs programs.",
                        "To rule ST64B out there, set MLX5_SHUT_UP_BF=1 for those programs."))
                .map(finding -> wantsGeneric ? finding.as(Severity.WARNING) : finding);
    }

    /** On DEVX, a worker takes a doorbell page for each distinct mode. */
    private static Optional<Finding> doorbellPages(Resolver settings) {
        long modes = settings.node().devices().stream()
                .filter(device -> !Boolean.FALSE.equals(device.devx()))
                .mapToLong(device -> Stream.of(Transport.RC_MLX5, Transport.DC_MLX5, Transport.GGA_MLX5)
                        .filter(transport -> !device.lacks(transport))
                        .map(transport -> settings.mmioModes(transport, device))
                        .distinct()
                        .count())
                .max()
                .orElse(0);
        return modes < 2
                ? Optional.empty()
                : Optional.of(Finding.info(
                        Code.UAR_BUDGET,
                        "The transports use " + modes
                                + " MMIO modes, and each costs every worker a doorbell page (UAR). Hundreds of ranks can use them up.",
                        "Use one mode, or raise PF_LOG_BAR_SIZE with mlxconfig."));
    }
}
