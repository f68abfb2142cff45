package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Refusal;
import dev.belfry.explain.keys.KeyEntry;
import dev.belfry.explain.keys.KeyLookup;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Failure;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.shell.core.command.completion.CompletionProposal;
import org.springframework.shell.core.command.completion.CompletionProvider;

/** What Tab offers for UCX's names and values, which is what {@code belfry keys} would list. */
@Configuration(proxyBeanMethods = false)
public class KeyCompletion {
    @Bean
    CompletionProvider keyNames(Session session) {
        return offering(word -> names(word, session.env()));
    }

    @Bean
    CompletionProvider keysInSettings(Session session) {
        return offering(word -> namesSet(word, session.env()));
    }

    @Bean
    CompletionProvider keyAssignments(Session session) {
        return offering(word -> assignments(word, session.env()));
    }

    /** Makes a provider that offers {@code words}. It adds no space after NAME=, since the value follows directly. */
    private static CompletionProvider offering(Function<String, List<String>> words) {
        return cursor -> words.apply(requireNonNullElse(cursor.currentWord(), "")).stream()
                .map(word -> new CompletionProposal(word).complete(!word.endsWith("=")))
                .toList();
    }

    private static List<String> names(String word, Map<String, String> env) {
        return startingWith(word, env).map(key -> asTyped(key, word)).toList();
    }

    /** Offers the names of the keys that the current settings hold. */
    private static List<String> namesSet(String word, Map<String, String> env) {
        return startingWith(word, env)
                .filter(key -> key.source().kind() == Effective.Source.Kind.NODE
                        && key.name().equals(key.source().variable())
                        && UcxEntries.check(key.name()).isEmpty())
                .map(key -> asTyped(key, word))
                .toList();
    }

    /** Offers NAME= until the equals sign has been typed, and then the key's named values. */
    private static List<String> assignments(String word, Map<String, String> env) {
        int equals = word.indexOf('=');
        if (equals < 0) {
            return startingWith(word, env)
                    .filter(key -> UcxEntries.check(key.name()).isEmpty())
                    .map(key -> asTyped(key, word) + "=")
                    .toList();
        }
        String name = UcxEntries.name(word.substring(0, equals));
        return startingWith(name, env)
                .filter(key -> key.name().equals(name))
                .flatMap(key -> {
                    int end =
                            key.list() ? Math.max(equals, Math.max(word.lastIndexOf(','), word.indexOf('^'))) : equals;
                    return key.values().stream().map(value -> word.substring(0, end + 1) + value);
                })
                .toList();
    }

    /**
     * Finds the keys that start with {@code word}. If the lookup fails there are none, since completion cannot show an
     * error.
     */
    private static Stream<KeyEntry> startingWith(String word, Map<String, String> env) {
        String glob = (isPrefixed(word) && word.length() < "UCX_".length() ? "" : word) + "*";
        try {
            return KeysCommand.fromService(glob, env).orElseGet(() -> KeyLookup.here(glob, env)).keys().stream();
        } catch (Failure | Refusal unanswered) {
            return Stream.empty();
        }
    }

    /** Spells a key's name as the user has begun to: with or without UCX_, and in the same letter case. */
    private static String asTyped(KeyEntry key, String word) {
        String name = key.name().substring(isPrefixed(word) ? 0 : "UCX_".length());
        return word.equals(word.toUpperCase(Locale.ROOT)) ? name : name.toLowerCase(Locale.ROOT);
    }

    private static boolean isPrefixed(String word) {
        return "UCX_".regionMatches(true, 0, word, 0, Math.min(word.length(), "UCX_".length()));
    }
}
