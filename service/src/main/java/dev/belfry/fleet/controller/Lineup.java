package dev.belfry.fleet.controller;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Nodes in order of rank, then of rack or zone, then of name. No operation scans all the nodes. */
final class Lineup {
    private record Place(int rank, String domain, String name) {}

    private final NavigableMap<Place, Member> members = new TreeMap<>(
            Comparator.comparingInt(Place::rank).thenComparing(Place::domain).thenComparing(Place::name));
    private final Map<String, Place> places = new HashMap<>();

    void add(Member member, int rank, String domain) {
        Place place = new Place(rank, domain, member.name());
        places.put(member.name(), place);
        members.put(place, member);
    }

    void remove(String name) {
        Place place = places.remove(name);
        if (place != null) {
            members.remove(place);
        }
    }

    int size() {
        return members.size();
    }

    /**
     * Up to {@code count} nodes that pass the filter, all from one rack or zone.
     *
     * @param domain null for that of the first such node
     */
    List<Member> take(@Nullable String domain, Predicate<Member> filter, long count) {
        String chosen = domain != null
                ? domain
                : members.entrySet().stream()
                        .filter(entry -> filter.test(entry.getValue()))
                        .map(entry -> entry.getKey().domain())
                        .findFirst()
                        .orElse(null);
        List<Member> taken = new ArrayList<>();
        int lastRank =
                chosen == null || members.isEmpty() ? -1 : members.lastKey().rank();
        for (int rank = 0; chosen != null && rank <= lastRank; rank++) {
            Iterator<Member> candidates = within(rank, chosen).values().iterator();
            while (taken.size() < count && candidates.hasNext()) {
                Member candidate = candidates.next();
                if (filter.test(candidate)) {
                    taken.add(candidate);
                }
            }
        }
        return taken;
    }

    /**
     * The node next to {@code name} in order, among those of rank 0 that pass the filter. One in the same rack or zone
     * is preferred, and then the one whose name shares the longer prefix.
     */
    Optional<Member> nearest(String domain, String name, Predicate<Member> filter) {
        Place from = new Place(0, domain, name);
        return Stream.of(
                        members.tailMap(from, true),
                        members.headMap(from, false).descendingMap())
                .flatMap(side -> first(side, filter).stream())
                .max(Comparator.comparing((Map.Entry<Place, Member> entry) ->
                                entry.getKey().domain().equals(domain))
                        .thenComparing(
                                entry -> Arrays.mismatch(entry.getKey().name().toCharArray(), name.toCharArray())))
                .map(Map.Entry::getValue);
    }

    /** Uses a loop, because a stream over part of a TreeMap begins by counting that part. */
    private static Optional<Map.Entry<Place, Member>> first(Map<Place, Member> side, Predicate<Member> filter) {
        for (Map.Entry<Place, Member> entry : side.entrySet()) {
            if (filter.test(entry.getValue())) {
                return Optional.of(entry);
            }
        }
        return Optional.empty();
    }

    private Map<Place, Member> within(int rank, String domain) {
        return members.subMap(new Place(rank, domain, ""), new Place(rank, domain + '\0', ""));
    }
}
