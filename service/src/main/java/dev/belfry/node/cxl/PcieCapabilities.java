package dev.belfry.node.cxl;

import static dev.belfry.node.cxl.ConfigSpace.bit;
import static dev.belfry.node.cxl.ConfigSpace.bits;

import dev.belfry.common.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a function's two capability lists say about CXL. If a list is malformed, the entries before the fault still
 * count.
 */
final class PcieCapabilities {
    static final int HEADER_BYTES = 0x40;
    static final int EXTENDED_START = 0x100;
    private static final int EXTENDED_END = 0x1000;

    /** The capabilities of a function with no extended configuration space, which therefore has no DVSEC. */
    static final PcieCapabilities NONE = new PcieCapabilities((offset, length) -> new byte[0]);

    private static final int STATUS = 0x06;
    private static final int FIRST_CAPABILITY = 0x34;
    private static final int EXPRESS = 0x10;
    private static final int EXPRESS_INTEGRATED_ENDPOINT = 9;
    private static final int LINK_CAPABILITIES = 0x0c;
    private static final int LINK_STATUS = 0x12;
    private static final int LINK_STATUS_2 = 0x32;

    private static final int DVSEC = 0x23;
    private static final int CXL_VENDOR = 0x1e98;
    private static final int DEVICE_ID = 0;
    private static final int PORT_EXTENSIONS_ID = 3;
    private static final int FLEX_BUS_ID = 7;
    private static final int FLEX_BUS_BYTES = 0x10;

    private final ConfigSpace space;
    private final List<String> faults = new ArrayList<>();
    private @Nullable DeviceDvsec device;
    private boolean port;
    private List<Link.Modes> flexBus = List.of();
    private boolean integrated;
    private @Nullable Boolean flitMode;
    private Link.@Nullable Speed maximum;
    private Link.@Nullable Speed current;

    private PcieCapabilities(ConfigSpace space) {
        this.space = space;
    }

    static PcieCapabilities read(ConfigSpace space) {
        PcieCapabilities found = new PcieCapabilities(space);
        try {
            found.walkStandard();
        } catch (IOException e) {
            found.faults.add(Text.cause(e));
        }
        try {
            found.walkExtended();
        } catch (IOException e) {
            found.faults.add(Text.cause(e));
        }
        return found;
    }

    /** The first few things that are wrong with the lists, and where. */
    List<String> faults() {
        return faults.stream().distinct().limit(4).toList();
    }

    Optional<DeviceDvsec> device() {
        return Optional.ofNullable(device);
    }

    /** Whether it has a DVSEC that CXL ports carry. A device may too, for its own end of the link. */
    boolean port() {
        return port;
    }

    Link link() {
        return flexBus.isEmpty()
                ? new Link(null, null, null, flitBytes(), maximum, current)
                : new Link(flexBus.get(0), flexBus.get(1), flexBus.get(2), flitBytes(), maximum, current);
    }

    private @Nullable Integer flitBytes() {
        Link.Modes negotiated = flexBus.isEmpty() ? null : flexBus.get(2);
        if (Boolean.TRUE.equals(flitMode)
                || (negotiated != null && (negotiated.latencyOptimisedFlit() || negotiated.portBasedRouting()))) {
            return Link.LARGE_FLIT_BYTES;
        }
        // A device shows as integrated in the root complex when it runs as CXL 1.1, which has only small flits.
        boolean small = integrated
                || (flitMode != null && current != null)
                || (negotiated != null && negotiated.virtualHierarchy());
        return small ? Link.SMALL_FLIT_BYTES : null;
    }

    private void walkStandard() throws IOException {
        BitSet seen = new BitSet();
        int at = bit(space.u16(STATUS), 4) ? space.u16(FIRST_CAPABILITY) & 0xfc : 0;
        while (at != 0) {
            visit(seen, at, HEADER_BYTES);
            int header = space.u16(at);
            if (bits(header, 7, 0) == EXPRESS) {
                readExpress(at);
            }
            at = bits(header, 15, 8) & 0xfc;
        }
    }

    private void readExpress(int at) throws IOException {
        int flags = space.u16(at + 2);
        integrated = bits(flags, 7, 4) == EXPRESS_INTEGRATED_ENDPOINT;
        maximum = Link.Speed.of(space.u32(at + LINK_CAPABILITIES));
        current = Link.Speed.of(space.u16(at + LINK_STATUS));
        flitMode = bits(flags, 3, 0) >= 2 ? bit(space.u16(at + LINK_STATUS_2), 10) : null;
    }

    private void walkExtended() throws IOException {
        BitSet seen = new BitSet();
        int at = space.reaches(EXTENDED_START) ? EXTENDED_START : 0;
        while (at != 0) {
            visit(seen, at, EXTENDED_START);
            int header = space.u32(at);
            if (header == -1 && at == EXTENDED_START) {
                return; // a function with no extended space reads as all ones
            } else if (bits(header, 15, 0) == DVSEC) {
                readDvsec(at);
            }
            at = bits(header, 31, 20) & 0xffc;
        }
    }

    private void readDvsec(int at) throws IOException {
        int header = space.u32(at + 4);
        if (bits(header, 15, 0) != CXL_VENDOR) {
            return;
        }
        int length = Math.min(bits(header, 31, 20), EXTENDED_END - at);
        switch (space.u16(at + 8)) {
            case DEVICE_ID -> {
                if (fits(at, length, DeviceDvsec.BYTES)) {
                    device = DeviceDvsec.read(space, at, bits(header, 19, 16));
                }
            }
            case FLEX_BUS_ID -> {
                port = true;
                if (fits(at, length, FLEX_BUS_BYTES)) {
                    flexBus = List.of(modes(at + 0x0a), modes(at + 0x0c), modes(at + 0x0e));
                }
            }
            case PORT_EXTENSIONS_ID -> port = true;
            default -> {} // the other DVSECs point into BARs, which Belfry never maps
        }
    }

    private Link.Modes modes(int at) throws IOException {
        return Link.Modes.of(space.u16(at));
    }

    private boolean fits(int at, int length, int needed) {
        if (length < needed) {
            faults.add("the DVSEC at 0x%x has %d bytes and needs %d".formatted(at, length, needed));
        }
        return length >= needed;
    }

    private static void visit(BitSet seen, int at, int lowest) throws IOException {
        if (at < lowest) {
            throw ConfigSpace.malformed("a list points outside its own space,", at);
        } else if (seen.get(at)) {
            throw ConfigSpace.malformed("a list loops", at);
        }
        seen.set(at);
    }
}
