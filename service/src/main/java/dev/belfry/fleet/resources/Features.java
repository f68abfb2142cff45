package dev.belfry.fleet.resources;

import dev.belfry.common.text.Json;
import dev.belfry.model.settings.Settings;
import java.util.List;

/** What a node states that it can do. While the DaemonSet is upgraded, this keeps settings from a pod that would drop some. */
public final class Features {
    /** The {@code ucx} map of the settings. */
    public static final String UCX = "ucx";

    public static final List<String> ALL = List.of(UCX);

    private Features() {}

    /** The features without which a node would drop part of these settings. */
    public static List<String> neededFor(Settings settings) {
        return Json.MAPPER.valueToTree(settings).has(UCX) ? List.of(UCX) : List.of();
    }

    public static List<String> missing(List<String> needed, List<String> stated) {
        return needed.stream().filter(feature -> !stated.contains(feature)).toList();
    }
}
