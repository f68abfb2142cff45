package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.checks.Libmlx5Variables;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Variable;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which names concern lint, and why UCX ignores one that only looks like its own. */
final class Names {
    /** UCX reads this one from the environment alone. */
    static final String CONFIG_DIR = "UCX_CONFIG_DIR";

    private static final Pattern VARIABLE = Pattern.compile("\\h?+[^\\s=/$-]{1,200}");
    private static final Pattern ABOUT_MODES =
            Pattern.compile("(?i)MMIO.?MO|BF_?COPY|UCX\\w{0,20}(?:MMIO|MI{1,2}O_MODE|MMOI|BF_?MODE)");
    private static final Pattern EXPORTED = Pattern.compile("(?i)(?:export|setenv|set|declare -x)\\s+(\\S+)");

    /** The prefixes under which Apptainer, Singularity and Spark pass a variable on to a job. */
    static final String PASSED_ON =
            "(?:APPTAINER|SINGULARITY)ENV_|spark\\.(?:executorEnv|yarn\\.appMasterEnv|kubernetes\\.driverEnv)\\.";

    private static final Pattern PREFIXED = Pattern.compile("^(?:" + PASSED_ON + ")");

    private Names() {}

    /** Whether the name is, or is an attempt at, the name of a mode. */
    static boolean aboutModes(String name) {
        return ABOUT_MODES.matcher(name).find();
    }

    static boolean aboutUcx(String name) {
        return name.toUpperCase(Locale.ROOT).contains("UCX_") || aboutModes(name);
    }

    /** Whether the text has anything that lint would judge. */
    static boolean anyIn(String text) {
        return text.contains("UCX_") || Libmlx5Variables.NAMES.stream().anyMatch(text::contains);
    }

    static boolean isForLibmlx5(String name) {
        return Libmlx5Variables.NAMES.contains(asJobSees(name));
    }

    /** Whether a word that follows the value of {@code name} looks like more of its list, and not like a command. */
    static boolean isListItem(String name, String word) {
        String item = word.replaceFirst("^,", "").split(",", 2)[0];
        return switch (asJobSees(name)) {
            case "UCX_TLS" -> TransportList.NAMES.contains(item);
            case "UCX_NET_DEVICES" -> item.matches("mlx\\d_\\w+(?::\\d+)?|(?:eth|ib)\\d+");
            default -> false;
        };
    }

    /** Whether it can be a variable's name, and has to do with UCX or libmlx5. */
    static boolean isVariable(String name) {
        return VARIABLE.matcher(name).matches() && (aboutUcx(name) || isForLibmlx5(name));
    }

    /** The name without the prefix under which it is {@link #PASSED_ON}. */
    static String asJobSees(String name) {
        return PREFIXED.matcher(name).replaceFirst("");
    }

    /** A warning if the form of {@code name} keeps UCX from looking it up, or if it only looks like a mode's. */
    static Optional<Finding> check(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        Matcher exported = EXPORTED.matcher(name);
        if (Variable.named(name).isPresent()) {
            return Optional.empty();
        } else if (exported.matches()) {
            return ignored(name, "Remove the first word: a ucx.conf is not a shell script.");
        } else if (!Text.printable(name).equals(name)) {
            return ignored(name, "Remove the invisible character.");
        } else if (name.matches("(?s)[ \"'].*")) {
            return ignored(name, "Remove the blank or the quote before the name.");
        } else if (aboutModes(name) && Variable.named(upper).isEmpty()) {
            return ignored(name, "Use " + meant(upper).name() + ".");
        }
        return upper.startsWith("UCX_") && !upper.equals(name)
                ? ignored(name, "Write it in capitals.")
                : Optional.empty();
    }

    private static Variable meant(String name) {
        String prefix = Stream.of(Transport.values())
                .map(Transport::name)
                .filter(each -> name.contains("GDA")
                        ? each.endsWith("GDA")
                        : ("_" + name).contains("_" + each.split("_")[0] + "_"))
                .findFirst()
                .orElse(Transport.NODE_WIDE_PREFIX);
        return new Variable(prefix, name.contains("COPY") ? Key.BF_COPY_MODE : Key.MMIO_MODE);
    }

    static Optional<Finding> ignored(String name, String fix) {
        return Optional.of(Finding.warning(
                Code.UNKNOWN_KEY, "UCX never reads " + Text.quote(name) + ", so it does nothing.", fix));
    }
}
