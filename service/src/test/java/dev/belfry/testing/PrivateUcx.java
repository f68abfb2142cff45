package dev.belfry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.files.WholeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/**
 * The real UCX 1.22 under a prefix of its own, so that a test may write a file that it reads by itself. Its ucx_info is
 * a script that logs each call before it runs the real one.
 */
public record PrivateUcx(Path prefix) {
    public static PrivateUcx in(Path prefix) throws IOException {
        Path real = Tools.tool("ucx-1.22", "ucx_info").toRealPath();
        Files.createDirectories(prefix.resolve("etc/ucx"));
        // A temporary directory is private, and other users' jobs must be able to read a file that is published here.
        Files.setPosixFilePermissions(prefix, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path lib = Files.createDirectories(prefix.resolve("lib"));
        try (Stream<Path> libraries = Files.list(real.resolveSibling("../lib"))) {
            for (Path library : libraries.toList()) {
                Files.createSymbolicLink(lib.resolve(library.getFileName()), library);
            }
        }
        Files.copy(
                real,
                Files.createDirectories(prefix.resolve("bin")).resolve("real"),
                StandardCopyOption.COPY_ATTRIBUTES);
        PrivateUcx ucx = new PrivateUcx(prefix);
        ucx.firstRun("");
        return ucx;
    }

    public Path info() {
        return prefix.resolve("bin/ucx_info");
    }

    /** A ucx_perftest that loads this prefix's libraries, and so reads its ucx.conf. */
    public Path perftest() throws IOException {
        return Files.copy(
                Tools.tool("ucx-1.22", "ucx_perftest"),
                prefix.resolve("bin/ucx_perftest"),
                StandardCopyOption.COPY_ATTRIBUTES,
                StandardCopyOption.REPLACE_EXISTING);
    }

    public Path conf() {
        return prefix.resolve("etc/ucx/ucx.conf");
    }

    /** Replaces ucx_info with one that runs these shell commands first. */
    public void firstRun(String commands) throws IOException {
        program(
                "ucx_info",
                "echo \"$1\" >>'%s/calls'\n%s\nexec '%s/bin/real' \"$@\"".formatted(prefix, commands, prefix));
    }

    public void program(String name, String script) throws IOException {
        WholeFile.write(
                prefix.resolve("bin").resolve(name),
                ("#!/bin/sh\n" + script + "\n").getBytes(UTF_8),
                PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** The first argument of each call so far. */
    public List<String> calls() throws IOException {
        return Files.readAllLines(prefix.resolve("calls"));
    }
}
