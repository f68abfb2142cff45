package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The labels that policies and jobs select nodes by. A simulated node's have another prefix, so nothing real selects it. */
final class NodeLabels {
    static final String DIGEST = "belfry.dev/settings-digest";
    static final String VERDICT = "belfry.dev/verdict";

    private static final String SIMULATED = "belfry.dev/simulated";
    private static final String LS64 = "belfry.dev/ls64";
    private static final String BLUEFLAME = "belfry.dev/blueflame";
    private static final List<String> ALL = Stream.concat(
                    Stream.of(SIMULATED),
                    Stream.of(LS64, BLUEFLAME, DIGEST, VERDICT).flatMap(label -> Stream.of(label, key(label, true))))
            .toList();

    private NodeLabels() {}

    static String key(String real, boolean simulated) {
        return simulated ? "simulated." + real : real;
    }

    /** The labels that must change, where an empty value removes one. */
    static Map<String, String> changes(Member member, boolean withDigest) {
        Map<String, String> labels = member.labels();
        NodeTransport.Report report = member.report();
        NodeCapabilities node = report.capabilities();
        Map<String, String> wanted = new TreeMap<>();
        // A node that has not reported its capabilities yet keeps all its labels except the verdict.
        (member.inScope() && node == null ? List.of(VERDICT, key(VERDICT, true)) : ALL)
                .forEach(key -> wanted.put(key, ""));
        if (member.inScope() && node != null) {
            boolean simulated = node.simulated();
            wanted.put(SIMULATED, simulated ? "true" : "");
            wanted.put(key(LS64, simulated), String.valueOf(node.ls64()));
            wanted.put(key(DIGEST, simulated), withDigest ? requireNonNullElse(report.settingsDigest(), "") : "");
            wanted.put(key(VERDICT, simulated), verdict(member));
            // While the devices cannot be read, the label keeps its value.
            String blueFlame = key(BLUEFLAME, simulated);
            wanted.put(
                    blueFlame,
                    node.blueFlame() == null
                            ? labels.getOrDefault(blueFlame, "")
                            : node.blueFlame().toString());
        }
        wanted.entrySet().removeIf(label -> label.getValue().equals(labels.getOrDefault(label.getKey(), "")));
        return wanted;
    }

    /**
     * The verdict's label. A pass counts only while the pod that reported it is running, since nothing else would
     * withdraw it.
     */
    private static String verdict(Member member) {
        NodeVerdict verdict = member.report().verdict();
        boolean watched = member.absence() == null && !member.lost() && !member.deferredAs(Deferral.DRIVER_RELOADING);
        return verdict != null && (watched || verdict.failed()) ? verdict.outcome() : NodeVerdict.UNKNOWN;
    }
}
