package dev.belfry.explain;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** NIXL, the transfer library of vLLM and Dynamo, sets some keys through UCX's API, which outranks every file. */
final class Nixl {
    static final String LIBRARY = "libnixl";

    /** The keys that NIXL sets. It leaves one alone only if exactly that name is in the environment. */
    private static final Map<String, String> SETS = new TreeMap<>(Map.of(
            "UCX_RNDV_THRESH", "inf",
            "UCX_MAX_RMA_RAILS", "2",
            "UCX_IB_PCI_RELAXED_ORDERING", "try",
            "UCX_RC_FENCE", "none"));

    private Nixl() {}

    static boolean isAmong(List<Path> libraries) {
        return libraries.stream()
                .anyMatch(library -> String.valueOf(library.getFileName()).startsWith(LIBRARY));
    }

    /** A warning for each line that loses to NIXL, and one note of the other keys that it sets. */
    static List<Finding> overrules(UcxConfig config) {
        List<Finding> findings = new ArrayList<>();
        List<String> others = new ArrayList<>();
        SETS.forEach((name, value) -> {
            if (config.get(name)
                    .filter(line -> line.origin() == Assignment.Origin.ENVIRONMENT)
                    .isPresent()) {
                return;
            }
            config.candidates(name)
                    .findFirst()
                    .filter(line -> !line.value().equalsIgnoreCase(value))
                    .ifPresentOrElse(
                            line -> findings.add(Finding.warning(
                                            Code.SHADOWED,
                                            "The job has loaded NIXL, which overrules %s=%s with %s."
                                                    .formatted(line.name(), Text.quote(line.value()), value),
                                            "Set " + name + " in the job's environment, which NIXL respects.")
                                    .at(line.where())),
                            () -> others.add(name + "=" + value));
        });
        if (!others.isEmpty()) {
            findings.add(Finding.info(
                    Code.SHADOWED,
                    "The job has loaded NIXL, which sets " + String.join(", ", others) + " whatever a ucx.conf says.",
                    "To change one, set it in the job's environment."));
        }
        return findings;
    }
}
