package dev.belfry.node.ucx;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.Reading;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares what {@code ucx_info -c} printed with each entry of the {@code ucx} map. */
final class KeyReadBack {
    private static final Pattern PRINTED = Pattern.compile("(?m)^(UCX_\\w++)=(.*+)$");

    /** ucx_info may have cut a value that is this long. */
    private static final int CUT_CHARS = 120;

    private final Map<String, String> printed;
    private final KeyTable table;
    private final UcxConfig wanted;

    KeyReadBack(String output, Settings settings, Dialect dialect) {
        printed = PRINTED.matcher(output)
                .results()
                .collect(Collectors.toMap(line -> line.group(1), line -> line.group(2), (first, later) -> first));
        table = dialect.keys();
        wanted = new UcxConfig(dialect, UcxConfig.assignments(settings.ucx(), Assignment.Origin.SETTINGS));
    }

    /** Compares one entry. A name that several keys inherit gets the worst result among the keys that it sets. */
    ReadBack.Reading read(String name, String value) {
        if (Sandbox.OWN.containsKey(name)) {
            return unobserved("Belfry gives ucx_info a value of its own");
        }
        return table.readers(name).stream()
                .map(table::current)
                .filter(key -> printed.containsKey(key.name()))
                .filter(key -> wanted.deciding(key)
                        .filter(line -> line.name().equals(name))
                        .isPresent())
                .map(key -> compare(key, value, requireNonNull(printed.get(key.name()))))
                .min(ReadBack.WORST_FIRST)
                .orElse(unobserved("this UCX prints no key that it decides"));
    }

    private ReadBack.Reading compare(UcxKey key, String value, String shown) {
        String line = key.name() + "=" + Text.printable(shown);
        Reading expected = table.read(key, value);
        boolean cut = shown.length() >= CUT_CHARS;
        if (!key.isPrintedFaithfully()) {
            return unobserved("UCX prints it wrongly");
        } else if (expected.isPrintedAs(shown) || (cut && expected.readAs().startsWith(shown))) {
            return new ReadBack.Reading(ReadBack.Status.CONFIRMED, line);
        }
        return cut || !key.syntax().isKnown()
                ? unobserved("UCX prints " + line + ", which Belfry cannot compare")
                : new ReadBack.Reading(ReadBack.Status.DIFFERS, "UCX would use " + line + ", not " + Text.quote(value));
    }

    private static ReadBack.Reading unobserved(String why) {
        return new ReadBack.Reading(ReadBack.Status.NOT_OBSERVABLE, why);
    }
}
