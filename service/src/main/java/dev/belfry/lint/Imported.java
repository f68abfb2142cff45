package dev.belfry.lint;

import static java.util.Objects.requireNonNull;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import dev.belfry.findings.Severity;
import dev.belfry.findings.Where;
import dev.belfry.input.TypedText;
import dev.belfry.settings.Settings;
import dev.belfry.settings.Slot;
import dev.belfry.settings.Transport;
import dev.belfry.text.Text;
import dev.belfry.ucxconf.Assignment;
import dev.belfry.ucxconf.ConfFile;
import dev.belfry.ucxconf.Dialect;
import dev.belfry.ucxconf.Host;
import dev.belfry.ucxconf.UcxConfig;
import dev.belfry.ucxconf.UcxVersion;
import dev.belfry.ucxconf.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A site's file as Belfry's settings.
 *
 * @param leftOut the UCX variables that the settings do not carry
 */
public record Imported(Settings settings, List<LeftOut> leftOut, List<Finding> findings) {
    public record LeftOut(String name, int line, String reason) {}

    /** Refuses a file in which a mode cannot be understood, or which sets none. */
    public static Imported from(String name, byte[] bytes, FileKind kind, Host host) {
        String text = tidy(TypedText.decode(bytes));
        List<Mention> mentions =
                kind == FileKind.CONF ? LooseConf.find(name, text, host) : ShellVariables.find(name, text, kind);
        Notes notes = new Notes();
        List<LeftOut> leftOut = new ArrayList<>();
        Map<String, Assignment> taken = new HashMap<>();
        for (Mention mention : mentions) {
            Assignment line = mention.assignment();
            Variable variable =
                    Variable.named(line.name().toUpperCase(Locale.ROOT)).orElse(null);
            String reason = whyNot(mention, variable, notes);
            if (reason != null) {
                leftOut.add(new LeftOut(Text.printable(line.name()), requireNonNull(line.line()), reason));
            } else if (variable != null) {
                take(mention, variable, taken, notes);
            }
        }
        Settings settings = translate(taken.values());
        if (settings.equals(Settings.NONE) && !Finding.anyError(notes.list())) {
            Finding nothing = Finding.error(
                    "left_out",
                    "It sets no MMIO_MODE or BF_COPY_MODE that UCX would use here, so there is nothing to import.",
                    "Check that it is the right file. For settings in YAML or JSON, use belfry config plan.");
            notes.add(nothing, Where.NODE.inFile(name));
        }
        if (kind == FileKind.CONF && !Finding.anyError(notes.list())) {
            misread(new ConfFile(name, bytes), taken.values(), host).forEach(notes::add);
        }
        Refusal.onError(notes.list());
        return new Imported(settings, leftOut, notes.list());
    }

    /** Undoes what word processors and web pages do to pasted text. */
    private static String tidy(String text) {
        return text.replaceAll("[\\u2018\\u2019]", "'")
                .replaceAll("[\\u201c\\u201d]", "\"")
                .replaceAll("\\p{Zs}", " ")
                .replaceAll("[\\p{Cf}\\x00\\x1a]", "")
                .replaceAll("(?m)^```\\w*+$", "");
    }

    private static @Nullable String whyNot(Mention mention, @Nullable Variable variable, Notes notes) {
        Assignment line = mention.assignment();
        if (variable == null && !Names.aboutModes(line.name())) {
            return "Belfry does not manage it";
        } else if (variable == null) {
            Names.check(line.name()).ifPresent(finding -> notes.add(finding, line.where()));
            return "UCX never reads it";
        } else if (mention.doubt() == Mention.Doubt.FILTERED) {
            mention.finding().ifPresent(notes::add);
            return "it is for other hosts";
        }
        return mention.doubt() == Mention.Doubt.UNSET ? "it is unset further down" : null;
    }

    private static void take(Mention mention, Variable variable, Map<String, Assignment> taken, Notes notes) {
        Assignment typed = mention.assignment();
        Assignment line =
                new Assignment(variable.name(), typed.value().strip(), typed.origin(), typed.file(), typed.line());
        if (mention.doubt() == Mention.Doubt.COMPUTED) {
            String message = line.name() + " is " + Text.quote(line.value()) + ", which only the shell can work out.";
            notes.add(
                    Finding.error("bad_value", message, "Write the mode itself, or import the output of env."),
                    line.where());
            return;
        } else if (line.mode(variable.key()).isEmpty()) {
            notes.add(Finding.badValue(line.name(), line.value(), variable.key().accepted()), line.where());
            return;
        }
        mention.finding().ifPresent(finding -> notes.add(finding.as(Severity.WARNING)));
        Names.check(typed.name())
                .ifPresent(finding -> notes.add(
                        Finding.warning(finding.code(), finding.message(), "It is imported as " + line.name() + "."),
                        typed.where()));
        Assignment earlier = taken.put(line.name(), line);
        if (earlier != null && !earlier.value().equalsIgnoreCase(line.value())) {
            notes.add(Lint.replaces(line, earlier));
        }
    }

    /** Settings have no name for UCX_RC_*, which dc_mlx5 reads too, so each transport gets the value that it would pick. */
    private static Settings translate(Collection<Assignment> taken) {
        UcxConfig config = new UcxConfig(Dialect.of(UcxVersion.NEWEST), List.copyOf(taken));
        Settings settings = Settings.NONE;
        for (Slot slot : Slot.ALL) {
            String nodeWide = new Slot(null, slot.key()).variable();
            Transport transport = slot.transport();
            Optional<Assignment> source = transport == null
                    ? config.get(nodeWide)
                    : config.deciding(transport, slot.key())
                            .filter(line -> !line.name().equals(nodeWide));
            settings = settings.with(
                    slot, source.flatMap(line -> line.mode(slot.key())).orElse(null));
        }
        return settings;
    }

    /** Applying these would change what jobs do, although the file seems to say the same. */
    private static Stream<Finding> misread(ConfFile file, Collection<Assignment> taken, Host host) {
        UcxConfig today = UcxConfig.of(Dialect.of(UcxVersion.NEWEST), host, List.of(file), Map.of());
        return taken.stream()
                .filter(meant -> today.get(meant.name())
                        .filter(read -> read.value().equalsIgnoreCase(meant.value()))
                        .isEmpty())
                .map(meant -> Finding.warning(
                                "malformed_line",
                                meant.name() + " is imported as " + meant.value()
                                        + ", which is not how UCX reads this file today.",
                                "belfry lint shows why.")
                        .at(meant.where()));
    }
}
