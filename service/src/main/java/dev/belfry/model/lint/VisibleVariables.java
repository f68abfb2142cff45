package dev.belfry.model.lint;

import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.lint.Mention.Owner;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Searches text of any format for a UCX name with a value beside it. A name alone, or one in a comment, is passed over. */
final class VisibleVariables {
    private static final String NAME = "(?<name>(?:" + Names.PASSED_ON + ")?(?:UCX|MLX5)_[A-Z0-9_]{1,80}+)";
    private static final String QUOTED = "(?<quote>[\"'])(?<value>[^\"'\\n]*+)\\k<quote>(?<more>\\h*+[+%.])?+";
    private static final String TO_LINE_END = "(?<value>[^\\s\"']++)(?<more>\\h++\\S)?+";

    /** Each has a name and a value, and matches {@code more} where the value is only the start of an expression. */
    private static final List<Pattern> FORMS = List.of(
            // 'NAME': 'value', env["NAME"] = "value" and NAME = "value"
            Pattern.compile("(?:[\"']|(?<![\\w$.{-])(?=\\w{1,90}+[\\h:]))" + NAME
                    + "[\"']?+]?+\\h*+(?:=>|[:?]?=|:)\\h*+" + QUOTED),
            // env.set("NAME", "value")
            Pattern.compile("(?i:set|put|push|config)\\w{0,20}+\\(\\s*+[\"']" + NAME + "[\"']\\s*+,\\s*+" + QUOTED),
            // name="NAME" value="value", and the same in JSON and YAML
            Pattern.compile("\\b" + NAME + "[\"']?+,?+\\s++\"?+value\"?+\\h*+[:=]\\h*+" + QUOTED),
            Pattern.compile("\\b" + NAME + "\",\"value\":" + QUOTED),
            Pattern.compile("\\b" + NAME + "[\"']?+\\s++value:\\h++" + TO_LINE_END),
            // <env name="NAME">value</env>
            Pattern.compile("[\"'<]" + NAME + "[\"']?+>\\s*+(?<value>[^<>\\s]++)\\s*+(?:</|(?<more>\\S))"),
            // spark.executorEnv.NAME value
            Pattern.compile("(?m)^\\h*+(?=spark\\.)" + NAME + "\\h++(?![=:])" + TO_LINE_END),
            // NAME: value
            Pattern.compile("(?m)^\\h*+(?:export\\h++)?+" + NAME + "(?::|\\h++[:?]?=)\\h++" + TO_LINE_END));

    private static final Pattern CONSTANT = Pattern.compile("\\h*+UCX_\\w++\\h*+[:?]?=");

    private VisibleVariables() {}

    static List<Mention> find(String file, String source) {
        String text = Mentions.without(Mentions.COMMENT, source);
        Mentions mentions = new Mentions(file, text, true);
        mentions.addCommand(text, 1);
        for (Pattern form : FORMS) {
            for (Matcher pair = form.matcher(text); pair.find(); ) {
                String value = pair.group("value");
                boolean computed = pair.group("more") != null || NestedText.isPlaceholder(value);
                // A name with no quotes before an equals sign is as likely to be a constant of the file's own.
                boolean constant = CONSTANT.matcher(pair.group()).lookingAt();
                mentions.add(
                        pair.group("name"),
                        value,
                        mentions.lineAt(pair.start("value")),
                        computed ? Doubt.COMPUTED : Doubt.SEEN,
                        constant ? Owner.EITHER : Owner.JOB);
            }
        }
        return mentions.list().stream().sorted(Mention.BY_LINE).toList();
    }
}
