package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ConfLine;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The revision in force, as any user of the node can read it from a published file.
 *
 * @param file null, with revision 0, if no file that the caller can read has Belfry's block
 */
public record PublicSettings(
        long revision, Settings settings, @Nullable String file) {
    private static final Path PACKAGES_FILE = Path.of("/var/lib/belfry-ucx/ucx.conf");
    private static final Path PACKAGES_VERDICT = Path.of("/run/belfry/verdict");

    /**
     * A line of the verdict file that names a file which it judged. These lead to Belfry's block wherever the site
     * publishes it.
     */
    private static final Pattern JUDGED_FILE = Pattern.compile("(?m)^sha256=\\w+  (/.*)$");

    public static PublicSettings find(Map<String, String> environment) {
        Path state = Path.of(environment.getOrDefault("BELFRY_STATE_DIR", StateLocations.SYSTEM.toString()));
        boolean packaged = state.equals(StateLocations.SYSTEM);
        Stream<Path> judged = JUDGED_FILE
                .matcher(new String(read(packaged ? PACKAGES_VERDICT : state.resolve("verdict")), UTF_8))
                .results()
                .map(line -> Path.of(line.group(1)));
        return Stream.concat(Stream.of(packaged ? PACKAGES_FILE : StateLocations.defaultPublishFile(state)), judged)
                .flatMap(file -> ManagedBlock.find(read(file)).stream()
                        .map(block -> new PublicSettings(block.revision(), settingsOf(block), file.toString())))
                .findFirst()
                .orElse(new PublicSettings(0, Settings.NONE, null));
    }

    /** The file's bytes, or none if the caller may not read it. */
    private static byte[] read(Path file) {
        try {
            return Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
        } catch (IOException e) {
            return new byte[0];
        }
    }

    private static Settings settingsOf(ManagedBlock.Block block) {
        Map<String, String> variables = new HashMap<>();
        new ConfFile("", block.lines().getBytes(ISO_8859_1))
                .lines().stream().filter(ConfLine::assigns).forEach(line -> variables.put(line.name(), line.value()));
        Settings modes = Settings.NONE;
        for (Slot slot : Slot.ALL) {
            String value = variables.remove(slot.variable());
            modes = value == null
                    ? modes
                    : modes.with(slot, slot.key().parse(value).orElse(null));
        }
        return modes.withUcx(variables);
    }
}
