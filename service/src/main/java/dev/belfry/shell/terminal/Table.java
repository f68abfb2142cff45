package dev.belfry.shell.terminal;

import dev.belfry.shell.terminal.Style.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aligned columns. With no headings it is a list of names and values. {@link Span#of} formats the cells. */
public final class Table {
    private final List<List<Span>> rows = new ArrayList<>();
    private final Set<Integer> right = new HashSet<>();
    private final boolean headed;

    /** Start a heading with {@code >} to align its column to the right. */
    public Table(String... headings) {
        List<Span> row = new ArrayList<>();
        for (String heading : headings) {
            if (heading.startsWith(">")) {
                right.add(row.size());
            }
            row.add(Style.BOLD.of(heading.substring(heading.startsWith(">") ? 1 : 0)));
        }
        headed = !row.isEmpty();
        if (headed) {
            rows.add(row);
        }
    }

    public Table row(@Nullable Object... cells) {
        rows.add(Stream.of(cells).map(Span::of).toList());
        return this;
    }

    /** The table's lines. A table with headings and no rows has none. */
    public List<String> render(boolean coloured) {
        if (headed && rows.size() == 1) {
            return List.of();
        }
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<Span> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                // The last cell of a short row may spill into the missing columns, so it does not widen its own.
                boolean runsOn = i == row.size() - 1 && row.size() < widths.length;
                widths[i] = Math.max(widths[i], runsOn ? 0 : row.get(i).width());
            }
        }
        return rows.stream().map(row -> render(row, widths, coloured)).toList();
    }

    private String render(List<Span> row, int[] widths, boolean coloured) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < row.size(); i++) {
            String cell = row.get(i).render(coloured);
            String padding = " ".repeat(Math.max(0, widths[i] - row.get(i).width()));
            line.append(right.contains(i) ? padding + cell : cell + padding).append("  ");
        }
        return line.toString().stripTrailing();
    }
}
