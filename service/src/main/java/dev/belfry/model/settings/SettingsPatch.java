package dev.belfry.model.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.Document;
import dev.belfry.common.input.Documents;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settings or a merge patch (RFC 7396) as a user wrote them, in YAML or JSON. Null unsets. */
public final class SettingsPatch {
    private static final String USE_IMPORT = "For a ucx.conf or UCX variables, use belfry config import.";
    private static final String TRANSPORTS = "transports";
    private static final String UCX = "ucx";
    private static final int FINDINGS_MAX = 20;

    private final Map<Slot, Optional<LowerCaseEnum>> edits = new LinkedHashMap<>();
    private final Map<String, Optional<String>> ucxEdits = new LinkedHashMap<>();
    private final List<Where> unsetAt = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private boolean clearsUcx;

    private SettingsPatch() {}

    /** Whole settings. Refuses with every mistake in them. */
    public static Settings readSettings(byte[] text) {
        return read(text).whole();
    }

    public static SettingsPatch read(byte[] text) {
        Document document = parse(text);
        // An empty file is far more often a failed copy than a wish to unset everything.
        if (document instanceof Document.Nothing) {
            throw Refusal.Kind.UNREADABLE.refusal(
                    Code.MALFORMED_LINE, "The settings are empty.", "To set nothing at all, write {}.");
        }
        SettingsPatch patch = new SettingsPatch();
        patch.readModes(document, null);
        Refusal.onError(patch.findings.stream().limit(FINDINGS_MAX).toList());
        return patch;
    }

    /** Points to the import command when the text is a ucx.conf, whose section headers do not parse as YAML. */
    private static Document parse(byte[] text) {
        try {
            return Documents.read(text);
        } catch (Refusal refusal) {
            Finding first = refusal.findings().get(0);
            if (!first.is(Code.MALFORMED_LINE) || !new String(text, ISO_8859_1).contains("\nUCX_")) {
                throw refusal;
            }
            throw new Refusal(
                    Refusal.Kind.UNREADABLE,
                    Finding.error(Code.MALFORMED_LINE, first.message(), USE_IMPORT)
                            .at(first.where()));
        }
    }

    /**
     * Reads the patch as whole settings. A key with nothing after it is reported and not dropped, since some UCX keys
     * do take an empty value.
     */
    public Settings whole() {
        Refusal.onError(unsetAt.stream()
                .limit(FINDINGS_MAX)
                .map(where -> Finding.error(
                                Code.BAD_VALUE,
                                where.key() + " has no value.",
                                "Write '' for an empty one, or remove the line.")
                        .at(where))
                .toList());
        return applyTo(Settings.NONE);
    }

    public Settings applyTo(Settings base) {
        Map<String, String> ucx = new HashMap<>(clearsUcx ? Map.of() : base.ucx());
        ucxEdits.forEach((name, value) -> ucx.compute(name, (same, old) -> value.orElse(null)));
        Settings result = base.withUcx(ucx);
        for (Map.Entry<Slot, Optional<LowerCaseEnum>> edit : edits.entrySet()) {
            result = result.with(edit.getKey(), edit.getValue().orElse(null));
        }
        return result;
    }

    private void readModes(Document document, @Nullable Transport transport) {
        List<String> keys =
                new ArrayList<>(Stream.of(Key.values()).map(Key::field).toList());
        if (transport == null) {
            keys.addAll(List.of(TRANSPORTS, UCX));
        }
        String name = transport == null ? "The settings" : transport.word();
        for (Document.Entry entry : entries(document, name, "mmioMode: db")) {
            Optional<Key> key = Stream.of(Key.values())
                    .filter(candidate -> candidate.field().equals(entry.key()))
                    .findFirst();
            if (key.isPresent()) {
                readValue(entry.value(), new Slot(transport, key.get()));
            } else if (transport == null && entry.key().equals(UCX)) {
                readUcx(entry.value());
            } else if (keys.contains(entry.key())) {
                readTransports(entry.value());
            } else {
                Finding unknown = unknownKey(entry.key(), keys);
                findings.add(unknown.at(
                        unknown.where().atLine(entry.line()).onTransport(transport == null ? null : transport.word())));
            }
        }
    }

    private static Finding unknownKey(String typed, List<String> keys) {
        Finding unknown = Finding.unknownKey(typed, keys);
        if (typed.matches("UCX_\\w{1,76}")) {
            return unknown.withFix(UcxEntries.check(typed)
                    .map(Finding::fix)
                    .orElse("Indent it one level under ucx, at the top of the settings."));
        }
        return LowerCaseEnum.find(Transport.class, typed).isEmpty()
                ? unknown
                : unknown.withFix("Indent it one level under transports.");
    }

    private void readTransports(Document document) {
        if (document instanceof Document.Nothing) {
            Stream.of(Transport.values()).forEach(this::unset);
            return;
        }
        for (Document.Entry entry : entries(document, TRANSPORTS, "rc_mlx5: {mmioMode: db}")) {
            Transport transport =
                    LowerCaseEnum.find(Transport.class, entry.key()).orElse(null);
            if (transport == null) {
                findings.add(Finding.error(
                                Code.UNKNOWN_KEY,
                                "There is no transport " + Text.quote(entry.key()) + ".",
                                Text.suggest(entry.key(), LowerCaseEnum.all(Transport.class)))
                        .at(Where.NODE.atKey(entry.key()).atLine(entry.line())));
            } else if (entry.value() instanceof Document.Nothing) {
                unset(transport);
            } else {
                readModes(entry.value(), transport);
            }
        }
    }

    private void readUcx(Document document) {
        clearsUcx = document instanceof Document.Nothing;
        for (Document.Entry entry :
                clearsUcx ? List.<Document.Entry>of() : entries(document, UCX, "UCX_TLS: rc,sm,self")) {
            String name = UcxEntries.name(entry.key());
            Optional<String> value = entry.value() instanceof Document.Scalar scalar
                    ? Optional.of(scalar.text().strip())
                    : Optional.empty();
            value.map(text -> UcxEntries.check(name, text))
                    .orElseGet(() -> UcxEntries.check(name))
                    .or(() -> misshapen(entry, name))
                    .ifPresent(
                            finding -> findings.add(finding.at(finding.where().atLine(entry.line()))));
            ucxEdits.put(name, value);
            if (value.isEmpty()) {
                unsetAt.add(Where.NODE.atKey(name).atLine(entry.line()));
            }
        }
    }

    private Optional<Finding> misshapen(Document.Entry entry, String name) {
        Finding finding = null;
        if (ucxEdits.containsKey(name)) {
            finding = Finding.error(Code.MALFORMED_LINE, name + " is given twice.", "Keep one.");
        } else if (entry.value() instanceof Document.Sequence || entry.value() instanceof Document.Mapping) {
            finding =
                    Finding.error(Code.BAD_VALUE, name + " takes one line of text.", "Write a list as in rc,sm,self.");
        } else if (entry.value() instanceof Document.Nothing && !name.endsWith(entry.key())) {
            // YAML reads {UCX_TLS: rc,sm} as rc and a key sm, which would drop half of the list without a word.
            finding = Finding.error(
                    Code.BAD_VALUE,
                    Text.quote(entry.key()) + " has no value.",
                    "Inside braces, put quotes round a value that has commas. To unset a key, write its name in capitals.");
        }
        return Optional.ofNullable(finding).map(found -> found.at(Where.NODE.atKey(name)));
    }

    private void unset(Transport transport) {
        Stream.of(Key.values()).forEach(key -> edits.put(new Slot(transport, key), Optional.empty()));
    }

    private void readValue(Document document, Slot slot) {
        Where where = slot.where().atLine(document.line());
        if (document instanceof Document.Nothing) {
            edits.put(slot, Optional.empty());
        } else if (document instanceof Document.Scalar scalar) {
            Optional<LowerCaseEnum> value = slot.key().parse(scalar.text().strip());
            edits.put(slot, value);
            if (value.isEmpty()) {
                findings.add(
                        Finding.badValue(slot.path(), scalar.text(), slot.key().accepted())
                                .at(where));
            }
        } else {
            String fix = "Accepted: " + String.join(", ", slot.key().accepted()) + ".";
            findings.add(Finding.error(Code.BAD_VALUE, slot.path() + " takes one word.", fix)
                    .at(where));
        }
    }

    private List<Document.Entry> entries(Document document, String name, String example) {
        if (document instanceof Document.Mapping mapping) {
            return mapping.entries();
        }
        String text = document instanceof Document.Scalar scalar ? scalar.text() : null;
        String fix = text != null && text.contains("UCX_")
                ? USE_IMPORT
                : "Write them as in \"" + example + "\", with a space after the colon.";
        String found = text == null ? "a list" : Text.quote(text);
        findings.add(Finding.error(Code.BAD_VALUE, name + " must be keys with values, not " + found + ".", fix)
                .at(Where.NODE.atLine(document.line())));
        return List.of();
    }
}
