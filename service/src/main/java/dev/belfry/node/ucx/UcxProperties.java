package dev.belfry.node.ucx;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.settings.UcxEntries;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Which UCX is "the installed UCX".
 *
 * @param info a {@code ucx_info}, a libucp or a prefix; {@code agent} for the libucp that the agent's loader finds; or
 *     {@code none}. When empty, the {@code ucx_info} on PATH, or failing that as {@code agent}
 * @param also the same for each other build that jobs use
 * @param allowUnsafe the keys that the settings may hold although they load code, run a command or write to a path
 */
@ConfigurationProperties("belfry.ucx")
record UcxProperties(
        @DefaultValue("") String info,
        @DefaultValue("20s") Duration timeout,
        @DefaultValue List<String> also,
        @DefaultValue List<String> allowUnsafe) {
    private static final int ALSO_MAX = 8;

    UcxProperties {
        also = also.stream()
                .map(String::strip)
                .filter(path -> !path.isEmpty() && !path.equals("none"))
                .distinct()
                .toList();
        allowUnsafe = allowUnsafe.stream().map(UcxEntries::name).toList();
        if (also.size() > ALSO_MAX) {
            throw Refusal.of(
                    Code.TOO_LARGE,
                    "belfry.ucx.also names more than " + ALSO_MAX + " builds.",
                    "Keep those that jobs use most, since every apply waits for each.");
        }
    }
}
