package dev.belfry.model.machine;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names of mlx5 adapters, by PCI device id, which verbs gives as the part id. */
final class Models {
    private static final Map<Integer, String> NAMES = Map.ofEntries(
            Map.entry(0x1011, "Connect-IB"),
            Map.entry(0x1012, "Connect-IB VF"),
            Map.entry(0x1013, "ConnectX-4"),
            Map.entry(0x1014, "ConnectX-4 VF"),
            Map.entry(0x1015, "ConnectX-4 Lx"),
            Map.entry(0x1016, "ConnectX-4 Lx VF"),
            Map.entry(0x1017, "ConnectX-5"),
            Map.entry(0x1018, "ConnectX-5 VF"),
            Map.entry(0x1019, "ConnectX-5 Ex"),
            Map.entry(0x101a, "ConnectX-5 Ex VF"),
            Map.entry(0x101b, "ConnectX-6"),
            Map.entry(0x101c, "ConnectX-6 VF"),
            Map.entry(0x101d, "ConnectX-6 Dx"),
            // Every later generation's virtual function has this one id.
            Map.entry(0x101e, "ConnectX or BlueField VF"),
            Map.entry(0x101f, "ConnectX-6 Lx"),
            Map.entry(0x1021, "ConnectX-7"),
            Map.entry(0x1023, "ConnectX-8"),
            Map.entry(0x1025, "ConnectX-9"),
            Map.entry(0x1027, "ConnectX-10"),
            Map.entry(0x2101, "ConnectX-10"),
            Map.entry(0xa2d2, "BlueField"),
            Map.entry(0xa2d3, "BlueField VF"),
            Map.entry(0xa2d6, "BlueField-2"),
            Map.entry(0xa2d9, "BlueField-3 Lx"),
            Map.entry(0xa2dc, "BlueField-3"),
            Map.entry(0xa2df, "BlueField-4"));

    /** The boards that manage the NVSwitches of an HGX B200 and B300. Their PCI id is any ConnectX-7's. */
    private static final Set<String> SWITCH_BRIDGES = Set.of("MT_0000001121", "NVD0000000079");

    private Models() {}

    static boolean isSwitchBridge(@Nullable String boardId) {
        return boardId != null && SWITCH_BRIDGES.contains(boardId);
    }

    static @Nullable String name(@Nullable Integer partId) {
        return partId == null ? null : NAMES.get(partId);
    }
}
