package dev.belfry.model.lint;

import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.lint.Mention.Owner;
import dev.belfry.model.lint.ShellWords.Token;
import dev.belfry.model.ucxconf.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects what a reader finds in one text, and keeps what concerns UCX. */
final class Mentions {
    /** A comment in most formats: from # or // to the end of the line, but for a scheduler's directive; or XML's. */
    static final Pattern COMMENT =
            Pattern.compile("(?m)(?:^|\\h)(?:#(?!SBATCH|PBS|BSUB)|//).*+|<!--(?s:.*?)(?:-->|\\z)");

    /** What Helm, Jinja, Spack, ERB, autoconf and the like fill in later. */
    private static final Pattern TEMPLATE = Pattern.compile("\\{(?:[{%]|[\\w.]*+})|<%|%\\(|@\\w++@");

    private final String file;
    private final boolean partial;
    private final Lines lines;
    private final List<Mention> found = new ArrayList<>();

    /** {@code partial} is for a format in which one file can describe several jobs. */
    Mentions(String file, String text, boolean partial) {
        this.file = file;
        this.partial = partial;
        this.lines = new Lines(text);
    }

    static boolean isTemplate(String value) {
        return TEMPLATE.matcher(value).find();
    }

    /** Takes the comments out, and keeps every line's number. */
    static String without(Pattern comment, String text) {
        return comment.matcher(text).replaceAll(match -> match.group().replaceAll("[^\\n]++", ""));
    }

    /** The line of an offset in the text. */
    int lineAt(int offset) {
        return lines.at(offset);
    }

    void add(String name, String value, int line, @Nullable Doubt doubt) {
        add(name, value, line, doubt, Owner.JOB);
    }

    /** If the name is another program's, such as OMPI_MCA_mca_base_env_list, its value is searched for UCX's variables. */
    void add(String name, String value, int line, @Nullable Doubt doubt, Owner owner) {
        if (!Names.isVariable(name)) {
            addCommand(value.replace('\n', ';'), line);
        } else {
            Assignment assignment = Assignment.inFile(Names.asJobSees(name), value, file, line);
            found.add(new Mention(
                    assignment,
                    isTemplate(value) ? Doubt.COMPUTED : doubt,
                    partial || doubt == Doubt.NESTED || !assignment.name().equals(name),
                    owner,
                    assignment.name()));
        }
    }

    /** Adds a value from a format that expands $NAME, so that a value with a $ is a computed one. */
    void addExpanding(String name, String value, int line) {
        add(name, value, line, value.contains("$") ? Doubt.COMPUTED : null);
    }

    /** Adds the assignments in a command that is embedded in the file, and that starts on {@code line}. */
    void addCommand(String command, int line) {
        addCommand(command, line, Owner.JOB);
    }

    void addCommand(String command, int line, Owner owner) {
        addNested(NestedText.find(new Token(command, line, false)), owner);
    }

    void addNested(List<Setting> settings, Owner owner) {
        for (Setting setting : settings) {
            Token value = setting.value();
            add(
                    setting.name(),
                    value.text(),
                    setting.line(),
                    value.computed()
                            ? Doubt.COMPUTED
                            : setting.form() == Setting.Form.SPLIT_LIST ? Doubt.SPLIT_LIST : Doubt.NESTED,
                    setting.maybeOwn() ? Owner.EITHER : owner);
        }
    }

    List<Mention> list() {
        return found;
    }
}
