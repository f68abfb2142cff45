package dev.belfry.shell.parsing;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Text;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.completion.CompletionContext;
import org.springframework.shell.core.command.completion.CompletionProposal;
import org.springframework.shell.core.command.completion.CompletionProvider;
import org.springframework.shell.core.command.completion.FileNameCompletionProvider;

/**
 * Completes values. Spring Shell completes the names of commands and options itself, but its default provider would
 * offer an enum's constants in upper case, and nothing for an argument or a file.
 *
 * @param ofArguments the provider that the command names for its arguments
 */
record ValueCompletion(DeclaredCommand command, CompletionProvider ofArguments, CommandRegistry registry)
        implements CompletionProvider {
    @Override
    public List<CompletionProposal> apply(CompletionContext cursor) {
        String word = requireNonNullElse(cursor.currentWord(), "");
        List<String> before = cursor.getWords().subList(0, cursor.getWordIndex());
        CommandOption option = cursor.getCommandOption();
        List<CompletionProposal> proposals = new ArrayList<>();
        if (option != null && option.type() != boolean.class) {
            String prefix = word.startsWith("--") ? word.substring(0, word.indexOf('=') + 1) : "";
            command.options().stream()
                    .filter(input -> option.isOptionEqual(input.name()))
                    .forEach(input -> proposals.addAll(values(input, prefix, cursor)));
        } else if (!word.startsWith("-")) {
            List<String> name = before.subList(command.getName().equals("help") ? 1 : 0, before.size());
            CommandNames.nextWords(registry, name.isEmpty() ? "" : String.join(" ", name) + " ")
                    .forEach(next -> proposals.add(new CompletionProposal(next)));
            command.arguments().forEach(input -> proposals.addAll(values(input, "", cursor)));
            proposals.addAll(ofArguments.apply(cursor));
        } else if (option != null) {
            // After a flag, Spring Shell's completer expects a value and offers no option.
            command.options().stream()
                    .filter(input -> !before.contains(input.name()))
                    .forEach(input -> proposals.add(new CompletionProposal(input.name())));
        }
        // A control character in a file's name would drive the terminal.
        proposals.removeIf(proposal -> !Text.printable(proposal.value()).equals(proposal.value()));
        return proposals;
    }

    private static List<CompletionProposal> values(Input input, String prefix, CompletionContext cursor) {
        if (input.type() != Path.class) {
            return input.choices().stream()
                    .map(choice -> new CompletionProposal(prefix + choice))
                    .toList();
        }
        try {
            // Spring Shell's line parser inserts a proposal as it is, so a space or a quote needs its backslash.
            return new FileNameCompletionProvider()
                    .apply(cursor).stream()
                            .map(file -> file.value(file.value().replaceAll("[ '\"\\\\]", "\\\\$0")))
                            .toList();
        } catch (UncheckedIOException noSuchDirectory) {
            return List.of();
        }
    }
}
