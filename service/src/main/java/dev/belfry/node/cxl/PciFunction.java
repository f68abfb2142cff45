package dev.belfry.node.cxl;

import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One PCI function, as far as it could be read.
 *
 * @param ids vendor and device, such as {@code 15b3:1021}
 * @param capabilities null where only the header could be read
 * @param faults what is wrong with its configuration space
 */
record PciFunction(
        Attributes directory,
        @Nullable String ids,
        @Nullable Integer classCode,
        @Nullable PcieCapabilities capabilities,
        List<String> faults) {
    private static final int CLASS_CODE = 0x08;
    private static final int CXL_MEMORY_CLASS = 0x0502;

    static PciFunction read(Attributes directory) {
        Path config = directory.directory().resolve("config");
        if (!Files.isRegularFile(config)) {
            return unread(directory, List.of("it has no config file"));
        }
        try (FileChannel file = FileChannel.open(config, StandardOpenOption.READ)) {
            ConfigSpace space = ConfigSpace.of(file);
            space.block(0, PcieCapabilities.HEADER_BYTES);
            if (space.u16(0) == 0xffff && !Files.exists(directory.directory().resolve("physfn"))) {
                return unread(directory, List.of("it does not answer"));
            }
            // Without CAP_SYS_ADMIN a read stops after the header, though the file still shows its full size. If that
            // size is 256, the function has no extended space, so no DVSEC is missed.
            boolean whole = space.reaches(PcieCapabilities.HEADER_BYTES);
            PcieCapabilities found = whole ? PcieCapabilities.read(space) : null;
            return new PciFunction(
                    directory,
                    "%04x:%04x".formatted(space.u16(0), space.u16(2)),
                    space.u32(CLASS_CODE) >>> Byte.SIZE,
                    !whole && file.size() == PcieCapabilities.EXTENDED_START ? PcieCapabilities.NONE : found,
                    found == null ? List.of() : found.faults());
        } catch (AccessDeniedException e) {
            return unread(directory, List.of());
        } catch (IOException e) {
            return unread(directory, List.of(Text.printable(Text.cause(e))));
        }
    }

    private static PciFunction unread(Attributes directory, List<String> faults) {
        return new PciFunction(directory, null, directory.integer("class"), null, faults);
    }

    String address() {
        return directory.name();
    }

    boolean lacksPrivilege() {
        return capabilities == null && faults.isEmpty();
    }

    Optional<DeviceDvsec> dvsec() {
        return Optional.ofNullable(capabilities).flatMap(PcieCapabilities::device);
    }

    /**
     * Whether it has CXL's PCI class. That is only a hint: some devices have the class and no DVSEC, and some the
     * reverse.
     */
    boolean hasCxlClass() {
        return classCode != null && classCode >>> Byte.SIZE == CXL_MEMORY_CLASS;
    }

    Optional<Link> link() {
        return Optional.ofNullable(capabilities).map(PcieCapabilities::link);
    }
}
