package dev.belfry.shell;

import java.util.List;
import java.util.stream.Stream;

/** One command: it reads its parameters, calls one thing and renders. List it in {@link Commands}. */
abstract class ShellCommand {
    private final String name;
    private final String summary;
    private final List<Param<?>> params;
    private final List<String> examples;

    /**
     * @param name one word, or two such as {@code config set}
     * @param summary one short sentence, with no full stop
     * @param examples lines as they are typed, without the leading {@code belfry}
     */
    ShellCommand(String name, String summary, List<Param<?>> params, String... examples) {
        this.name = name;
        this.summary = summary;
        this.params = List.copyOf(params);
        this.examples = List.of(examples);
    }

    /** Returns the {@link Exit} status. A {@link Failure} or {@link Refusal} that it throws is reported for it. */
    abstract int run(Call call);

    final String name() {
        return name;
    }

    final List<String> words() {
        return List.of(name.split(" "));
    }

    final String summary() {
        return summary;
    }

    /** Its own parameters. */
    final List<Param<?>> params() {
        return params;
    }

    /** Its own options, then those that every command takes. */
    final List<Param<?>> options() {
        return Stream.concat(params.stream().filter(Param::isOption), Stream.of(Param.JSON, Param.HELP))
                .toList();
    }

    final List<Param<?>> positionals() {
        return params.stream().filter(param -> !param.isOption()).toList();
    }

    final List<String> examples() {
        return examples;
    }
}
