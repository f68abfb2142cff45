package dev.belfry.fleet.node;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import java.util.List;
import java.util.function.Supplier;

/**
 * Refuses settings that would mean something else in a job's pod. With SR-IOV each pod gets a virtual function of its
 * own, whose name and GID indexes differ from those of Belfry's pod.
 */
final class PodLocalValues {
    private PodLocalValues() {}

    /** Refuses a device name or a GID index, if every device that this pod can open is a virtual function. */
    static void check(Settings settings, Supplier<Node> node) {
        List<Finding> findings = settings.ucx().entrySet().stream()
                .filter(key -> isPodLocal(key.getKey(), key.getValue()))
                .map(key -> Finding.error(
                                Code.DIFFERS_BETWEEN_PODS,
                                key.getKey() + "=" + Text.printable(key.getValue())
                                        + " means something else in each pod here, since each has its own virtual function.",
                                "Leave it out, and UCX finds the pod's own. Or have each job set it in its environment.")
                        .atKey(key.getKey()))
                .toList();
        if (!findings.isEmpty() && hasOnlyVirtualFunctions(node.get())) {
            Refusal.onError(findings);
        }
    }

    private static boolean isPodLocal(String key, String value) {
        return (key.endsWith("_GID_INDEX") && !value.equalsIgnoreCase("auto"))
                || (key.equals("UCX_NET_DEVICES") && (value.contains("mlx5_") || value.contains(":")));
    }

    /** In RDMA's shared mode a pod sees the host's other devices too, but cannot open them. */
    private static boolean hasOnlyVirtualFunctions(Node node) {
        List<Device> own =
                node.devices().stream().filter(device -> device.error() == null).toList();
        return !own.isEmpty() && own.stream().allMatch(Device::virtualFunction);
    }
}
