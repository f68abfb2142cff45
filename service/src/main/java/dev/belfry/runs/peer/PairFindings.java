package dev.belfry.runs.peer;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Describes what went wrong between two rails. Both nodes name the ends in the same order, so their findings are
 * identical.
 */
final class PairFindings {
    /** A rail, and the node that has it. */
    private record End(String node, OfferedRail rail) {
        String name() {
            return Text.printable(node + " " + rail.rail() + (rail.gid() == null ? "" : " (" + rail.gid() + ")"));
        }

        String carriers() {
            return words(rail.carriers());
        }

        JsonNode address(Transport transport) {
            return rail.queue(transport).map(OfferedRail.OfferedQueue::address).orElse(MissingNode.getInstance());
        }
    }

    private PairFindings() {}

    /** One finding for all the transports that did not get through, and the agent's own for any other fault. */
    static List<Finding> of(String node, String peer, RailPair pair, Map<Transport, QueueResult> results) {
        End ours = new End(node, pair.ours());
        End theirs = new End(peer, pair.theirs());
        List<End> ends =
                Stream.of(ours, theirs).sorted(Comparator.comparing(End::name)).toList();
        String both = ends.get(0).name() + " and " + ends.get(1).name();
        Where where = Where.NODE.onDevice(ours.rail().device());
        List<Finding> findings = new ArrayList<>();
        List<Transport> lost = new ArrayList<>();
        Set<String> differences = new LinkedHashSet<>();
        results.forEach((transport, result) -> result.findings().forEach(finding -> {
            if (finding.is(Code.PEER_UNREACHABLE)) {
                lost.add(transport);
                result.differences()
                        .forEach(difference -> differences.add(describe(
                                difference,
                                ends.get(0).address(transport),
                                ends.get(1).address(transport))));
            } else {
                String message = "At " + ours.name() + ": " + finding.message();
                findings.add(new Finding(
                        finding.code(),
                        finding.severity(),
                        message,
                        finding.fix(),
                        where.onTransport(transport.word())));
            }
        }));
        if (!lost.isEmpty()) {
            findings.add(unreachable(both, lost, differences).at(where));
        } else if (pair.sharesNoCarrier()) {
            findings.add(Finding.error(
                            Code.PEER_UNREACHABLE,
                            both + " have no mlx5 transport in common for data: the first has "
                                    + ends.get(0).carriers() + ", and the second "
                                    + ends.get(1).carriers() + ".",
                            "Keep one transport in UCX_TLS on both nodes until every node has changed.")
                    .at(where));
        } else if (results.values().stream().allMatch(each -> each.outcome() == Outcome.SKIPPED)) {
            String why = results.values().stream()
                    .map(QueueResult::reason)
                    .distinct()
                    .collect(Collectors.joining("; "));
            findings.add(Finding.warning(
                            Code.UNVERIFIED,
                            "Nothing was sent between " + both + ": " + why.replaceFirst("\\.$", "") + ".",
                            "Try another peer.")
                    .at(where));
        }
        return findings;
    }

    static Finding unpaired(String node, OfferedRail rail, String peer) {
        return Finding.warning(
                        Code.UNVERIFIED,
                        new End(node, rail).name() + " was not tried: " + Text.printable(peer)
                                + " offered no rail to pair it with.",
                        "Try a peer that has the same rails, or belfry peer --every-pair.")
                .at(Where.NODE.onDevice(rail.device()));
    }

    private static Finding unreachable(String both, List<Transport> lost, Set<String> differences) {
        String failure = both + " do not reach each other on " + words(lost) + ". ";
        return differences.isEmpty()
                ? Finding.error(
                        Code.PEER_UNREACHABLE,
                        failure + "They have the same link layer, GID type, subnet, partition and MTU.",
                        "Try each against a third node, to tell a faulty end from the fabric between them. Check too"
                                + " that both sides were connected within waitSeconds.")
                : Finding.error(
                        Code.PEER_UNREACHABLE,
                        failure + "They differ in " + String.join(" and in ", differences) + ".",
                        "Make the two ends agree: in their settings (UCX_IB_GID_INDEX, UCX_IB_PKEY, UCX_IB_PATH_MTU),"
                                + " or on the fabric.");
    }

    private static String words(List<Transport> transports) {
        return transports.stream().map(Transport::word).collect(Collectors.joining(", "));
    }

    /** Such as {@code partition (0x0001 and 0x7fff)}. The GIDs, which show the subnets, stand in the ends' names. */
    private static String describe(String difference, JsonNode one, JsonNode other) {
        String name = switch (difference) {
            case "linkLayer" -> "link layer";
            case "gidType" -> "GID type";
            case "pkey" -> "partition";
            case "mtu" -> "MTU";
            default -> difference;
        };
        return one.has(difference)
                ? Text.printable(name + " (" + value(one, difference) + " and " + value(other, difference) + ")")
                : name;
    }

    private static String value(JsonNode address, String field) {
        return field.equals("pkey")
                ? "0x%04x".formatted(address.path(field).asInt(0))
                        + (address.path("fullMember").asBoolean(true) ? "" : " limited")
                : address.path(field).asString("none");
    }
}
