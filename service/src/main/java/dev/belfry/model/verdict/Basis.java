package dev.belfry.model.verdict;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.text.Json;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The facts that a proof depends on, by name. A proof applies for as long as they are what they were when it was made,
 * and this is the only place that says what they are.
 */
public final class Basis {
    private final Map<String, String> facts = new LinkedHashMap<>();

    private Basis(Node node) {
        put("The kernel", node.kernel());
        put("LS64", node.cpu().ls64().supported() ? "supported" : "unsupported");
        put("libmlx5", node.libmlx5() == null ? null : node.libmlx5().version());
    }

    /** What a probe on the rail depends on. A change to another card does not affect it. */
    public static Basis ofProbe(Node node, Rail rail) {
        return new Basis(node).addRail(node, rail);
    }

    /** What a trial job depends on: every rail, the UCX itself, and each value that it reads. */
    public static Basis ofJob(Node node, Build build, ThreadMode threads) {
        Basis basis = new Basis(node);
        node.activeRails().forEach(rail -> basis.addRail(node, rail));
        basis.put("The limit on locked memory", node.memlockBytes());
        basis.put("The thread mode", threads);
        basis.put("UCX", build.ucx().version());
        basis.put("UCX's libraries", build.stamp());
        build.config().assignments().forEach(line -> basis.put(line.name(), line.value()));
        return basis;
    }

    /** The node-wide facts of {@link #ofProbe} and {@link #ofJob}, whose changes are reported to the operator. */
    static Basis ofNode(Node node) {
        Basis basis = new Basis(node);
        basis.put(
                "UCX", node.ucx().error() == null ? Objects.toString(node.ucx().version(), "none") : null);
        List<String> names = node.devices().stream().map(Device::name).sorted().toList();
        basis.put("The list of devices", names.isEmpty() ? "none" : String.join(", ", names));
        node.devices().forEach(basis::addCard);
        return basis;
    }

    /** A hash of the facts, which is all that evidence stores of them. */
    public String digest() {
        return UUID.nameUUIDFromBytes(Json.MAPPER.writeValueAsString(facts).getBytes(UTF_8))
                .toString();
    }

    /** Such as "The kernel has changed from 6.8 to 6.9". A fact that could not be read both times is no change. */
    List<String> changesTo(Basis now) {
        return facts.entrySet().stream()
                .filter(fact -> !fact.getValue().equals(now.facts.getOrDefault(fact.getKey(), fact.getValue())))
                .map(fact -> "%s has changed from %s to %s"
                        .formatted(fact.getKey(), fact.getValue(), now.facts.get(fact.getKey())))
                .toList();
    }

    private Basis addRail(Node node, Rail rail) {
        for (Device device : node.devices()) {
            for (Device.Port port : device.ports()) {
                if (rail.equals(new Rail(device.name(), port.number()))) {
                    addCard(device);
                    put("The PCI address of " + rail, device.pciAddress());
                    put("The part number of " + rail, device.partId());
                    put("The link layer of " + rail, port.linkLayer());
                    put("The MTU of " + rail, port.mtu());
                    put("The GID index of " + rail, port.gidIndex());
                    put("The partitions of " + rail, port.pkeys());
                }
            }
        }
        return this;
    }

    private void addCard(Device device) {
        put("The firmware of " + device.name(), device.firmware());
        put("The BlueFlame size of " + device.name(), device.blueflameSize());
    }

    private void put(String name, @Nullable Object value) {
        if (value != null) {
            facts.put(name, value.toString());
        }
    }
}
