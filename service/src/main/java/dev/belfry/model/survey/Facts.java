package dev.belfry.model.survey;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Ranges;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** What should be the same on every node of a fleet, as text by name. */
public final class Facts {
    /** The only fact that a node has if the survey could not reach it. */
    static final String STATUS = "status";

    static final String VERDICT = "verdict";

    private static final String UNKNOWN = "unknown";
    private static final String SAVE_ONE = "Save one with survey.yaml, or with belfry status --json.";

    private Facts() {}

    /** The facts in an answer of {@code GET /status}, or in what the survey wrote in its place. Refuses other text. */
    public static Map<String, String> read(byte[] text) {
        JsonNode status = parse(text);
        if (status.has("unanswered")) {
            return Map.of(STATUS, "unanswered");
        } else if (!Stream.of("settings", "siteKeys", "verdict", "agent")
                .allMatch(part -> status.path(part).isObject())) {
            throw Refusal.of(Code.BAD_VALUE, "This is not the status of a node that runs this release.", SAVE_ONE);
        }
        Map<String, String> facts = new LinkedHashMap<>();
        flatten("settings", status.path("settings"), facts);
        flatten("site", status.path("siteKeys"), facts);
        boolean stale = status.at("/verdict/stale").asBoolean(false);
        boolean degraded = status.at("/verdict/degraded").asBoolean(false);
        facts.put(
                VERDICT,
                text(status.at("/verdict/outcome")) + (stale ? ", stale" : "") + (degraded ? ", degraded" : ""));
        facts.put("drifted", text(status.path("drifted")));
        facts.put("agent", text(status.at("/agent/state")));
        facts.put("simulated", text(status.path("simulated")));
        JsonNode node = status.path("node");
        if (!node.isObject()) {
            facts.put("rails", "never seen");
            return facts;
        }
        JsonNode devices = node.path("devices");
        facts.put("ucx", node.at("/ucx/path").isNull() ? "none" : text(node.at("/ucx/version")));
        facts.put("firmware", firmware(devices));
        facts.put("rails", describe(portsBy(devices, Facts::state)));
        facts.put("rate", commonOrEach(portsBy(devices, Facts::rate)));
        facts.put("partitions", commonOrEach(portsBy(devices, Facts::partitions)));
        return facts;
    }

    private static JsonNode parse(byte[] text) {
        try {
            return Json.MAPPER.readTree(TypedText.decode(text));
        } catch (JacksonException malformed) {
            int line = malformed.getLocation() == null
                    ? 0
                    : malformed.getLocation().getLineNr();
            throw Refusal.of(Finding.error(Code.MALFORMED_LINE, "This is not a whole status in JSON.", SAVE_ONE)
                    .at(Where.NODE.atLine(line > 0 ? line : null)));
        }
    }

    private static void flatten(String name, JsonNode value, Map<String, String> facts) {
        if (value.isObject()) {
            value.forEachEntry((key, inner) -> flatten(name + "." + key, inner, facts));
        } else {
            facts.put(name, text(value));
        }
    }

    /** Such as {@code 28.39.1002}, and only where the cards differ {@code mlx5_[0-6] 28.39.1002; mlx5_7 28.36.1010}. */
    private static String firmware(JsonNode devices) {
        Map<String, List<String>> byVersion = new TreeMap<>();
        devices.forEach(device -> byVersion
                .computeIfAbsent(text(device.path("firmware")), version -> new ArrayList<>())
                .add(text(device.path("name"))));
        return commonOrEach(byVersion);
    }

    /** The ports' names by what {@code fact} says of them. A port of which it says nothing is left out. */
    private static Map<String, List<String>> portsBy(JsonNode devices, Function<JsonNode, String> fact) {
        Map<String, List<String>> ports = new TreeMap<>();
        for (JsonNode device : devices) {
            for (JsonNode port : device.path("ports")) {
                ports.computeIfAbsent(fact.apply(port), value -> new ArrayList<>())
                        .add(text(device.path("name")) + ":" + text(port.path("number")));
            }
        }
        ports.remove("");
        return ports;
    }

    /** Such as {@code active infiniband mtu 4096}. */
    private static String state(JsonNode port) {
        return text(port.path("state")) + " " + text(port.path("linkLayer"))
                + (active(port) ? " mtu " + text(port.path("mtu")) : "");
    }

    private static String rate(JsonNode port) {
        return active(port) ? text(port.path("rate")) : "";
    }

    /** Such as {@code 0x7fff limited, 0x0001}, in the table's order, since UCX takes the first that it can use. */
    private static String partitions(JsonNode port) {
        return !active(port)
                ? ""
                : port.path("pkeys")
                        .valueStream()
                        .map(entry -> "0x%04x%s"
                                .formatted(
                                        entry.path("pkey").asInt(0),
                                        entry.path("fullMember").asBoolean(true) ? "" : " limited"))
                        .collect(Collectors.joining(", "));
    }

    private static boolean active(JsonNode port) {
        return text(port.path("state")).equals("active");
    }

    private static String commonOrEach(Map<String, List<String>> namesByValue) {
        return namesByValue.size() == 1 ? namesByValue.keySet().iterator().next() : describe(namesByValue);
    }

    private static String describe(Map<String, List<String>> namesByValue) {
        return namesByValue.isEmpty()
                ? "none"
                : namesByValue.entrySet().stream()
                        .map(each -> Ranges.fold(each.getValue()) + " " + each.getKey())
                        .collect(Collectors.joining("; "));
    }

    private static String text(JsonNode value) {
        return value.isValueNode() && !value.isNull() ? value.asString() : UNKNOWN;
    }
}
