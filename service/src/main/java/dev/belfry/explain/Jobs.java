package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.Locations;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.node.limits.Memlock;
import dev.belfry.node.ucx.ConfFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers a {@link Job} on this machine, with the rights of the calling user. The service never does this. */
public final class Jobs {
    private static final int PROC_FILE_BYTES_MAX = 32 << 20;
    private static final String DELETED = " (deleted)";

    /** A process's start is the boot's time, cut to a second, plus its own offset, cut to a tick of 10 ms. */
    private static final Duration START_ERROR = Duration.ofSeconds(1).plusMillis(10);

    private final Root root;
    private final Instant started;
    private final List<Finding> findings = new ArrayList<>();

    private Jobs(Root root, Instant started) {
        this.root = root;
        this.started = started;
    }

    /** A job that the caller would start now, in its working directory and with the installed UCX. */
    public static Job startedHere(Map<String, String> env) {
        return startedHere(env, Path.of("").toAbsolutePath(), LocalNode.ucx(env), null);
    }

    /** A job that would start now, from {@code cwd}. */
    public static Job startedHere(
            Map<String, String> environment, Path cwd, UcxInstallation installed, @Nullable UcxVersion version) {
        return new Jobs(Root.OURS, Instant.MAX).gather(environment, cwd, as(installed, version), installed.host());
    }

    /** A running job. {@code installed} stands in for a UCX that it has not loaded. */
    public static Job running(long pid, UcxInstallation installed, @Nullable UcxVersion version) {
        Path proc = Path.of("/proc", Long.toString(pid));
        Instant started = ProcessHandle.of(pid)
                .flatMap(process -> process.info().startInstant())
                .orElse(Instant.now());
        try {
            return new Jobs(new Root(proc.resolve("root")), started.plus(START_ERROR)).read(proc, installed, version);
        } catch (AccessDeniedException e) {
            throw Refusal.of(
                    Code.UNREADABLE,
                    "You may not look into process " + pid + ": " + Text.printable(Text.cause(e)) + ".",
                    "Run it as the job's owner, or as: sudo belfry explain --pid " + pid);
        } catch (IOException | java.nio.file.InvalidPathException e) {
            throw Refusal.of(
                    Code.NOT_FOUND,
                    Files.exists(proc)
                            ? "Cannot read process " + pid + ": " + Text.printable(Text.cause(e)) + "."
                            : "There is no process " + pid + ".",
                    "Give the id of one of the job's live ranks, on this node.");
        }
    }

    private Job read(Path proc, UcxInstallation installed, @Nullable UcxVersion version) throws IOException {
        Map<String, String> environment = new HashMap<>();
        for (String entry : text(proc.resolve("environ")).split("\0")) {
            String[] pair = entry.split("=", 2);
            if (pair.length == 2) {
                environment.putIfAbsent(pair[0], pair[1]);
            }
        }
        List<Path> libraries = mapped(proc);
        UcxInstallation ucx = LoadedUcx.among(libraries, root).orElse(null);
        if (ucx == null || (ucx.version() == null && version == null)) {
            findings.add(Finding.warning(
                    Code.UCX_UNAVAILABLE,
                    ucx == null
                            ? "The process has not loaded UCX, so this is what the installed one would do."
                            : "The version of " + Text.printable(String.valueOf(ucx.path())) + " cannot be read.",
                    "Give the id of a rank and not of its launcher, or give --ucx-version."));
        }
        Memlock.of(proc).flatMap(bytes -> Memlock.check("The job", bytes)).ifPresent(findings::add);
        Path cwd = inside(proc, Files.readSymbolicLink(proc.resolve("cwd")));
        Job job = gather(environment, cwd, as(requireNonNullElse(ucx, installed), version), installed.host());
        return Nixl.isAmong(libraries) ? job.withFindings(Nixl.overrules(job.config())) : job;
    }

    private List<Path> mapped(Path proc) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String name : text(proc.resolve("maps"))
                .lines()
                .filter(line -> line.contains("/libuc") || line.contains("/" + Nixl.LIBRARY))
                .map(line -> line.substring(line.indexOf('/')))
                .distinct()
                .toList()) {
            if (name.endsWith(DELETED)) {
                findings.add(changed(name.replace(DELETED, "")));
            }
            files.add(inside(proc, Path.of(name.replace(DELETED, ""))));
        }
        return files;
    }

    /** A path as the job sees it. For a job under chroot, /proc gives paths that start at our root and not at the job's. */
    private static Path inside(Path proc, Path path) throws IOException {
        Path root = Files.readSymbolicLink(proc.resolve("root"));
        return path.startsWith(root) ? Path.of("/").resolve(root.relativize(path)) : path;
    }

    private Job gather(Map<String, String> environment, Path cwd, UcxInstallation ucx, Host host) {
        if (ucx.version() == null && ucx.path() == null) {
            findings.add(Finding.info(
                    Code.UCX_UNAVAILABLE,
                    "No UCX is installed, so this is what " + UcxVersion.NEWEST + " would do, with no file of its own.",
                    "Put a ucx_info on PATH, or name one in BELFRY_UCX_INFO."));
        }
        List<Path> places = new ArrayList<>(ucx.files().stream().map(Path::of).toList());
        places.addAll(Locations.ofJob(ucx.dialect().version(), environment, cwd));
        // A file that is read twice counts where it is read last.
        Map<Path, ConfFile> files = new LinkedHashMap<>();
        for (Path place : places) {
            files.remove(place.normalize());
            open(place).ifPresent(file -> files.put(place.normalize(), file));
        }
        String configDir = environment.get("UCX_CONFIG_DIR");
        if (configDir != null
                && !files.containsKey(
                        cwd.resolve(configDir + "/" + ConfFile.NAME).normalize())) {
            findings.add(Finding.warning(
                    Code.FILE_NOT_READ,
                    "UCX_CONFIG_DIR is " + Text.quote(configDir) + ", where UCX reads no ucx.conf.",
                    "Name the directory that holds the file, and mount it in the job's container. It needs UCX 1.12."));
        }
        Map<String, String> kept = new HashMap<>(environment);
        kept.keySet()
                .removeIf(
                        name -> !name.matches(
                                "(?is)(?:\\w*_)?UCX_.*|MLX5_.*|OMPI_(?:MCA_(?:pml|opal_common_ucx).*|COMM_WORLD_SIZE)|CUDA_VISIBLE_DEVICES|HPCX_DIR"));
        return new Job(kept, List.copyOf(files.values()), ucx, host, List.copyOf(findings));
    }

    private Optional<ConfFile> open(Path place) {
        String name = place.normalize().toString();
        try {
            Path file = root.resolve(place);
            FileTime changed = (FileTime) Files.getAttribute(file, "unix:ctime");
            if (changed.toInstant().isAfter(started)) {
                findings.add(changed(name));
            }
            return ConfFiles.read(file, name);
        } catch (AccessDeniedException | Refusal e) {
            findings.add(Finding.warning(
                            Code.UNREADABLE,
                            "It is left out: " + Text.printable(Text.cause(e)),
                            "If the job can read it, run this as the job's owner, or with sudo.")
                    .inFile(name));
            return Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    private static Finding changed(String file) {
        return Finding.warning(
                        Code.CHANGED_SINCE_START,
                        "This file has changed since the job started, and UCX reads it only once.",
                        "The job may still have what it held then. Restart the job to be sure.")
                .inFile(file);
    }

    private static UcxInstallation as(UcxInstallation ucx, @Nullable UcxVersion version) {
        return version == null
                ? ucx
                : new UcxInstallation(
                        ucx.path(),
                        version.toString(),
                        UcxInstallation.acceptedBy(version),
                        ucx.files(),
                        ucx.host(),
                        null);
    }

    private static String text(Path procFile) throws IOException {
        try (InputStream in = Files.newInputStream(procFile)) {
            return new String(in.readNBytes(PROC_FILE_BYTES_MAX), UTF_8);
        }
    }
}
