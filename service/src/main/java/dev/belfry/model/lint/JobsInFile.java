package dev.belfry.model.lint;

import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out which of a file's values reach one job together, since a file can describe many jobs: a script's branches
 * and commands, or a manifest's containers. A job gets what the file exports for certain, and one group of neighbouring
 * values, which have only other settings between them.
 */
final class JobsInFile {
    private static final int GROUPS_MAX = 200;

    /** A longer line is taken to hold many jobs, as minified JSON does. */
    private static final int LINE_CHARS_MAX = 2000;

    /** Stands for a value that the job may or may not get. No key takes it, so no rule relies on it or on the default. */
    private static final String UNKNOWN = "$";

    /** A line that ends no command, container or block: it is blank, goes on, or sets one thing. */
    private static final Pattern SETS_ONLY = Pattern.compile("\\h*+(?:|.*\\\\\\h*+|(?:-\\h++)?+(?:"
            + "(?:export\\h|setenv|pushenv|ENV\\h|Environment=|os\\.environ|<env\\h|valueFrom:|\\w++Ref:|\\{\\h*+\"?+name).*+"
            + "|[\"']?+[\\w.-]++[\"']?+(?:\\h*+[=:]\\h*+(?:\"[^\"]*+\"|'[^']*+'|\\S++))?+,?+\\h*+))");

    /** What ends a branch or a command, even on a line that otherwise only sets something. */
    private static final Pattern DIVIDES = Pattern.compile(
            "\\b(?:else|elif|elseif|fi|esac|done|end|endif)\\b|;;|;\\h|\\h[^=;\\h]++;|\\|\\||&&|\\h&\\h|^\\h*+---");

    private JobsInFile() {}

    /** {@code mentions} are in the order of their lines, and {@code code} is the text without its comments. */
    static List<UcxConfig> of(List<Mention> mentions, String code, Dialect dialect) {
        Map<String, Assignment> unknown = new HashMap<>();
        mentions.forEach(each -> unknown.putIfAbsent(each.assignment().name(), asUnknown(each)));
        List<Mention> exports = agreed(mentions).filter(JobsInFile::isCertain).toList();
        List<List<Mention>> groups =
                groups(mentions.stream().filter(each -> !isCertain(each)).toList(), code.split("\n", -1));
        List<UcxConfig> jobs = new ArrayList<>(List.of(job(dialect, unknown, exports.stream())));
        for (List<Mention> group : groups) {
            int end = group.get(group.size() - 1).line();
            jobs.add(job(
                    dialect,
                    unknown,
                    Stream.concat(exports.stream().filter(export -> export.line() <= end), agreed(group))));
        }
        return jobs;
    }

    private static boolean isCertain(Mention mention) {
        return mention.doubt() == null && !mention.partial();
    }

    /** The first mention of each name to which all of {@code mentions} give the same value. */
    private static Stream<Mention> agreed(List<Mention> mentions) {
        return mentions.stream()
                .collect(Collectors.groupingBy(each -> each.assignment().name()))
                .values()
                .stream()
                .filter(named -> named.stream()
                        .allMatch(each -> !each.isLost()
                                && each.doubt() != Doubt.COMPUTED
                                && each.doubt() != Doubt.UNSET
                                && each.assignment()
                                        .value()
                                        .equals(named.get(0).assignment().value())))
                .map(named -> named.get(0));
    }

    private static List<List<Mention>> groups(List<Mention> mentions, String[] lines) {
        List<List<Mention>> groups = new ArrayList<>();
        List<Mention> group = new ArrayList<>();
        int last = 0;
        for (Mention mention : mentions) {
            if (group.isEmpty() || !areNeighbours(last, mention.line(), lines)) {
                if (groups.size() == GROUPS_MAX) {
                    break;
                }
                group = new ArrayList<>();
                groups.add(group);
            }
            group.add(mention);
            last = mention.line();
        }
        return groups;
    }

    private static boolean areNeighbours(int first, int second, String[] lines) {
        return IntStream.rangeClosed(first, Math.min(second, lines.length)).allMatch(number -> {
            String line = lines[number - 1];
            return line.length() <= LINE_CHARS_MAX
                    && !DIVIDES.matcher(line).find()
                    && (number == second || SETS_ONLY.matcher(line).matches());
        });
    }

    private static UcxConfig job(Dialect dialect, Map<String, Assignment> unknown, Stream<Mention> known) {
        Map<String, Assignment> values = new HashMap<>(unknown);
        known.forEach(mention -> values.put(mention.assignment().name(), mention.assignment()));
        return new UcxConfig(dialect, List.copyOf(values.values()));
    }

    private static Assignment asUnknown(Mention mention) {
        Assignment line = mention.assignment();
        return new Assignment(line.name(), UNKNOWN, line.origin(), line.file(), line.line());
    }
}
