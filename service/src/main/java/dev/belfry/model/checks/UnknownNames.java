package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Says why a UCX does not read a name: it is another release's, an absent module's, or a mistake. */
public final class UnknownNames {
    private static final int NAME_CHARS_MAX = 80;

    /** A word this long can have two letters wrong and still be recognised. */
    private static final int LONG_WORD = 10;

    private UnknownNames() {}

    static Finding finding(Dialect dialect, Assignment line) {
        KeyTable table = dialect.keys();
        String name = line.name();
        Optional<String> releases = KeyTable.releasesReading(name);
        if (!table.knowsModuleOf(name)) {
            return Finding.info(
                    Code.UNKNOWN_KEY,
                    "%s is for UCX's %s module, whose keys are not known here."
                            .formatted(Text.printable(name), KeyTable.module(name)),
                    "Nothing to do, if ucx_info -c lists it where the jobs run.");
        } else if (releases.isPresent()) {
            return Finding.warning(
                    Code.UNKNOWN_KEY,
                    "UCX %s does not read %s, which belongs to UCX %s."
                            .formatted(dialect.version(), name, releases.get()),
                    "Remove it, unless some jobs use such a UCX.");
        }
        String fix = hint(name, table).orElse("Remove it, or look the name up with belfry keys.");
        return Finding.warning(Code.UNKNOWN_KEY, "UCX never reads " + Text.quote(name) + ", so it does nothing.", fix)
                .as(KeyCheck.strictness(line));
    }

    /** For a name that {@code table} lacks: the releases that have it, or else a name that is near. */
    public static Optional<String> hint(String name, KeyTable table) {
        return KeyTable.releasesReading(name)
                .map(releases -> name + " belongs to UCX " + releases + ".")
                .or(() -> nearName(name, table).map(near -> "Did you mean " + near + "?"));
    }

    /**
     * The finding for a name that ends like a path or a script's own variable, and is a slip for one of UCX's keys, as
     * UCX_IB_NUM_PATH is. A name of one word, such as UCX_MODULE, is too easily near a key by chance.
     */
    public static Optional<Finding> misspelling(String name) {
        if (words(name).size() < 3 || KeyTable.releasesReading(name).isPresent()) {
            return Optional.empty();
        }
        return nearName(name, UcxVersion.NEWEST.keys())
                .map(near -> Finding.error(
                                Code.UNKNOWN_KEY,
                                "UCX never reads " + Text.quote(name) + ", so it does nothing.",
                                "Did you mean " + near + "?")
                        .atKey(name));
    }

    /**
     * The real name that was probably meant, if the typed one lacks IB_ or NET_, has one word too many, or is misspelt.
     */
    private static Optional<String> nearName(String typed, KeyTable table) {
        if (typed.length() > NAME_CHARS_MAX) {
            return Optional.empty();
        }
        String bare = typed.toUpperCase(Locale.ROOT).replaceFirst("^UCX_", "");
        List<String> candidates = new ArrayList<>(List.of(bare, "IB_" + bare, "NET_" + bare));
        near(
                        bare,
                        table.names().stream()
                                .map(name -> name.substring("UCX_".length()))
                                .toList())
                .ifPresent(candidates::add);
        candidates.add(bare.replaceFirst("^(?:UCX|UCP|IB|NET)_", ""));
        candidates.add(bare.replaceFirst("MLX5_", ""));
        return candidates.stream()
                .map(name -> "UCX_" + name)
                .filter(table.names()::contains)
                .findFirst()
                .or(() -> onlyLongerName("UCX_" + bare, table));
    }

    /** The one name that starts with the same word and has all the others. Two words after UCX_ would be too few to tell. */
    private static Optional<String> onlyLongerName(String typed, KeyTable table) {
        List<String> words = words(typed);
        if (words.size() < 4) {
            return Optional.empty();
        }
        String start = "UCX_" + words.get(1) + "_";
        List<String> longer = table.names().stream()
                .filter(name -> name.startsWith(start) && words(name).containsAll(words))
                .toList();
        return longer.size() == 1 ? Optional.of(longer.get(0)) : Optional.empty();
    }

    private static List<String> words(String name) {
        return List.of(name.split("_"));
    }

    /** The word that is one edit away, or two if it is long or they only swap letters. */
    static Optional<String> near(String typed, Collection<String> words) {
        String from = typed.toLowerCase(Locale.ROOT);
        LevenshteinDistance upToTwo = new LevenshteinDistance(2);
        record Near(String word, int edits) {}
        return words.stream()
                .map(word -> new Near(word, upToTwo.apply(from, word.toLowerCase(Locale.ROOT))))
                .filter(each -> each.edits() >= 0)
                .filter(each -> each.edits() < 2 || from.length() >= LONG_WORD || sameLetters(from, each.word()))
                .min(Comparator.comparing(Near::edits))
                .map(Near::word);
    }

    private static boolean sameLetters(String lower, String word) {
        return Arrays.equals(
                lower.chars().sorted().toArray(),
                word.toLowerCase(Locale.ROOT).chars().sorted().toArray());
    }
}
