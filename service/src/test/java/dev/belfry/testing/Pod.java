package dev.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Does for one pod what a kubelet would, without the isolation. It creates the Pod from the installed workload's
 * template, and runs each container's command, arguments and environment as a process, with a directory for each
 * volume and a token that is bound to the Pod. The pod's address is one of loopback's.
 */
public final class Pod implements AutoCloseable {
    public static final String NAMESPACE = "belfry";

    private static final String IMAGE_HOME = "/opt/belfry/";
    private static final AtomicInteger ADDRESSES = new AtomicInteger(1);

    private final Kubernetes cluster;
    private final String name;
    private final Path directory;
    private final JsonNode spec;
    private final String address = "127.0.0." + ADDRESSES.incrementAndGet();
    private final Map<String, Process> running = new HashMap<>();
    private int apiPort;

    /** @param workload such as {@code daemonset/belfry} */
    public Pod(Kubernetes cluster, String workload, String name, String node, Path parent) throws IOException {
        this.cluster = cluster;
        this.name = name;
        this.apiPort = cluster.port();
        this.directory = parent.resolve(name);
        ObjectNode pod =
                (ObjectNode) cluster.get(workload, "--namespace", NAMESPACE).at("/spec/template");
        pod.put("apiVersion", "v1").put("kind", "Pod");
        pod.withObject("metadata").put("name", name).put("namespace", NAMESPACE);
        spec = pod.withObject("spec").put("nodeName", node);
        cluster.submit(pod.toString(), "create", "--validate=false").ok();
        for (JsonNode volume : spec.path("volumes")) {
            fill(volume, Files.createDirectories(volume(volume.path("name").asString())));
        }
    }

    private void fill(JsonNode volume, Path into) throws IOException {
        if (volume.has("secret")) {
            JsonNode secret =
                    cluster.get("secret", volume.at("/secret/secretName").asString(), "--namespace", NAMESPACE);
            for (var entry : secret.path("data").properties()) {
                Files.write(
                        into.resolve(entry.getKey()),
                        Base64.getDecoder().decode(entry.getValue().asString()));
                Files.setPosixFilePermissions(
                        into.resolve(entry.getKey()), PosixFilePermissions.fromString("rw-r-----"));
            }
        } else if (volume.has("projected")) {
            Files.copy(cluster.certificate(), into.resolve("ca.crt"));
            Files.writeString(
                    into.resolve("token"),
                    cluster.kubectl(
                                    "create",
                                    "token",
                                    spec.path("serviceAccountName").asString(),
                                    "--namespace",
                                    NAMESPACE,
                                    "--duration=24h",
                                    "--bound-object-kind=Pod",
                                    "--bound-object-name=" + name)
                            .ok());
        }
    }

    public Pod behind(SilentProxy proxy) {
        apiPort = proxy.port();
        return this;
    }

    public Pod start(String container) throws IOException {
        return start(container, line -> {});
    }

    /** Starts a container, once {@code edit} has seen its command line. */
    public Pod start(String container, Consumer<List<String>> edit) throws IOException {
        JsonNode definition = container(container);
        List<String> line = Stream.of("command", "args")
                .flatMap(part -> definition.path(part).valueStream())
                .map(word -> expand(word.asString(), definition))
                .collect(Collectors.toCollection(ArrayList::new));
        edit.accept(line);
        running.put(container, command(definition, line).start(log(container)));
        return this;
    }

    /** As {@code kubectl exec}. */
    public Command.Result exec(String container, String... line) {
        return command(container(container), List.of(line)).run();
    }

    private Command command(JsonNode container, List<String> line) {
        Command command = Command.of(Tools.DIST.resolve("bin").resolve(line.get(0)), line.subList(1, line.size()))
                .in(directory)
                .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
                .env("KUBERNETES_SERVICE_PORT", apiPort)
                .env("KUBECONFIG", "")
                .env("HOME", directory)
                .env("HOSTNAME", name);
        environment(container).forEach(command::env);
        // There is no cgroup here, so the JVM is told of the limit that it would have found in one.
        String limit = container.at("/resources/limits/memory").asString("");
        if (limit.endsWith("Mi") && environment(container).containsKey("BELFRY_JAVA_OPTS")) {
            command.env(
                    "BELFRY_JAVA_OPTS",
                    environment(container).get("BELFRY_JAVA_OPTS") + " -XX:MaxRAM=" + limit.replace("Mi", "m"));
        }
        return command;
    }

    private Map<String, String> environment(JsonNode container) {
        Map<String, String> fields = Map.of(
                "status.podIP", address, "spec.nodeName", spec.path("nodeName").asString());
        return container
                .path("env")
                .valueStream()
                .collect(Collectors.toMap(
                        variable -> variable.path("name").asString(),
                        variable -> variable.has("value")
                                ? mounted(variable.path("value").asString(), container)
                                : fields.get(variable.at("/valueFrom/fieldRef/fieldPath")
                                        .asString())));
    }

    private String expand(String word, JsonNode container) {
        String expanded = mounted(word, container);
        for (var variable : environment(container).entrySet()) {
            expanded = expanded.replace("$(" + variable.getKey() + ")", variable.getValue());
        }
        return expanded;
    }

    /** Moves a path into the distribution, or into the volume that is mounted over it. Any other would be read-only. */
    private String mounted(String word, JsonNode container) {
        if (word.startsWith(IMAGE_HOME)) {
            return Tools.DIST.resolve(word.substring(IMAGE_HOME.length())).toString();
        }
        Matcher path = Pattern.compile("(--[^=]+=|)(/.*)").matcher(word);
        if (!path.matches()) {
            return word;
        }
        for (JsonNode mount : container.path("volumeMounts")) {
            Path at = Path.of(mount.path("mountPath").asString());
            if (Path.of(path.group(2)).startsWith(at)) {
                return path.group(1)
                        + volume(mount.path("name").asString()).resolve(at.relativize(Path.of(path.group(2))));
            }
        }
        throw new AssertionError(word + " is in none of the container's volumes");
    }

    private JsonNode container(String wanted) {
        return Stream.of("initContainers", "containers")
                .flatMap(list -> spec.path(list).valueStream())
                .filter(container -> container.path("name").asString().equals(wanted))
                .findFirst()
                .orElseThrow();
    }

    /** Waits until all of a container's probes pass. */
    public Pod ready(String container) {
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            JsonNode get = container(container).path(probe).path("httpGet");
            await().atMost(Duration.ofMinutes(3))
                    .failFast(() -> assertThat(running.get(container).isAlive())
                            .as(Api.read(log(container)))
                            .isTrue())
                    .ignoreException(UncheckedIOException.class)
                    .until(() -> port(container, get.path("port").asString())
                                    .get(get.path("path").asString())
                                    .status()
                            == 200);
        }
        return this;
    }

    /** A client, with no token, of one of a container's named ports. */
    public Api port(String container, String portName) {
        int number = container(container)
                .path("ports")
                .valueStream()
                .filter(port -> port.path("name").asString().equals(portName))
                .findFirst()
                .orElseThrow()
                .path("containerPort")
                .asInt();
        return new Api("http://" + address + ":" + number, null, Map.of());
    }

    public Path volume(String volume) {
        return directory.resolve(volume);
    }

    public Path log(String container) {
        return directory.resolve(container + ".log");
    }

    public long pid(String container) {
        return running.get(container).pid();
    }

    public boolean runs(String container) {
        return running.containsKey(container) && running.get(container).isAlive();
    }

    /** Waits for a container to end by itself. */
    public int exitStatus(String container) {
        await().atMost(Duration.ofMinutes(2)).until(() -> !runs(container));
        return running.get(container).exitValue();
    }

    /** With SIGKILL. */
    public void kill(String container) {
        Kubernetes.kill(running.remove(container));
    }

    /** With SIGTERM, as a kubelet first would. */
    public void stop(String container) {
        if (runs(container)) {
            running.get(container).destroy();
            exitStatus(container);
        }
    }

    @Override
    public void close() {
        List.copyOf(running.keySet()).forEach(this::kill);
    }
}
