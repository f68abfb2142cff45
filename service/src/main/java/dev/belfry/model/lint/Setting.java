package dev.belfry.model.lint;

import dev.belfry.model.lint.ShellWords.Token;

/**
 * A name and a value as one shell command has them, before the rest of the script is taken into account.
 *
 * @param maybeOwn whether it may be a variable of the file's own that reaches no job, as a build argument is
 */
record Setting(String name, Token value, int line, Form form, boolean maybeOwn) {
    enum Form {
        /** For all later commands, as by {@code export}. */
        EXPORT,
        /** For this command alone: a prefix, or a launcher's option. */
        COMMAND,
        /** A shell variable, which jobs see only if its name is exported. */
        VARIABLE,
        /** csh's {@code set}, whose variables are apart from the environment. */
        CSH_VARIABLE,
        /** csh's {@code setenv} with an equals sign, which is an error. */
        CSH_EQUALS,
        /** Inside a string or a here-document. */
        NESTED,
        /** With blanks around its equals sign, or with none. */
        SPACED,
        /** A list with a blank between its items and no quotes. Its value is the list as it was meant. */
        SPLIT_LIST
    }
}
