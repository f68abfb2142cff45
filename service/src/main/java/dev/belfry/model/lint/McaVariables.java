package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.model.lint.Mention.Doubt;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Open MPI's parameter files, in which mca_base_env_list and a tune file's -x set a job's variables. */
final class McaVariables {
    static final String LIST = "mca_base_env_list";

    private static final Pattern PARAMETER = Pattern.compile("(?m)^\\h*+(\\w++)\\h*+=(.*+)");
    private static final Pattern OPTIONS = Pattern.compile("(?m)^\\h*+-.*+");

    private static final Pattern BLOCK_COMMENT = Pattern.compile("(?m)^\\h*+/\\*(?s:.*?)(?:\\*/|\\z)");

    private McaVariables() {}

    static List<Mention> find(String file, String source, Notes notes) {
        String text = Mentions.without(BLOCK_COMMENT, source);
        Mentions mentions = new Mentions(file, text, false);
        List<MatchResult> parameters = PARAMETER.matcher(text).results().toList();
        MatchResult chosen = last(parameters, LIST + "_delimiter");
        String delimiter = chosen == null || chosen.group(2).isBlank()
                ? ";"
                : chosen.group(2).strip().substring(0, 1);
        MatchResult counts = last(parameters, LIST);
        for (MatchResult parameter : parameters) {
            int line = mentions.lineAt(parameter.start());
            String value = parameter.group(2).strip();
            if (parameter.group(1).startsWith("UCX_") || Names.isForLibmlx5(parameter.group(1))) {
                mentions.add(parameter.group(1), value, line, Doubt.MCA_PARAMETER);
            } else if (parameter.group(1).equals(LIST)) {
                if (value.startsWith("\"") && value.contains("UCX_")) {
                    String message = "Open MPI keeps the quotes, which spoil the first name and the last value.";
                    notes.add(
                            Finding.warning(Code.MALFORMED_LINE, message, "Remove them."),
                            Where.NODE.inFile(file).atLine(line));
                }
                for (String item : value.replace("\"", "").split(Pattern.quote(delimiter))) {
                    String[] pair = item.split("=", 2);
                    if (pair.length == 2) {
                        mentions.add(pair[0], pair[1], line, parameter.equals(counts) ? null : Doubt.MCA_REPLACED);
                    }
                }
            }
        }
        OPTIONS.matcher(text)
                .results()
                .forEach(options -> mentions.addCommand(options.group(), mentions.lineAt(options.start())));
        return mentions.list().stream().sorted(Mention.BY_LINE).toList();
    }

    private static @Nullable MatchResult last(List<MatchResult> parameters, String name) {
        return parameters.stream()
                .filter(parameter -> parameter.group(1).equals(name))
                .reduce((earlier, later) -> later)
                .orElse(null);
    }
}
