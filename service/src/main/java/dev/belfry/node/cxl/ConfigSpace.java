package dev.belfry.node.cxl;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/** A PCI function's configuration space. It is read a register at a time, since each read goes to the device. */
@FunctionalInterface
interface ConfigSpace {
    /** The bytes at {@code offset}: fewer than {@code length} where the space, or the right to read it, ends. */
    byte[] read(int offset, int length) throws IOException;

    /** The error for a configuration space, or a structure in it, that does not follow the specification. */
    static IOException malformed(String what, int offset) {
        return new IOException("%s at 0x%x".formatted(what, offset));
    }

    default boolean reaches(int offset) throws IOException {
        return read(offset, 1).length == 1;
    }

    default ByteBuffer block(int offset, int length) throws IOException {
        byte[] bytes = read(offset, length);
        if (bytes.length < length) {
            throw malformed("it is cut short", offset + bytes.length);
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    default int u16(int offset) throws IOException {
        return Short.toUnsignedInt(block(offset, Short.BYTES).getShort());
    }

    default int u32(int offset) throws IOException {
        return block(offset, Integer.BYTES).getInt();
    }

    static ConfigSpace of(FileChannel file) {
        return (offset, length) -> {
            ByteBuffer bytes = ByteBuffer.allocate(length);
            return Arrays.copyOf(bytes.array(), Math.max(0, file.read(bytes, offset)));
        };
    }

    /** Bits {@code high} to {@code low} of a register. */
    static int bits(int register, int high, int low) {
        return (register >>> low) & ((1 << (high - low + 1)) - 1);
    }

    static boolean bit(int register, int number) {
        return bits(register, number, number) == 1;
    }
}
