package dev.belfry.model.ucxconf;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Transport;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A UCX release, and what it does differently from the others. */
public record UcxVersion(int major, int minor) {
    /** The newest release that the model was checked against. Newer ones are taken to behave like it. */
    public static final UcxVersion NEWEST = new UcxVersion(1, 22);

    private static final Pattern FORM = Pattern.compile("[vV]?(\\d{1,4})\\.(\\d{1,4})(?:[.-][\\w.-]{0,30})?");

    public static Optional<UcxVersion> parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        return parts.matches()
                ? Optional.of(new UcxVersion(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }

    /** A version that a user typed. Refuses one that the model does not cover. */
    public static UcxVersion typed(String text) {
        return parse(text)
                .filter(UcxVersion::readsFiles)
                .orElseThrow(() -> Refusal.of(Finding.error(
                                Code.BAD_VALUE,
                                "The UCX version cannot be " + Text.quote(text) + ".",
                                "Give 1.11 or later, such as 1.17 or 1.22.0.")
                        .atKey("ucxVersion")));
    }

    public boolean newerThanKnown() {
        return major > NEWEST.major || (major == NEWEST.major && minor > NEWEST.minor);
    }

    public boolean readsFiles() {
        return since(11);
    }

    /** Whether it reads HOME, UCX_CONFIG_DIR and the working directory. 1.11 reads one file, and keeps a name's first value. */
    public boolean mergesFiles() {
        return since(12);
    }

    public boolean hasFilters() {
        return since(17);
    }

    /** Whether its DEVX path asks for write combining before it picks BlueFlame. */
    public boolean checksWriteCombining() {
        return since(22);
    }

    public boolean has(Transport transport) {
        return since(transport.since());
    }

    /** The values that the release accepts. */
    public List<String> accepted(Key key) {
        return key.accepted().stream().filter(value -> since(key.since(value))).toList();
    }

    /** The keys of the release. */
    public KeyTable keys() {
        return KeyTable.ofRelease(major > 1 ? NEWEST.minor : minor);
    }

    /** Whether it is 1.{@code release} or later. */
    public boolean since(int release) {
        return release <= NEWEST.minor && (major > 1 || (major == 1 && minor >= release));
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
