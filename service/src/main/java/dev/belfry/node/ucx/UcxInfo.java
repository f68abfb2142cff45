package dev.belfry.node.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.Locations;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.model.ucxconf.Variable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One {@code ucx_info}, and what can be learnt from it.
 *
 * @param launcher what runs a program on the software NIC; empty on a real node
 */
record UcxInfo(Path program, Sandbox sandbox, List<String> launcher) {
    private static final boolean ON_AARCH64 = System.getProperty("os.arch").equals("aarch64");
    /**
     * The key for how long UCX 1.22 waits for other threads to leave each function that it patches as it loads.
     * ucx_info has no other threads, so it need not wait.
     */
    private static final String PATCH_WAIT = "UCX_MEM_BISTRO_GRACE_DURATION";

    private static final int ELF_MACHINE_AT = 18;
    private static final byte ELF_AARCH64 = (byte) 183;

    private static final Pattern VERSION =
            Pattern.compile("(?im)^# (?:Library |UCT )?version[:= ]+(\\d{1,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)");
    private static final Pattern LIBRARY = Pattern.compile("(?m)^# Library path: (/[^\\x00\\n]*)");

    /**
     * Every mode set to auto. A bad mode in the site's files would otherwise make ucx_info leave out the transports and
     * their keys.
     */
    private static final Map<String, String> ALL_AUTO =
            Variable.ALL.stream().collect(Collectors.toUnmodifiableMap(Variable::name, variable -> "auto"));

    /**
     * The ucx_info of the build with this name, which is in the form that {@code belfry.ucx.info} takes. Empty if the
     * build has none.
     */
    static Optional<Path> find(String name) {
        if (name.isEmpty()) {
            return Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
                    .map(directory -> Path.of(directory, "ucx_info"))
                    .filter(path -> path.isAbsolute() && Files.isExecutable(path))
                    .findFirst();
        } else if (!isPath(name) || name.matches(".*libucp[^/]*\\.so[.\\d]*")) {
            return Optional.empty();
        }
        Path path = Path.of(name).toAbsolutePath();
        return Files.isDirectory(path)
                ? Optional.of(path.resolve("bin/ucx_info")).filter(Files::isExecutable)
                : Optional.of(path);
    }

    static boolean isPath(String name) {
        return !List.of("", "none", "agent").contains(name);
    }

    Description describe() {
        try {
            return parse(run("-vsfa", new byte[0], ALL_AUTO).orThrow());
        } catch (IOException e) {
            String emulated =
                    aarch64() && !ON_AARCH64 ? ". It is for AArch64, and runs here only with --simulate=ls64" : "";
            return Description.failed(program, Text.cause(e) + emulated);
        }
    }

    /** The values that it is configured with, given {@code staged} as the ucx.conf in UCX_CONFIG_DIR. */
    String configuration(byte[] staged, Settings settings, Dialect dialect) throws IOException {
        boolean skipWait =
                dialect.keys().find(PATCH_WAIT).isPresent() && !settings.ucx().containsKey(PATCH_WAIT);
        String output =
                run("-c", staged, skipWait ? Map.of(PATCH_WAIT, "0") : Map.of()).orThrow();
        if (output.lines().noneMatch(line -> line.startsWith("UCX_"))) {
            throw new IOException("it printed no configuration");
        }
        return output;
    }

    /** Whether it is built for AArch64. A script counts as this machine's. */
    boolean aarch64() {
        try (InputStream in = Files.newInputStream(program)) {
            byte[] header = in.readNBytes(ELF_MACHINE_AT + 1);
            boolean elf = new String(header, ISO_8859_1).startsWith("\177ELF") && header.length > ELF_MACHINE_AT;
            return elf ? header[ELF_MACHINE_AT] == ELF_AARCH64 : ON_AARCH64;
        } catch (IOException e) {
            return ON_AARCH64;
        }
    }

    /**
     * Runs ucx_info with one option. A program that is built for another architecture runs under the launcher's
     * emulator.
     */
    private Sandbox.Output run(String option, byte[] staged, Map<String, String> environment) throws IOException {
        Stream<String> emulator = aarch64() == ON_AARCH64 ? Stream.empty() : launcher.stream();
        return sandbox.run(
                Stream.concat(emulator, Stream.of(program.toString(), option)).toList(), staged, environment);
    }

    private Description parse(String output) throws IOException {
        Matcher printed = VERSION.matcher(output);
        if (!printed.find()) {
            throw new IOException("it printed no version");
        }
        UcxVersion version = UcxVersion.parse(printed.group(1)).orElseThrow();
        Matcher path = LIBRARY.matcher(output);
        Path library = path.find() ? Path.of(path.group(1)).normalize() : null;
        Path libraryDir = library == null ? configured(output, "libdir", "lib") : library.getParent();
        Path configDir = configured(output, "sysconfdir", "etc").resolve("ucx");
        List<String> files = Locations.nodeWide(version, configDir, libraryDir).stream()
                .map(Path::toString)
                .toList();
        return new Description(
                new UcxInstallation(
                        program.toString(),
                        printed.group(1),
                        accepted(output, version),
                        files,
                        Host.parse(output),
                        null,
                        KeyTable.ofInstalled(
                                version.keys().minor(), output, assigned(files, version, Host.parse(output)))),
                libraryDir);
    }

    /** The names that have a value when ucx_info runs, from its own files or from Belfry. */
    private static Set<String> assigned(List<String> files, UcxVersion version, Host host) {
        Set<String> names = new HashSet<>(Sandbox.OWN.keySet());
        ConfFiles.readable(files)
                .forEach(file -> file.assignments(version, host).forEach(line -> names.add(line.name())));
        return names;
    }

    /** A directory from the options of UCX's configure script, with that script's defaults. */
    private static Path configured(String output, String option, String underPrefix) {
        String prefix = option(output, "prefix").orElse("/usr/local");
        return Path.of(option(output, option)
                .map(directory -> directory.replace("${prefix}", prefix).replace("${exec_prefix}", prefix))
                .orElse(prefix + "/" + underPrefix));
    }

    private static Optional<String> option(String output, String name) {
        Matcher option = Pattern.compile("(?mi)^# configured with:.* '?--" + name + "[= ]([^\\s\\x00']+)")
                .matcher(output);
        return option.find() ? Optional.of(option.group(1)) : Optional.empty();
    }

    private static Map<String, List<String>> accepted(String output, UcxVersion version) {
        Map<String, List<String>> accepted = new TreeMap<>();
        String syntax = "";
        for (String line : output.lines().toList()) {
            if (line.startsWith("# syntax:")) {
                syntax = line.substring("# syntax:".length()).replaceAll("[\\[\\]\\s]", "");
            }
            for (Key key : Key.values()) {
                if (line.startsWith(key.variable(Transport.UD_MLX5.name()) + "=")) {
                    accepted.put(key.field(), List.of(syntax.split("\\|")));
                }
            }
        }
        // A bad value for some other key hides the transports too, and the output can be cut short.
        boolean hidden = output.contains("UCX  ERROR") || !output.contains("\nUCX_TLS=");
        return accepted.isEmpty() && hidden ? UcxInstallation.acceptedBy(version) : accepted;
    }
}
