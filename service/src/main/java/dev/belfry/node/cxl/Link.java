package dev.belfry.node.cxl;

import static dev.belfry.node.cxl.ConfigSpace.bit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CXL link. What the function does not show is null.
 *
 * @param capable with {@code enabled} and {@code negotiated}, the three registers of the Flex Bus port DVSEC
 * @param flitBytes 68 or 256
 */
public record Link(
        @Nullable Modes capable,
        @Nullable Modes enabled,
        @Nullable Modes negotiated,
        @Nullable Integer flitBytes,
        @Nullable Speed maximum,
        @Nullable Speed current) {
    static final int SMALL_FLIT_BYTES = 68;
    static final int LARGE_FLIT_BYTES = 256;

    /** {@code virtualHierarchy} is the bit that CXL 2.0 added, for 68-byte flits and switches. */
    public record Modes(
            Protocols protocols,
            boolean virtualHierarchy,
            boolean multiLogicalDevice,
            boolean latencyOptimisedFlit,
            boolean portBasedRouting) {
        static Modes of(int register) {
            return new Modes(
                    Protocols.of(register), bit(register, 5), bit(register, 6), bit(register, 13), bit(register, 14));
        }
    }

    public record Speed(double gigatransfers, int lanes) {
        private static final List<Double> RATES = List.of(2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0);

        /**
         * Decodes Link Capabilities or Link Status, which hold speed and width in the same bits. Null for a link that
         * is down.
         */
        static @Nullable Speed of(int register) {
            int code = ConfigSpace.bits(register, 3, 0);
            int lanes = ConfigSpace.bits(register, 9, 4);
            return code < 1 || code > RATES.size() || lanes == 0 ? null : new Speed(RATES.get(code - 1), lanes);
        }
    }

    boolean smallFlits() {
        return flitBytes != null && flitBytes == SMALL_FLIT_BYTES;
    }
}
