package dev.belfry.runs.tuning;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.runs.probe.DeviceResult;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The write-combining test of one device. Also published as an event.
 *
 * @param control the same posts by doorbell alone, of which none can combine
 */
public record Combining(
        Outcome outcome,
        @Nullable String reason,
        boolean simulated,
        String device,
        @Nullable Row control,
        List<Row> copies,
        List<Finding> findings)
        implements DeviceResult {
    public Combining {
        copies = requireNonNullElse(copies, List.of());
    }

    /** Of {@code posts}, the NIC took {@code combined} from BlueFlame and fetched the rest from memory. */
    public record Row(MmioMode mmioMode, BfCopyMode bfCopyMode, long posts, long combined, double share) {}

    /** The result of a {@code write_combining} run. */
    public record Report(List<Combining> devices) {}

    /** A warning for each copy mode in which the NIC took no post from BlueFlame. */
    Stream<Finding> uncombined() {
        return copies.stream()
                .filter(row -> outcome == Outcome.PASSED && row.combined() == 0)
                .map(row -> Finding.warning(
                                Code.NOT_COMBINING,
                                "%s took none of %d %s copies from BlueFlame, and fetched each from memory."
                                        .formatted(
                                                device,
                                                row.posts(),
                                                row.bfCopyMode().word()),
                                "Such copies cost time and gain nothing. Run belfry tune to compare them with db.")
                        .onDevice(device));
    }
}
