package dev.belfry.node.ucx;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Dialect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code ucx_info -c} printed for each transport and for each name in the {@code ucx} map, beside what the settings ask for. */
public record ReadBack(Map<Transport, Reading> transports, Map<String, Reading> keys, List<Finding> findings) {
    /** What UCX prints of a value that it cannot parse. The group is the key. */
    private static final Pattern REJECTION = Pattern.compile("Invalid value for (\\w+).*");

    static final Comparator<Reading> WORST_FIRST = Comparator.comparing(
                    (Reading each) -> each.status() != Status.DIFFERS)
            .thenComparing(Reading::status);

    public enum Status implements LowerCaseEnum {
        CONFIRMED,
        DIFFERS,
        NOT_OBSERVABLE
    }

    public record Reading(Status status, String detail) {}

    static ReadBack unobserved(String reason, Settings settings, List<Finding> findings) {
        Map<Transport, Reading> transports = new EnumMap<>(Transport.class);
        Stream.of(Transport.values()).forEach(each -> transports.put(each, new Reading(Status.NOT_OBSERVABLE, reason)));
        Map<String, Reading> keys = new TreeMap<>();
        settings.ucx().keySet().forEach(name -> keys.put(name, new Reading(Status.NOT_OBSERVABLE, reason)));
        return new ReadBack(transports, keys, findings);
    }

    /**
     * The read-back when ucx_info gave no answer. A value that some releases reject is then published only if this
     * release is known to accept it.
     */
    static ReadBack failed(Path program, String cause, Settings settings, UcxInstallation known) {
        String message = "Could not read the file back through " + program + ": " + cause + ".";
        String fix = "Set belfry.ucx.info to a working ucx_info, or to none.";
        boolean risky = known.version() == null && settings.variables().containsValue(MmioMode.DB_LOCK.word());
        Finding finding = risky
                ? Finding.error(
                        Code.UCX_UNAVAILABLE,
                        message + " Before 1.14, UCX fails on db_lock, and this one's version is unknown.",
                        fix)
                : Finding.warning(Code.UCX_UNAVAILABLE, message, fix);
        return unobserved("ucx_info failed", settings, List.of(finding));
    }

    /**
     * Reads the output of {@code ucx_info -c}. It is searched for errors, because on a bad value ucx_info leaves the
     * transport out and still exits with 0.
     */
    static ReadBack of(String output, Settings settings, Dialect dialect) {
        List<Finding> findings = new ArrayList<>();
        REJECTION
                .matcher(output)
                .results()
                .map(error -> rejection(error, settings))
                .distinct()
                .forEach(findings::add);
        Map<Transport, Reading> transports = new EnumMap<>(Transport.class);
        for (Transport transport : Transport.values()) {
            Reading reading = Stream.of(Key.values())
                    .map(key -> read(output, settings, transport, key))
                    .min(WORST_FIRST)
                    .orElseThrow();
            transports.put(transport, reading);
            if (reading.status() == Status.DIFFERS) {
                findings.add(Finding.error(
                                Code.SHADOWED,
                                transport.word() + ": " + reading.detail() + ".",
                                "Remove the more specific line from the ucx.conf files that UCX reads.")
                        .at(Where.NODE.onTransport(transport.word())));
            }
        }
        KeyReadBack printed = new KeyReadBack(output, settings, dialect);
        Map<String, Reading> keys = new TreeMap<>();
        settings.ucx().forEach((name, value) -> keys.put(name, printed.read(name, value)));
        keys.forEach((name, reading) -> {
            if (reading.status() == Status.DIFFERS) {
                findings.add(Finding.error(
                                Code.MISREAD_VALUE,
                                name + " does not take effect: " + reading.detail() + ".",
                                "Look for another line that changes it, or write the value as ucx_info -c prints it.")
                        .atKey(name));
            }
        });
        return new ReadBack(transports, keys, List.copyOf(findings));
    }

    /**
     * The finding for a value that UCX rejected. If the key is not in Belfry's settings, it was just as bad before this
     * apply, so it does not stop the apply.
     */
    private static Finding rejection(MatchResult error, Settings settings) {
        String said = Text.printable(error.group());
        for (Map.Entry<String, String> entry : settings.ucx().entrySet()) {
            if (entry.getKey().endsWith("_" + error.group(1)) && said.contains(": '" + entry.getValue() + "'")) {
                return Finding.error(
                                Code.BAD_VALUE,
                                "UCX rejects " + entry.getKey() + ", so jobs would fail: " + said,
                                "Change or unset it.")
                        .atKey(entry.getKey());
            }
        }
        return error.group(1).matches("\\w*(?:MMIO_MODE|BF_COPY_MODE)")
                ? Finding.error(
                        Code.UNSUPPORTED_BY_UCX,
                        "The installed UCX rejects the file, so jobs would fail: " + said,
                        "Use a value that it accepts, or a newer UCX (db_lock needs 1.14).")
                : Finding.warning(
                        Code.BAD_VALUE,
                        "The installed UCX rejects a key that Belfry does not manage, so jobs may fail: " + said,
                        "Mend it in the published ucx.conf, or in UCX's own.");
    }

    private static Reading read(String output, Settings settings, Transport transport, Key key) {
        String variable = key.variable(transport.name());
        Matcher printed = Pattern.compile("(?m)^" + variable + "=(\\w+)").matcher(output);
        String wanted = settings.deciding(transport, key)
                .flatMap(settings::get)
                .map(LowerCaseEnum::word)
                .orElse(null);
        if (!printed.find()) {
            return new Reading(Status.NOT_OBSERVABLE, "this UCX does not print " + variable);
        } else if (wanted == null) {
            return new Reading(Status.NOT_OBSERVABLE, "nothing is published for it");
        } else if (!wanted.equals(printed.group(1))) {
            return new Reading(Status.DIFFERS, "UCX would use " + printed.group() + ", not " + wanted);
        }
        return wanted.equals("auto")
                ? new Reading(Status.NOT_OBSERVABLE, "a published auto looks the same as an unread file")
                : new Reading(Status.CONFIRMED, printed.group());
    }
}
