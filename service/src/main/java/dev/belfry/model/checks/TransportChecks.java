package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.ucxconf.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What is wrong with a value of UCX_TLS, whatever the node. */
final class TransportChecks {
    private static final int ITEMS_MAX = 10;

    /** Each GPU transport, with the one that detects that GPU's memory. */
    private static final Map<String, String> NEEDS_COPY = new TreeMap<>(Map.of(
            "cuda_ipc", "cuda_copy",
            "gdr_copy", "cuda_copy",
            "rocm_ipc", "rocm_copy",
            "rocm_gdr", "rocm_copy",
            "ze_ipc", "ze_copy"));

    private TransportChecks() {}

    static List<Finding> check(Assignment line, KeyTable table) {
        TransportList list = TransportList.parse(line.value(), table.minor());
        List<String> foreign = list.items().stream()
                .filter(item -> !TransportList.NAMES.contains(TransportList.bare(item)))
                .distinct()
                .limit(ITEMS_MAX)
                .toList();
        if (!foreign.isEmpty()) {
            Severity severity = list.leavesNode() ? KeyCheck.strictness(line) : Severity.ERROR;
            return foreign.stream()
                    .filter(item -> !isVendors(TransportList.bare(item), table))
                    .map(item -> Finding.warning(
                                    Code.UNKNOWN_TRANSPORT,
                                    "%s names %s, which is no transport, so UCX leaves it out."
                                            .formatted(line.label(), Text.quote(item)),
                                    fix(item))
                            .as(severity))
                    .toList();
        } else if (list.cannotConnectRc()) {
            return List.of(Finding.error(
                    Code.UCX_CANNOT_START,
                    line.label() + " has rc and nothing to connect it with, so jobs reach no other node.",
                    list.excludes()
                            ? "Leave UD or tcp in."
                            : "Write rc_x for rc_mlx5 and rc_v for rc_verbs: each brings the UD that it needs."));
        }
        List<Finding> findings = new ArrayList<>(gpuMemoryUnknown(line, list));
        if (!list.leavesNode()) {
            findings.add(Finding.warning(
                    Code.UCX_CANNOT_START,
                    line.label() + " has no transport that leaves the node, so jobs can run on one node only.",
                    "Allow rc, dc, ud or tcp, unless no job spans nodes."));
        }
        return findings;
    }

    /** A list that excludes the copy transport is taken to turn GPUs off on purpose. */
    private static List<Finding> gpuMemoryUnknown(Assignment line, TransportList list) {
        return NEEDS_COPY.entrySet().stream()
                .filter(pair -> !list.excludes() && list.carries(pair.getKey()) && !list.carries(pair.getValue()))
                .limit(1)
                .map(pair -> Finding.warning(
                                Code.CONFLICTING_KEYS,
                                "%s has %s without %s, which alone tells GPU memory from the host's, so a job that sends from a GPU crashes."
                                        .formatted(line.label(), pair.getKey(), pair.getValue()),
                                "Add " + pair.getValue() + ".")
                        .as(KeyCheck.strictness(line)))
                .toList();
    }

    /** Whether a vendor's build adds this transport. Every transport has a SEG_SIZE key, so the table shows it. */
    private static boolean isVendors(String name, KeyTable table) {
        String key = "UCX_" + name.toUpperCase(Locale.ROOT) + "_SEG_SIZE";
        return name.matches("[a-z0-9_]+")
                && table.find(key).isPresent()
                && KeyTable.releasesReading(key).isEmpty();
    }

    private static String fix(String item) {
        if (item.contains("UCX_")) {
            return "Put a space or a new line before " + Text.quote(item.substring(item.indexOf("UCX_"))) + ".";
        } else if (item.startsWith("^")) {
            return "Put one ^ at the start, where it excludes every name in the list.";
        } else if (item.matches("(?s).*[\\s;].*")) {
            return "Put a comma alone between names.";
        } else if (item.equals("all")) {
            return "Write all by itself, or leave it out.";
        }
        return UnknownNames.near(item, TransportList.NAMES)
                .map(near -> "Did you mean " + near + "?")
                .orElse("Use names such as rc, dc, ud, tcp, sm, self and cuda.");
    }
}
