package dev.belfry.common.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes many names as one expression that clush and Slurm read, such as {@code node[001-099,120],login}. */
public final class Ranges {
    private static final Pattern NUMBER = Pattern.compile("(?<![0-9])[0-9]{1,18}(?![0-9])");

    /** The text before and after the number in a name, such as {@code node} and {@code -ib} in {@code node17-ib}. */
    private record Frame(String before, String after, boolean numbered) {}

    private record Split(Frame frame, String digits) {}

    private Ranges() {}

    /**
     * Where a name has several numbers, it is folded on the one that groups it with the most other names. In a tie,
     * that is the last number.
     */
    public static String fold(Collection<String> names) {
        List<List<Split>> choices =
                names.stream().distinct().map(Ranges::splits).toList();
        Map<Frame, Integer> shared = new HashMap<>();
        choices.forEach(splits -> splits.forEach(split -> shared.merge(split.frame(), 1, Integer::sum)));

        Map<Frame, List<String>> numbers = new TreeMap<>(
                Comparator.comparing(Frame::before).thenComparing(Frame::after).thenComparing(Frame::numbered));
        for (List<Split> splits : choices) {
            Split best = splits.stream()
                    .max(Comparator.comparing((Split split) -> shared.getOrDefault(split.frame(), 0))
                            .thenComparing(split -> split.frame().before().length()))
                    .orElseThrow();
            numbers.computeIfAbsent(best.frame(), frame -> new ArrayList<>()).add(best.digits());
        }
        return numbers.entrySet().stream()
                .map(each -> each.getKey().before()
                        + bracket(each.getValue())
                        + each.getKey().after())
                .collect(Collectors.joining(","));
    }

    private static List<Split> splits(String name) {
        List<Split> splits = NUMBER.matcher(name)
                .results()
                .map(number -> new Split(
                        new Frame(name.substring(0, number.start()), name.substring(number.end()), true),
                        number.group()))
                .toList();
        return splits.isEmpty() ? List.of(new Split(new Frame(name, "", false), "")) : splits;
    }

    private static String bracket(List<String> numbers) {
        if (numbers.size() == 1) {
            return numbers.get(0);
        }
        numbers.sort(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
        StringJoiner ranges = new StringJoiner(",", "[", "]");
        int first = 0;
        for (int last = 0; last < numbers.size(); last++) {
            if (last + 1 == numbers.size() || !numbers.get(last + 1).equals(next(numbers.get(last)))) {
                ranges.add(first == last ? numbers.get(last) : numbers.get(first) + "-" + numbers.get(last));
                first = last + 1;
            }
        }
        return ranges.toString();
    }

    /** Keeps the leading zeros, so that 009 is followed by 010 and never by 10. */
    private static String next(String digits) {
        String next = Long.toString(Long.parseLong(digits) + 1);
        return "0".repeat(Math.max(0, digits.length() - next.length())) + next;
    }
}
