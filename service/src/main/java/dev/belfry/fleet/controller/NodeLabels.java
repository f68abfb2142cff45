package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeTransport;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The labels that say what a node supports. A simulated node's have another prefix, so no real policy selects it. */
final class NodeLabels {
    static final String DIGEST = "belfry.dev/settings-digest";

    private static final String SIMULATED = "belfry.dev/simulated";
    private static final String LS64 = "belfry.dev/ls64";
    private static final String BLUEFLAME = "belfry.dev/blueflame";
    private static final List<String> ALL =
            List.of(SIMULATED, LS64, BLUEFLAME, DIGEST, key(LS64, true), key(BLUEFLAME, true), key(DIGEST, true));

    private NodeLabels() {}

    static String key(String real, boolean simulated) {
        return simulated ? "simulated." + real : real;
    }

    /** The labels that must change, where an empty value removes one. A report with no capabilities removes all. */
    static Map<String, String> changes(Map<String, String> labels, NodeTransport.Report report, boolean withDigest) {
        Map<String, String> wanted = new TreeMap<>();
        ALL.forEach(key -> wanted.put(key, ""));
        NodeCapabilities node = report.capabilities();
        if (node != null) {
            wanted.put(SIMULATED, node.simulated() ? "true" : "");
            wanted.put(key(LS64, node.simulated()), String.valueOf(node.ls64()));
            wanted.put(
                    key(DIGEST, node.simulated()), withDigest ? requireNonNullElse(report.settingsDigest(), "") : "");
            // While the devices cannot be read, the label keeps its value.
            String blueFlame = key(BLUEFLAME, node.simulated());
            wanted.put(
                    blueFlame,
                    node.blueFlame() == null
                            ? labels.getOrDefault(blueFlame, "")
                            : node.blueFlame().toString());
        }
        wanted.entrySet().removeIf(label -> label.getValue().equals(labels.getOrDefault(label.getKey(), "")));
        return wanted;
    }
}
