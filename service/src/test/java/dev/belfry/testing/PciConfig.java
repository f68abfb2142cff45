package dev.belfry.testing;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Synthesises a PCI Express function's configuration space. No byte of it was read from a device. */
public final class PciConfig {
    public static final int CACHE = 1;
    public static final int IO = 2;
    public static final int MEM = 4;
    public static final int DEVICE_DVSEC = 0x140;
    public static final int FLEX_BUS_DVSEC = 0x180;
    private static final int EXPRESS = 0x40;

    private final ByteBuffer bytes = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    private int lastExtended = 0x100;

    /** An endpoint that could run 32 GT/s x16 and runs 16 GT/s x8, with AER as its first extended capability. */
    public PciConfig(int classCode) {
        u32(0, 0x5678_1234).u16(0x06, 0x10).u32(0x08, classCode << 8).u16(0x34, EXPRESS);
        u32(EXPRESS, 0x0002_0010).u32(EXPRESS + 0x0c, 0x105).u16(EXPRESS + 0x12, 0x84);
        u32(0x100, 0x0001_0001);
    }

    /** A processing accelerator with these protocols, all enabled and negotiated. */
    public static PciConfig accelerator(int protocols) {
        return new PciConfig(0x120000).device(protocols, protocols).flexBus(protocols, protocols, protocols);
    }

    /** A Type 3 device with 16 GiB of DRAM. */
    public static PciConfig expander() {
        return new PciConfig(0x050210)
                .device(IO | MEM | 0x10, IO | MEM)
                .flexBus(IO | MEM, IO | MEM, IO | MEM)
                .range(1, 4, 0x3, 0x20, 0);
    }

    public PciConfig device(int capability, int control) {
        return dvsec(DEVICE_DVSEC, 0, 0x38).u16(DEVICE_DVSEC + 0x0a, capability).u16(DEVICE_DVSEC + 0x0c, control);
    }

    public PciConfig range(int number, int sizeHigh, int sizeLow, int baseHigh, int baseLow) {
        int at = DEVICE_DVSEC + 0x08 + 0x10 * number;
        return u32(at, sizeHigh).u32(at + 4, sizeLow).u32(at + 8, baseHigh).u32(at + 12, baseLow);
    }

    public PciConfig flexBus(int capability, int control, int status) {
        int at = FLEX_BUS_DVSEC;
        return dvsec(at, 7, 0x14)
                .u16(at + 0x0a, capability)
                .u16(at + 0x0c, control)
                .u16(at + 0x0e, status);
    }

    /** Link Status 2 says that the link runs 256-byte flits. */
    public PciConfig flitMode() {
        return u16(EXPRESS + 0x32, 1 << 10);
    }

    public PciConfig dvsec(int at, int id, int length) {
        next(lastExtended, at);
        lastExtended = at;
        return u32(at, 0x0001_0023).u32(at + 4, (length << 20) | 0x1_1e98).u16(at + 8, id);
    }

    /** Points the extended capability at {@code from} to {@code to}. */
    public PciConfig next(int from, int to) {
        return u32(from, (bytes.getInt(from) & 0xf_ffff) | (to << 20));
    }

    public PciConfig u16(int at, int value) {
        bytes.putShort(at, (short) value);
        return this;
    }

    public PciConfig u32(int at, int value) {
        bytes.putInt(at, value);
        return this;
    }

    public byte[] bytes() {
        return bytes.array().clone();
    }

    /** As {@code lspci -xxxx} prints it, and {@code lspci -F} reads it. */
    public String dump() {
        return IntStream.range(0, 256)
                .mapToObj(row -> "%02x: %s\n"
                        .formatted(
                                row * 16, HexFormat.ofDelimiter(" ").formatHex(bytes.array(), row * 16, row * 16 + 16)))
                .collect(Collectors.joining("", "01:00.0 Synthesised\n", ""));
    }
}
