package dev.belfry.shell.client;

import dev.belfry.common.findings.Code;
import dev.belfry.common.input.TypedText;
import dev.belfry.http.security.Role;
import dev.belfry.shell.exit.Failure;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The service's address, and the token to send it. A state directory's token is sent only to the address that was
 * announced by the service that holds the directory's lock, because any user can listen on the port of a service that
 * has died.
 *
 * @param socket the same service's Unix socket, to be used in place of the URL
 */
public record Endpoint(URI url, String token, @Nullable Path socket) {
    private static final String START = "Start one with belfry serve, or set BELFRY_URL and BELFRY_TOKEN.";

    public static Endpoint find(Map<String, String> env) {
        Optional<URI> named = setting(env, "BELFRY_URL").map(url -> toUrl("BELFRY_URL", url));
        Optional<String> token = setting(env, "BELFRY_TOKEN")
                .or(() -> setting(env, "BELFRY_TOKEN_FILE")
                        .map(file -> TypedText.decode(TypedText.readBytes(Path.of(file)))
                                .strip()));
        if (named.isPresent() && token.isPresent()) {
            return checked(named.get(), token.get(), null);
        }
        List<Path> directories = stateDirectories(env);
        for (Path directory : directories) {
            Optional<URI> announced = announced(directory)
                    .filter(url -> named.isEmpty() || named.get().equals(url));
            if (announced.isPresent()) {
                Path socket = directory.resolve(StateLocations.SOCKET_FILE);
                boolean local = named.isEmpty() && Files.isWritable(socket);
                return checked(announced.get(), token.orElseGet(() -> tokenIn(directory)), local ? socket : null);
            }
        }
        if (named.isPresent()) {
            throw Failure.usage(
                    "BELFRY_URL is " + named.get() + ", and there is no token for it.",
                    "Set BELFRY_TOKEN or BELFRY_TOKEN_FILE. A state directory's token goes only to its own service.");
        }
        throw notRunning(directories);
    }

    /**
     * Whether the caller is locked out: they have named no service and run none of their own, and they cannot read a
     * token of the service that the package installed.
     */
    public static boolean isClosedToCaller(Map<String, String> env) {
        List<Path> directories = stateDirectories(env);
        return Stream.of("BELFRY_URL", "BELFRY_TOKEN", "BELFRY_TOKEN_FILE")
                        .allMatch(name -> setting(env, name).isEmpty())
                && directories.contains(StateLocations.SYSTEM)
                && Files.isDirectory(StateLocations.SYSTEM)
                && !Files.isWritable(StateLocations.SYSTEM)
                && Stream.of(Role.values())
                        .noneMatch(role -> Files.isReadable(StateLocations.SYSTEM.resolve(role.fileName())))
                && directories.stream()
                        .filter(directory -> !directory.equals(StateLocations.SYSTEM))
                        .allMatch(directory -> announced(directory).isEmpty());
    }

    /** The endpoint of another node's service, which a command's arguments name. */
    public static Endpoint of(String url, byte[] tokenFile) {
        return checked(toUrl("URL", url), TypedText.decode(tokenFile).strip(), null);
    }

    /**
     * The state directories to search: {@code BELFRY_STATE_DIR} if it is set, or else the caller's own and then the
     * package's.
     */
    public static List<Path> stateDirectories(Map<String, String> env) {
        return setting(env, "BELFRY_STATE_DIR")
                .map(directory -> List.of(Path.of(directory)))
                .orElseGet(() -> List.of(
                        StateLocations.byDefault(env, false),
                        StateLocations.byDefault(env, true),
                        StateLocations.SYSTEM));
    }

    public static Optional<String> setting(Map<String, String> env, String name) {
        return Optional.ofNullable(env.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    @Override
    public String toString() {
        return url.toString();
    }

    private static Endpoint checked(URI url, String token, @Nullable Path socket) {
        if (!token.matches("[!-~]+")) {
            throw Failure.usage(
                    "The token is empty, or holds a space or a character that no token has.",
                    "Use the one line of admin.token or reader.token.");
        }
        return new Endpoint(url, token, socket);
    }

    private static Optional<URI> announced(Path directory) {
        try {
            return FileLocks.isRunning(directory)
                    ? Optional.of(toUrl(
                            StateLocations.URL_FILE,
                            Files.readString(directory.resolve(StateLocations.URL_FILE))
                                    .strip()))
                    : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    private static String tokenIn(Path directory) {
        for (Role role : Role.values()) {
            Path file = directory.resolve(role.fileName());
            if (Files.isReadable(file)) {
                return TypedText.decode(TypedText.readBytes(file)).strip();
            }
        }
        throw Failure.of(
                Code.NO_TOKEN,
                "Cannot read admin.token or reader.token in " + directory + ".",
                "Run this as the service's user or with sudo, or set BELFRY_TOKEN.");
    }

    private static Failure notRunning(List<Path> directories) {
        for (Path directory : directories) {
            if (Files.isDirectory(directory) && !Files.isExecutable(directory)) {
                return Failure.unreachable(
                        "Cannot look for the service in " + directory + ": permission denied.",
                        "Run this with sudo, or set BELFRY_URL and BELFRY_TOKEN.");
            }
        }
        String places = directories.stream().map(Path::toString).collect(Collectors.joining(", "));
        return Failure.unreachable("No Belfry service is running in " + places + ".", START);
    }

    private static URI toUrl(String name, String text) {
        String fix = "Write it as in http://127.0.0.1:9476 or https://node1:9476.";
        try {
            URI url = new URI(text.replaceFirst("(/api/v1)?/*$", ""));
            boolean web = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
            if (!web
                    || url.getHost() == null
                    || url.getPort() > 65_535
                    || url.getQuery() != null
                    || url.getUserInfo() != null) {
                throw Failure.usage(name + " is not the address of a service.", fix);
            }
            return url;
        } catch (URISyntaxException e) {
            throw Failure.usage(name + " is not a URL: " + e.getReason() + ".", fix);
        }
    }
}
