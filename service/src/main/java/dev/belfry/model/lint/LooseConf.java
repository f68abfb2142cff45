package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a ucx.conf as its author meant it, forgiving the quotes, comments and indentation that UCX does not. */
final class LooseConf {
    private static final Pattern PAIR = Pattern.compile("(?is)(?:export\\s++)?([^=:]*+)[=:](.*)");
    private static final Pattern COMMENT = Pattern.compile("\\s(?:[#;]|//)");

    private LooseConf() {}

    /** Refuses a line that speaks of a UCX name and cannot be understood. */
    static List<Mention> find(String file, String text, Host host) {
        List<Mention> mentions = new ArrayList<>();
        boolean filtered = false;
        boolean afterUcxName = false;
        int number = 0;
        for (String raw : text.split("\n")) {
            number++;
            String line = raw.strip();
            Matcher pair = PAIR.matcher(line);
            if (line.isEmpty() || line.startsWith("#") || line.startsWith(";") || line.startsWith("//")) {
                continue;
            }
            if (line.startsWith("[") && !line.contains("=")) {
                filtered = false;
                afterUcxName = false;
            } else if (pair.matches()) {
                String name = value(pair.group(1));
                String value = value(pair.group(2));
                Optional<String> filter =
                        Host.FILTERS.stream().filter(name::equalsIgnoreCase).findFirst();
                filtered |= filter.filter(key -> host.cannotJudge(key) || host.fails(key, value))
                        .isPresent();
                afterUcxName = Names.aboutUcx(name);
                if (afterUcxName) {
                    mentions.add(new Mention(
                            Assignment.inFile(name, value, file, number),
                            filtered ? Mention.Doubt.FILTERED : null,
                            false));
                }
            } else if (afterUcxName && !raw.startsWith(line)) {
                // As in UCX, an indented line is the value of the name before it.
                Mention last = mentions.remove(mentions.size() - 1);
                mentions.add(new Mention(
                        Assignment.inFile(last.assignment().name(), value(line), file, number), last.doubt(), false));
            } else if (Names.aboutUcx(line) && line.contains("_")) {
                throw Refusal.of(
                        Finding.error(Code.MALFORMED_LINE, "Cannot read " + Text.quote(line) + ".", "Write NAME=value.")
                                .at(Where.NODE.inFile(file).atLine(number)));
            }
        }
        return mentions;
    }

    private static String value(String typed) {
        Matcher comment = COMMENT.matcher(typed);
        String value = (comment.find() ? typed.substring(0, comment.start()) : typed).strip();
        value = value.endsWith("\\") || value.endsWith(";")
                ? value.substring(0, value.length() - 1).strip()
                : value;
        return value.matches("(?s)\".*\"|'.*'")
                ? value.substring(1, value.length() - 1).strip()
                : value;
    }
}
