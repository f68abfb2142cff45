package dev.belfry.node.links;

import dev.belfry.model.links.Speeds;
import dev.belfry.model.machine.Rail;
import dev.belfry.node.platform.FailingFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** Reads a rail's links from sysfs, which wakes neither the agent nor a job. */
record LinkFiles(Path devices, FailingFiles failing) {
    /**
     * The rail's link rate and PCIe link. A port with no link shows a meaningless rate, so the rate counts only if the
     * link is up both before and after the read.
     */
    Speeds speeds(Rail rail) {
        Path card = devices.resolve(rail.device()).resolve("device");
        String rate = linkUp(rail) ? text(port(rail).resolve("rate")) : null;
        return new Speeds(
                rate != null && linkUp(rail) ? rate : null,
                text(card.resolve("current_link_speed")) + " x" + text(card.resolve("current_link_width")));
    }

    /** Whether the link is up, and the port is in INIT or ARMED. */
    boolean awaitsSubnetManager(Rail rail) {
        return text(port(rail).resolve("state")).matches("[23]:.*") && linkUp(rail);
    }

    /** How often the link has gone down, by the card's own count, which also sees the shortest drop. */
    OptionalLong drops(Rail rail) {
        Path file = port(rail).resolve("counters/link_downed");
        if (failing.resting(file) || !Files.exists(file)) {
            return OptionalLong.empty();
        }
        String count = text(file);
        boolean read = count.matches("\\d{1,18}");
        failing.read(file, read);
        return read ? OptionalLong.of(Long.parseLong(count)) : OptionalLong.empty();
    }

    private boolean linkUp(Rail rail) {
        return text(port(rail).resolve("phys_state")).startsWith("5:");
    }

    private Path port(Rail rail) {
        return devices.resolve(rail.device()).resolve("ports/" + rail.port());
    }

    /** Empty where the file is missing or fails. */
    private static String text(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException unreadable) {
            return "";
        }
    }
}
