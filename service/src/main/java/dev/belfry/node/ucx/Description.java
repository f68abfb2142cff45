package dev.belfry.node.ucx;

import dev.belfry.common.files.FileStamp;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.Locations;
import dev.belfry.model.ucxconf.UcxVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a build of UCX said of itself.
 *
 * @param libraries the directory of its libraries, if that is known
 */
record Description(UcxInstallation installation, @Nullable Path libraries) {
    static final Description NONE = new Description(UcxInstallation.NONE, null);

    private static final List<String> PARTS =
            List.of("libucp.so.0", "libuct.so.0", "libucs.so.0", "libucm.so.0", "ucx");

    static Description failed(Object path, String cause) {
        return new Description(new UcxInstallation(path.toString(), null, Map.of(), cause), null);
    }

    /** A build with no ucx_info, of which the trial job has found the release and the libucp. */
    static Description ofLibrary(Path libucp, String printedVersion) {
        UcxVersion version = UcxVersion.parse(printedVersion).orElse(null);
        Path libraries = libucp.getParent();
        if (version == null || libraries == null) {
            return failed(libucp, "its version is " + Text.quote(printedVersion));
        }
        // Distributions build UCX to read /etc/ucx, and any other build reads the etc beside its lib.
        boolean distributions = libraries.toString().matches("(/usr)?/lib(64)?(/[^/]+-linux-gnu)?");
        Path configDir = distributions ? Path.of("/etc/ucx") : libraries.resolveSibling("etc/ucx");
        List<String> files = Locations.nodeWide(version, configDir, libraries).stream()
                .map(Path::toString)
                .toList();
        return new Description(
                new UcxInstallation(
                        libucp.toString(),
                        printedVersion,
                        UcxInstallation.acceptedBy(version),
                        files,
                        Host.UNKNOWN,
                        null),
                libraries);
    }

    Optional<Path> libucp() {
        return Optional.ofNullable(libraries).map(directory -> directory.resolve(PARTS.get(0)));
    }

    /** Changes when a library or a module is replaced, which can happen while ucx_info stays as it is. */
    String stamp() {
        return libraries == null
                ? ""
                : PARTS.stream().map(libraries::resolve).map(FileStamp::of).collect(Collectors.joining(", "));
    }
}
