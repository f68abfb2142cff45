package dev.belfry.runs.peer;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A rail of this node and the peer's rail that it talks to. Both nodes work out the same pairs from the two offers. */
record RailPair(OfferedRail ours, OfferedRail theirs) {
    private static final Pattern IPV4 = Pattern.compile("::ffff:((\\d+\\.\\d+)\\.\\d+)\\.\\d+");
    private static final int IPV6_GROUPS = 8;

    /**
     * The ways to tell that two rails are on one network, the most specific first. Several are needed because a GID
     * does not say how long its prefix is.
     */
    private static final List<Function<OfferedRail, Object>> NETWORKS = List.of(
            rail -> List.of(rail.linkLayer(), subnet(rail, 1)),
            rail -> List.of(rail.linkLayer(), subnet(rail, 2)),
            OfferedRail::linkLayer);

    /** Pairs by subnet, and within a subnet by order. No rail is in two pairs, and some may be in none. */
    static List<RailPair> bySubnet(List<OfferedRail> ours, List<OfferedRail> theirs) {
        List<RailPair> pairs = new ArrayList<>();
        List<OfferedRail> oursLeft = new ArrayList<>(ours);
        List<OfferedRail> theirsLeft = new ArrayList<>(theirs);
        for (Function<OfferedRail, Object> network : NETWORKS) {
            // Equal positions go first, so that a rail that is down does not shift those after it.
            pairs.addAll(take(oursLeft, theirsLeft, rail -> List.of(network.apply(rail), rail.position())));
            pairs.addAll(take(oursLeft, theirsLeft, network));
        }
        if (pairs.isEmpty()) {
            // No rails share a link layer. Pair them all the same, so that the run fails and says that the link layers
            // differ.
            pairs.addAll(take(oursLeft, theirsLeft, rail -> ""));
        }
        pairs.sort(Comparator.comparing(pair -> ours.indexOf(pair.ours())));
        return pairs;
    }

    /**
     * The pairs of one round of {@code --every-pair}. With as many rounds as the larger node has rails, each pair is in
     * exactly one.
     */
    static List<RailPair> inRound(List<OfferedRail> ours, List<OfferedRail> theirs, int round) {
        int rounds = Math.max(ours.size(), theirs.size());
        List<RailPair> pairs = new ArrayList<>();
        for (int i = 0; i < ours.size(); i++) {
            int j = Math.floorMod(round - i, rounds);
            if (j < theirs.size()) {
                pairs.add(new RailPair(ours.get(i), theirs.get(j)));
            }
        }
        return pairs;
    }

    /** Whether the two have no transport in common for data, though each has one. UCX_TLS can do that. */
    boolean sharesNoCarrier() {
        return !ours.carriers().isEmpty()
                && !theirs.carriers().isEmpty()
                && Collections.disjoint(ours.carriers(), theirs.carriers());
    }

    /** Pairs rails that have the same key, in their order, and removes them from both lists. */
    private static List<RailPair> take(
            List<OfferedRail> ours, List<OfferedRail> theirs, Function<OfferedRail, Object> key) {
        List<RailPair> pairs = new ArrayList<>();
        for (OfferedRail rail : List.copyOf(ours)) {
            theirs.stream()
                    .filter(other -> key.apply(other).equals(key.apply(rail)))
                    .findFirst()
                    .ifPresent(other -> {
                        pairs.add(new RailPair(rail, other));
                        ours.remove(rail);
                        theirs.remove(other);
                    });
        }
        return pairs;
    }

    /** The first 64 bits of the GID; of an IPv4 address, the first 24 in tier 1 and the first 16 in tier 2. */
    private static String subnet(OfferedRail rail, int tier) {
        String gid = requireNonNullElse(rail.gid(), "");
        Matcher ipv4 = IPV4.matcher(gid);
        if (ipv4.matches()) {
            return ipv4.group(tier);
        }
        long written = Pattern.compile("[^:]+").matcher(gid).results().count();
        String whole = gid.replace("::", ":" + "0:".repeat((int) Math.max(0, IPV6_GROUPS - written)));
        return whole.replaceFirst("^:?((?:[^:]+:){4}).*", "$1");
    }
}
