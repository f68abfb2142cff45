package dev.belfry.model.effective;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ucx.conf files that every job on the node reads, in order: the installed UCX's own, and the published one.
 *
 * @param published null where Belfry publishes nowhere
 */
public record NodeFiles(List<ConfFile> before, @Nullable ConfFile published, List<ConfFile> after) {
    static final NodeFiles NONE = new NodeFiles(List.of(), null, List.of());

    public List<ConfFile> all() {
        return Stream.of(before.stream(), Stream.ofNullable(published), after.stream())
                .flatMap(files -> files)
                .toList();
    }

    /** A copy in which {@code file} replaces the published file. */
    public NodeFiles with(ConfFile file) {
        return new NodeFiles(before, file, after);
    }

    /** What a job with no settings of its own reads now. */
    public UcxConfig asTheyAre(UcxInstallation ucx) {
        return UcxConfig.of(ucx.dialect(), ucx.host(), all(), Map.of());
    }

    /** What such a job would read if the managed block held {@code settings}. */
    public UcxConfig publishing(Settings settings, UcxInstallation ucx) {
        UcxVersion version = ucx.dialect().version();
        List<Assignment> assignments = new ArrayList<>();
        before.forEach(file -> assignments.addAll(file.assignments(version, ucx.host())));
        if (published != null) {
            assignments.addAll(outsideTheBlock(published, version, ucx.host()));
        }
        assignments.addAll(UcxConfig.assignments(settings.variables(), Assignment.Origin.SETTINGS));
        after.forEach(file -> assignments.addAll(file.assignments(version, ucx.host())));
        return new UcxConfig(ucx.dialect(), assignments);
    }

    /** The value that the site's own lines give each name, even where the managed block overrides it. */
    public Map<String, String> siteKeys(UcxInstallation ucx) {
        Map<String, String> values = new TreeMap<>();
        publishing(Settings.NONE, ucx).assignments().forEach(line -> values.put(line.name(), line.value()));
        return values;
    }

    /** The file's assignments outside the managed block, with their line numbers in the whole file. */
    private static List<Assignment> outsideTheBlock(ConfFile file, UcxVersion version, Host host) {
        Map<List<String>, Assignment> onDisk = new HashMap<>();
        file.assignments(version, host).forEach(each -> onDisk.put(List.of(each.name(), each.value()), each));
        byte[] outside = ManagedBlock.without(file.bytes());
        int blockLine = new String(outside, 0, Math.max(0, Arrays.mismatch(outside, file.bytes())), ISO_8859_1)
                .split("\n", -1)
                .length;
        return new ConfFile(file.path(), outside)
                .assignments(version, host).stream()
                        .map(each -> requireNonNull(each.line()) < blockLine
                                ? each
                                : onDisk.getOrDefault(List.of(each.name(), each.value()), each))
                        .toList();
    }
}
