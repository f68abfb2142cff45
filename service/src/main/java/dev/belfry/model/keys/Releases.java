package dev.belfry.model.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys of each UCX release, from the table that scripts/ucx-keys records. It is read on first use. */
final class Releases {
    static final int OLDEST = 12;
    static final int NEWEST = 22;

    /**
     * UCX 1.21 is not in the table, since no build of it is available. It is taken to have the keys of both 1.20 and
     * 1.22.
     */
    static final int UNRECORDED = 21;

    private static final List<Row> ROWS = load();

    /** A key as it is in UCX 1.{@code first} to 1.{@code last}. */
    private record Row(int first, int last, UcxKey key) {}

    private Releases() {}

    /** A release outside the table is taken to be like the nearest one in it. */
    static List<UcxKey> keys(int minor) {
        int release = Math.max(OLDEST, Math.min(NEWEST, minor));
        Map<String, UcxKey> keys = new LinkedHashMap<>();
        for (int recorded : release == UNRECORDED ? List.of(release + 1, release - 1) : List.of(release)) {
            ROWS.stream()
                    .filter(row -> row.first() <= recorded && recorded <= row.last())
                    .forEach(row -> keys.putIfAbsent(row.key().name(), row.key()));
        }
        return List.copyOf(keys.values());
    }

    /** The releases that read a name, such as "1.12 to 1.16". */
    static Optional<String> reading(String name) {
        List<Row> rows = ROWS.stream()
                .filter(row ->
                        row.key().name().equals(name) || row.key().inherits().contains(name))
                .toList();
        int first = rows.stream().mapToInt(Row::first).min().orElse(0);
        int last = rows.stream().mapToInt(Row::last).max().orElse(0);
        String end = last == NEWEST ? " and later" : last == first ? "" : " to 1." + last;
        return rows.isEmpty() ? Optional.empty() : Optional.of("1." + first + end);
    }

    private static List<Row> load() {
        try (InputStream in = requireNonNull(Releases.class.getResourceAsStream("ucx-keys.tsv"))) {
            Map<String, Syntax> syntaxes = new HashMap<>();
            List<Row> rows = new ArrayList<>();
            for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
                if (!line.startsWith("#")) {
                    rows.add(row(line.split("\t", -1), syntaxes));
                }
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The columns are named at the top of the table. */
    private static Row row(String[] columns, Map<String, Syntax> syntaxes) {
        List<String> names = new ArrayList<>();
        for (String prefix : columns[2].split(",", -1)) {
            names.add("UCX_" + prefix + columns[3]);
        }
        UcxKey key = new UcxKey(
                names.get(0),
                List.copyOf(names.subList(1, names.size())),
                syntaxes.computeIfAbsent(columns[4], Syntax::noted),
                columns[5].equals("?") ? null : columns[5],
                columns[6].equals("-") ? null : columns[6].replace("!", ""),
                columns[6].endsWith("!"),
                null);
        return new Row(Integer.parseInt(columns[0]), Integer.parseInt(columns[1]), key);
    }
}
