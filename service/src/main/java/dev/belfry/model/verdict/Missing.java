package dev.belfry.model.verdict;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Ranges;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evidence that {@code passed} needs and does not have, and why. Where it is not one combination's, the fields that do
 * not apply are null.
 */
public record Missing(
        @Nullable String device,
        @Nullable Integer port,
        @Nullable Transport transport,
        @Nullable SetupPath path,
        @Nullable MmioMode mmioMode,
        @Nullable BfCopyMode bfCopyMode,
        Cause cause,
        String reason) {

    public enum Cause implements LowerCaseEnum {
        UNPROBED,
        FAILED,
        INCONCLUSIVE,
        RAIL_LOST,
        /** No trial job has passed with one of the builds. */
        NO_JOB,
        /** Jobs may use a card that Belfry is told to leave alone. */
        LEFT_ALONE,
        /** Jobs do not read the published files. */
        NOT_READ,
        /** The files have drifted, or the node may have changed since the agent described it. */
        OUT_OF_DATE,
        /** An apply would now refuse the settings in force. */
        INVALID
    }

    static Missing of(Combination way, Cause cause, String reason) {
        return new Missing(
                way.rail().device(),
                way.rail().port(),
                way.transport(),
                way.path(),
                way.mmioMode(),
                way.bfCopyMode(),
                cause,
                reason);
    }

    static Missing of(Rail rail, Cause cause, String reason) {
        return new Missing(rail.device(), rail.port(), null, null, null, null, cause, reason);
    }

    static Missing of(Cause cause, String reason) {
        return new Missing(null, null, null, null, null, null, cause, reason);
    }

    /** A line for each reason, with the transports and the devices that it holds for. */
    public static List<String> describe(List<Missing> missing) {
        return missing.stream()
                .collect(Collectors.groupingBy(Missing::reason, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(alike -> subject(alike) + alike.get(0).reason().replaceAll("\\.$", ""))
                .toList();
    }

    private static String subject(List<Missing> alike) {
        String transports = alike.stream()
                .flatMap(each -> Stream.ofNullable(each.transport()))
                .map(Transport::word)
                .distinct()
                .collect(Collectors.joining(", "));
        List<String> devices =
                alike.stream().flatMap(each -> Stream.ofNullable(each.device())).toList();
        return devices.isEmpty() ? "" : (transports.isEmpty() ? "" : transports + " on ") + Ranges.fold(devices) + ": ";
    }
}
