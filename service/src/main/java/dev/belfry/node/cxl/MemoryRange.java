package dev.belfry.node.cxl;

import static dev.belfry.node.cxl.ConfigSpace.bit;
import static dev.belfry.node.cxl.ConfigSpace.bits;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A range of host-managed device memory.
 *
 * @param media {@code volatile}, {@code persistent}, {@code cdat} (the device's CDAT table says) or {@code unknown}
 * @param memoryClass {@code dram}, {@code storage}, {@code cdat} or {@code unknown}
 */
public record MemoryRange(
        int number, String base, BigInteger sizeBytes, boolean active, String media, String memoryClass) {
    /** A range has four 32-bit registers: size high, size low, base high and base low. */
    static final int BYTES = 16;
    /** Sizes and bases are multiples of 256 MiB, so the low 28 bits of a low register hold other fields. */
    private static final int LOW_WORD_MASK = 0xf000_0000;

    /** Empty unless the device marks it valid. */
    static Optional<MemoryRange> read(int number, ByteBuffer registers) {
        int sizeLow = registers.getInt(4);
        if (!bit(sizeLow, 0)) {
            return Optional.empty();
        }
        return Optional.of(new MemoryRange(
                number,
                "0x" + Long.toHexString(join(registers.getInt(8), registers.getInt(12))),
                new BigInteger(Long.toUnsignedString(join(registers.getInt(0), sizeLow))),
                bit(sizeLow, 1),
                name(bits(sizeLow, 4, 2), "volatile", "persistent", "cdat"),
                name(bits(sizeLow, 7, 5), "dram", "storage", "cdat")));
    }

    private static long join(int high, int low) {
        return ((long) high << Integer.SIZE) | Integer.toUnsignedLong(low & LOW_WORD_MASK);
    }

    private static String name(int code, String... names) {
        return code < names.length ? names[code] : "unknown";
    }
}
