package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.Reading;
import dev.belfry.model.keys.Syntax;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Values;
import dev.belfry.model.ucxconf.Variable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Judges any UCX name and value. Lint, explain, plan and apply all ask here. What UCX would let pass is a warning in a
 * site's file, and an error in Belfry's settings.
 */
public final class KeyCheck {
    /** This is not one of UCX's keys: UCX reads it directly, and only from the environment. */
    private static final String CONFIG_DIR = "UCX_CONFIG_DIR";

    /** How scripts and other programs name variables of their own, such as UCX_HOME or UCX_VERSION. */
    private static final Pattern NOT_A_KEY = Pattern.compile(
            "UCX_(?:PY|PERFTEST|TEST|WITH|HAVE|BUILD|INSTALL|GIT)_.*"
                    + "|UCX_(?:\\w*_)?(?:HOME|DIR|ROOT|PATH|PREFIX|BASE|VERSION|VER|RELEASE|BIN|LIBS?|LIBDIR|LIBRARY|LIBRARIES|INC"
                    + "|INCDIR|INCLUDE|INCLUDEDIR|SRC|URL|REPO|BRANCH|TAG|REF|COMMIT|SHA\\d*|TARBALL|MODULE|\\w*FLAGS|OPTS|OPTIONS|ARGS|ENV|VARS|PARAMS)");

    private final Dialect dialect;
    private final List<Device> devices;
    private final DeviceList used;

    /** {@code devices} is empty where there is no node to judge against. */
    public KeyCheck(Dialect dialect, List<Device> devices) {
        this(dialect, devices, DeviceList.ALL);
    }

    /** A GID index or a partition key need only be on the ports in {@code used}. */
    public KeyCheck(Dialect dialect, List<Device> devices, DeviceList used) {
        this.dialect = dialect;
        this.devices = devices;
        this.used = used;
    }

    /** Whether a variable in a script or an environment is meant for UCX to read, even if it is misspelt. */
    public static boolean isForUcx(String name) {
        return name.startsWith("UCX_")
                && (!NOT_A_KEY.matcher(name).matches()
                        || name.equals(CONFIG_DIR)
                        || KeyTable.releasesReading(name).isPresent()
                        || UnknownNames.misspelling(name).isPresent());
    }

    /** At most one finding for each cause, placed at the assignment. */
    public List<Finding> check(Assignment line) {
        Optional<Variable> mode = Variable.named(line.name());
        if (mode.isPresent()) {
            return Values.check(dialect, mode.get(), line).stream().toList();
        } else if (line.name().equals(CONFIG_DIR)) {
            return List.of();
        }
        List<Finding> findings = dialect.keys()
                .find(line.name())
                .map(key -> value(key, line))
                .orElseGet(() -> List.of(UnknownNames.finding(dialect, line)));
        return findings.stream()
                .map(finding -> finding.at(line.where().onDevice(finding.where().device())))
                .toList();
    }

    /** The severity of a mistake that UCX lets pass. */
    static Severity strictness(Assignment line) {
        return line.origin() == Assignment.Origin.SETTINGS ? Severity.ERROR : Severity.WARNING;
    }

    private List<Finding> value(UcxKey key, Assignment line) {
        Reading reading = dialect.keys().read(key, line.value());
        String quoted = Text.quote(line.value());
        Optional<String> slip = Values.slip(line.value());
        if (key.syntax().kind() == Syntax.Kind.DEPRECATED) {
            String message = "%s is deprecated: UCX %s ignores it, and warns in every job.";
            return List.of(Finding.warning(
                    Code.UNSUPPORTED_BY_UCX, message.formatted(line.label(), dialect.version()), "Remove it."));
        } else if (reading.rejected()) {
            String message = line.label() + " cannot be " + quoted + ": " + effect(line.name()) + ".";
            return List.of(Finding.error(Code.BAD_VALUE, message, slip.orElseGet(() -> fix(key, line.value()))));
        } else if (reading.outcome() == Reading.Outcome.MISREAD) {
            String message = "UCX reads %s=%s as %s, without a word."
                    .formatted(line.name(), quoted, Text.quote(reading.readAs()));
            return List.of(Finding.warning(Code.MISREAD_VALUE, message, slip.orElseGet(() -> takes(key)))
                    .as(strictness(line)));
        }
        List<Finding> findings = meaning(key, reading, line);
        if (slip.isPresent() && reading.readAs().contains(line.value())) {
            String message = "UCX takes " + quoted + " for the value of " + line.label() + ".";
            return List.of(Finding.warning(Code.BAD_VALUE, message, slip.get())
                    .as(Finding.anyError(findings) ? Severity.ERROR : Severity.WARNING));
        }
        return findings;
    }

    /** What is wrong with a value that UCX's parser takes as it was typed. */
    private List<Finding> meaning(UcxKey key, Reading reading, Assignment line) {
        Optional<Finding> unusable = NumberLimits.check(
                        key, reading.readAs(), line, dialect.keys().minor())
                .or(() -> NameLists.check(line, reading));
        if (unusable.isPresent()) {
            return List.of(unusable.get());
        }
        PortChecks ports = new PortChecks(devices, line);
        if (line.name().equals("UCX_TLS")) {
            return TransportChecks.check(line, dialect.keys());
        } else if (line.name().equals("UCX_NET_DEVICES")) {
            return ports.devices(DeviceList.parse(line.value(), dialect.keys().minor()));
        } else if (line.name().endsWith("_GID_INDEX")) {
            return ports.gidIndex(reading.readAs(), used);
        }
        return line.name().endsWith("_PKEY") ? ports.pkey(reading.readAs(), used) : List.of();
    }

    /** What a rejected value does to jobs. UCX gives up on the whole component that the key belongs to. */
    private static String effect(String name) {
        if (name.matches("UCX_(?:RC|DC|UD|GGA)_.*")) {
            return "UCX fails to open the transports that read it";
        }
        return name.startsWith("UCX_IB_")
                ? "UCX drops the cards, so jobs run on tcp or not at all"
                : "UCX fails to start the part of it that reads the key";
    }

    private String fix(UcxKey key, String value) {
        if (!value.equals(value.strip())
                && !dialect.keys().read(key, value.strip()).rejected()) {
            return "Remove the white space around the value.";
        } else if (value.isEmpty()) {
            return "Give it a value, or remove it. " + takes(key);
        } else if (value.matches("on|off") && !dialect.keys().read(key, "y").rejected()) {
            return takes(key) + " On and off need UCX 1.15.";
        }
        return UnknownNames.near(value, key.syntax().words())
                        .map(word -> "Did you mean " + word + "? ")
                        .orElse("")
                + takes(key);
    }

    private static String takes(UcxKey key) {
        return "It takes " + key.syntax().describe() + ".";
    }
}
