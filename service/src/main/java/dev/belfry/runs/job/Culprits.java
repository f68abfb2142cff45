package dev.belfry.runs.job;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds which lines stop UCX, by trying it again without some of them. */
final class Culprits {
    private static final int FOUND_MAX = 3;

    private Culprits() {}

    /**
     * Lines that must all be removed before UCX works, up to {@value #FOUND_MAX}. Finding each takes a binary search.
     *
     * @param worksWithout false for no line at all, and true for all the suspects
     */
    static <T> List<T> among(List<T> suspects, Predicate<List<T>> worksWithout) {
        List<T> found = new ArrayList<>();
        int enough = suspects.size();
        do {
            int tooFew = 0;
            while (enough - tooFew > 1) {
                int half = (tooFew + enough) / 2;
                if (worksWithout.test(Stream.concat(suspects.subList(0, half).stream(), found.stream())
                        .toList())) {
                    enough = half;
                } else {
                    tooFew = half;
                }
            }
            found.add(0, suspects.get(--enough));
        } while (enough > 0 && found.size() < FOUND_MAX && !worksWithout.test(found));
        return found;
    }
}
