package dev.belfry.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A synthesised sysfs: devices nest under devices/, and each bus links to its own. */
public record SysfsTree(Path root) {
    /** A function at a path such as {@code 0000:00:01.0/0000:01:00.0}. Attributes are names and values in turn. */
    public SysfsTree pci(String path, byte[] config, String... attributes) throws IOException {
        Files.write(add("pci", "pci0000:00/" + path, attributes).resolve("config"), config);
        return this;
    }

    /** An object of the cxl bus. A value that starts with {@code ->} makes a link. */
    public SysfsTree cxl(String path, String... attributes) throws IOException {
        add("cxl", path, attributes);
        return this;
    }

    /** A root port, an expander behind it with one region, and a Type 2 accelerator with errors. */
    public SysfsTree populated() throws IOException {
        int all = PciConfig.CACHE | PciConfig.IO | PciConfig.MEM;
        return pci(
                        "0000:00:01.0",
                        new PciConfig(0x060400).flexBus(all, all, 6).flitMode().bytes())
                .pci(
                        "0000:00:01.0/0000:01:00.0",
                        PciConfig.expander().flitMode().bytes(),
                        "numa_node",
                        "1")
                .pci(
                        "0000:02:00.0",
                        PciConfig.accelerator(all).bytes(),
                        "aer_dev_correctable",
                        "RxErr 2\nCorrIntErr 5\nTOTAL_ERR_COR 7",
                        "aer_dev_nonfatal",
                        "UncorrIntErr 1\nTOTAL_ERR_NONFATAL 3",
                        "aer_dev_fatal",
                        "UncorrIntErr 0\nTOTAL_ERR_FATAL 0")
                .cxl(
                        "pci0000:00/0000:00:01.0/0000:01:00.0/mem0",
                        "ram/size",
                        "0x400000000",
                        "pmem/size",
                        "0x0",
                        "firmware_version",
                        "1.2")
                .cxl("platform/root0", "dport0", "->pci0000:00")
                .cxl(
                        "platform/root0/decoder0.0",
                        "devtype",
                        "cxl_decoder_root",
                        "size",
                        "0x1000000000",
                        "target_list",
                        "0")
                .cxl("platform/root0/port1", "uport", "->pci0000:00", "dport0", "->0000:00:01.0")
                .cxl("platform/root0/port1/endpoint2", "uport", "->../mem0")
                .cxl("platform/root0/port1/endpoint2/decoder2.0", "devtype", "cxl_decoder_endpoint", "mode", "ram")
                .cxl(
                        "platform/root0/decoder0.0/region0",
                        "mode",
                        "ram",
                        "size",
                        "0x400000000",
                        "resource",
                        "0x2000000000",
                        "interleave_ways",
                        "1",
                        "commit",
                        "1",
                        "target0",
                        "decoder2.0");
    }

    /** A {@link #populated} tree that exists before any test starts, in the build's directory. */
    public static SysfsTree populatedInTarget() {
        try {
            return new SysfsTree(Files.createTempDirectory(Tools.CHECKOUT.resolve("service/target"), "sysfs"))
                    .populated();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path add(String bus, String path, String... attributes) throws IOException {
        Path directory = Files.createDirectories(root.resolve("devices").resolve(path));
        Path link =
                Files.createDirectories(root.resolve("bus/" + bus + "/devices")).resolve(directory.getFileName());
        if (!Files.exists(link)) {
            Files.createSymbolicLink(link, directory);
        }
        for (int i = 0; i < attributes.length; i += 2) {
            Path file = directory.resolve(attributes[i]);
            Files.createDirectories(file.getParent());
            if (attributes[i + 1].startsWith("->")) {
                Files.createSymbolicLink(file, Path.of(attributes[i + 1].substring(2)));
            } else {
                Files.writeString(file, attributes[i + 1] + "\n");
            }
        }
        return directory;
    }
}
