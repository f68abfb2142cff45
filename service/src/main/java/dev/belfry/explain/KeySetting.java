package dev.belfry.explain;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A name, other than a mode's, whose value UCX takes for at least one key; or one of libmlx5's own variables.
 *
 * @param shadows the values that lose to this one, under its own name or a broader one, strongest first
 * @param byDefault null where the keys that it sets have different defaults
 */
public record KeySetting(
        String name,
        String value,
        Effective.Source source,
        List<Effective.Shadowed> shadows,
        @Nullable String byDefault) {
    private static final int SHADOWS_MAX = 20;
    private static final int KEYS_MAX = 2000;
    private static final int NAME_CHARS_MAX = 80;
    private static final int VALUE_CHARS_MAX = 1000;

    /** In the order of their names. */
    static List<KeySetting> of(UcxConfig config) {
        return winners(config)
                .limit(KEYS_MAX)
                .map(winner -> new KeySetting(
                        winner.name(),
                        shown(winner),
                        Effective.Source.of(winner),
                        losers(winner, config)
                                .map(loser -> new Effective.Shadowed(shown(loser), Effective.Source.of(loser)))
                                .toList(),
                        config.dialect().keys().byDefault(winner.name()).orElse(null)))
                .toList();
    }

    /** A warning for each variable of the job's own that loses to a more specific name in a file. */
    static Stream<Finding> outranked(UcxConfig config) {
        return winners(config)
                .filter(winner -> winner.origin() == Assignment.Origin.FILE)
                .flatMap(winner -> losers(winner, config)
                        .filter(loser -> loser.origin() == Assignment.Origin.ENVIRONMENT)
                        .limit(1)
                        .filter(loser -> !loser.value().equals(winner.value()))
                        .map(loser -> Finding.warning(
                                        Code.SHADOWED,
                                        loser.label() + " loses to the more specific " + winner.label() + ".",
                                        "Set " + winner.name() + " in the environment, as belfry exec does.")
                                .at(winner.where())));
    }

    private static Stream<Assignment> winners(UcxConfig config) {
        return config.assignments().stream()
                .filter(line -> Variable.named(line.name()).isEmpty())
                .filter(line -> (line.name().startsWith("MLX5_") && line.name().length() <= NAME_CHARS_MAX)
                        || isOfAbsentModule(line.name(), config)
                        || decidedBy(line, config).findAny().isPresent());
    }

    /** The job's own UCX may have a module, such as ROCm's, that the table lacks. */
    private static boolean isOfAbsentModule(String name, UcxConfig config) {
        return name.length() <= NAME_CHARS_MAX && !config.dialect().keys().knowsModuleOf(name);
    }

    private static Stream<UcxKey> decidedBy(Assignment line, UcxConfig config) {
        return config.dialect().keys().readers(line.name()).stream()
                .filter(key -> config.deciding(key).filter(line::equals).isPresent());
    }

    private static Stream<Assignment> losers(Assignment winner, UcxConfig config) {
        return decidedBy(winner, config)
                .flatMap(key -> config.candidates(key).skip(1).limit(SHADOWS_MAX))
                .distinct()
                .limit(SHADOWS_MAX);
    }

    private static String shown(Assignment line) {
        return line.value().length() > VALUE_CHARS_MAX ? Text.quote(line.value()) : line.value();
    }
}
