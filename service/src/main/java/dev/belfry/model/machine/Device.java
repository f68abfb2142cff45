package dev.belfry.model.machine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belfry.model.settings.Transport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One mlx5 device. What could not be read is null.
 *
 * @param error why it could not be opened
 * @param virtualFunction whether it is an SR-IOV function, which comes and goes with a VM or a pod
 * @param managesSwitches whether it is an HGX board's bridge to the NVSwitches, which reaches no other node
 * @param relaxedKeysOnly whether its firmware refuses memory that is registered without PCIe relaxed ordering
 * @param blueflameSize bytes in one half of a BlueFlame register, or 0 where there is only a doorbell
 */
public record Device(
        String name,
        boolean simulated,
        @Nullable String boardId,
        @Nullable String firmware,
        @Nullable Integer partId,
        @Nullable String pciAddress,
        @Nullable String pcieLink,
        @Nullable Integer numaNode,
        boolean virtualFunction,
        boolean managesSwitches,
        @Nullable String error,
        @Nullable Integer blueflameSize,
        @Nullable Boolean threadDomain,
        @Nullable Boolean devx,
        @Nullable Uar uar,
        List<Port> ports,
        Map<String, Availability> transports,
        @Nullable Atomics atomics,
        @Nullable Offloads offloads,
        @Nullable Boolean dpa,
        @Nullable Boolean relaxedKeysOnly) {
    public Device {
        managesSwitches = managesSwitches || Models.isSwitchBridge(boardId);
        ports = requireNonNullElse(ports, List.of());
        transports = requireNonNullElse(transports, Map.of());
    }

    /**
     * One port. Its two tables are empty where they could not be read.
     *
     * @param linkUp whether it is cabled and its link has trained, whatever its state
     * @param rate as sysfs has it, such as {@code 400 Gb/sec (4X NDR)}; null with no link
     * @param networkInterface on RoCE, the interface that it belongs to
     * @param gidIndex the GID that UCX and the probe use, unless the settings name another
     */
    public record Port(
            int number,
            String state,
            boolean linkUp,
            @Nullable String rate,
            @Nullable String linkLayer,
            @Nullable Integer mtu,
            @JsonProperty("interface") @Nullable String networkInterface,
            @Nullable Integer gidIndex,
            List<Gid> gids,
            List<Pkey> pkeys) {
        public Port {
            gids = requireNonNullElse(gids, List.of());
            pkeys = requireNonNullElse(pkeys, List.of());
        }

        public boolean active() {
            return state.equals("active");
        }

        public boolean ethernet() {
            return "ethernet".equals(linkLayer);
        }

        public Optional<Gid> gid(int index) {
            return gids.stream().filter(gid -> gid.index() == index).findFirst();
        }
    }

    /** An entry of a port's GID table. Its type is {@code ib}, {@code roce_v1} or {@code roce_v2}. */
    public record Gid(
            int index,
            String gid,
            @Nullable String type,
            @JsonProperty("interface") @Nullable String networkInterface) {}

    /** An entry of a port's partition table. {@code pkey} is without the membership bit. */
    public record Pkey(int index, int pkey, boolean fullMember) {}

    /** Whether each kind of doorbell page can be had: {@code ok}, {@code unsupported} or {@code exhausted}. */
    public record Uar(@Nullable String blueflame, @Nullable String nonCached) {}

    /** Whether a transport can be had, and the ways in which UCX can set it up: {@code devx}, {@code verbs} or both. */
    public record Availability(
            @Nullable Boolean available,
            @Nullable String reason,
            @Nullable List<String> paths) {}

    public record Atomics(
            @Nullable String scope,
            @Nullable Boolean masked,
            @Nullable Boolean pcie) {}

    public record Offloads(
            @Nullable Boolean umr,
            @Nullable Boolean dmaCopy,
            @Nullable Boolean transpose,
            @Nullable Boolean waitOnData) {}

    /** Such as {@code ConnectX-7}; null for a part that is newer than this release. */
    @JsonProperty
    public @Nullable String model() {
        return Models.name(partId);
    }

    /** What to know before writing code for its data-path accelerator; null unless it is known to have one. */
    @JsonProperty
    public @Nullable String dpaNote() {
        return Boolean.TRUE.equals(dpa)
                ? "DPA code cannot compile a CPU compare-and-swap. Post a NIC atomic WQE on an 8-byte aligned word"
                        + " instead; belfry atomics proves that on this node."
                : null;
    }

    /** A device of which nothing but the name is known. */
    public static Device named(String name) {
        return new Device(
                name, false, null, null, null, null, null, null, false, false, null, null, null, null, null, List.of(),
                Map.of(), null, null, null, null);
    }

    public Optional<Port> port(int number) {
        return ports.stream().filter(port -> port.number() == number).findFirst();
    }

    public List<Rail> activeRails() {
        return ports.stream()
                .filter(Port::active)
                .map(port -> new Rail(name, port.number()))
                .toList();
    }

    /** Whether UCX can only set the transport up through verbs. */
    public boolean lacksDevx(Transport transport) {
        List<String> paths = Optional.ofNullable(transports.get(transport.word()))
                .map(Availability::paths)
                .orElse(null);
        return Boolean.FALSE.equals(devx) || (paths != null && !paths.contains("devx"));
    }

    public boolean lacksBlueFlame() {
        return blueflameSize != null && blueflameSize == 0;
    }

    public boolean lacksThreadDomain() {
        return Boolean.FALSE.equals(threadDomain);
    }

    public boolean lacks(Transport transport) {
        Availability availability = transports.get(transport.word());
        return availability != null && Boolean.FALSE.equals(availability.available());
    }
}
