package dev.belfry.fleet.client;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Connects to the API server that was named, and to no other: there is no default address. */
public final class Cluster {
    private static final int CAUSE_CHARS_MAX = 300;

    private Cluster() {}

    public static Connection connect(FleetProperties properties) {
        return new Connection(
                properties.kubeconfig().isEmpty()
                        ? inPod(System.getenv(), Path.of(properties.serviceAccountDir()))
                        : fromKubeconfig(Path.of(properties.kubeconfig()), null),
                properties.watchTimeout());
    }

    public static Config fromKubeconfig(Path file, @Nullable String context) {
        TypedText.readBytes(file);
        Config config;
        try {
            config = Config.fromKubeconfig(context, file.toAbsolutePath().toFile());
        } catch (RuntimeException malformed) {
            // The parser's message quotes the file, which holds credentials.
            throw noCluster(
                    Text.quote(file.toString()) + " is not a kubeconfig.", "Check it with kubectl config view.");
        }
        var chosen = config.getCurrentContext();
        if (chosen == null
                || (context != null && !context.equals(chosen.getName()))
                || config.getMasterUrl().equals(Config.empty().getMasterUrl())) {
            throw noCluster(
                    Text.quote(file.toString()) + " has no "
                            + (context == null ? "current context" : "context " + Text.quote(context))
                            + " that names a server.",
                    "kubectl config get-contexts lists its contexts.");
        }
        return config;
    }

    public static Config inPod(Map<String, String> env, Path serviceAccount) {
        String host = env.getOrDefault("KUBERNETES_SERVICE_HOST", "");
        String port = env.getOrDefault("KUBERNETES_SERVICE_PORT", "");
        Path token = serviceAccount.resolve("token");
        if (host.isEmpty() || port.isEmpty() || !Files.isReadable(token)) {
            throw noCluster(
                    "No cluster is named: this is not a pod with a service account token in " + serviceAccount + ".",
                    "Outside a pod, set belfry.fleet.kubeconfig.");
        }
        Config config = Config.empty();
        config.setMasterUrl("https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port + "/");
        config.setCaCertFile(serviceAccount.resolve("ca.crt").toString());
        // The token is read for each request, because the kubelet rotates it.
        config.setOauthTokenProvider(
                () -> TypedText.decode(TypedText.readBytes(token)).strip());
        return config;
    }

    /** Why a request failed, in the API server's words where it answered. */
    public static String cause(Throwable failure) {
        Throwable root = failure;
        for (Throwable each = failure; each != null; each = each.getCause()) {
            if (each instanceof KubernetesClientException refused
                    && refused.getStatus() != null
                    && refused.getStatus().getMessage() != null) {
                return brief(refused.getStatus().getMessage());
            } else if (each instanceof java.net.ConnectException) {
                return "it accepts no connection";
            } else if (each instanceof TimeoutException || each instanceof HttpTimeoutException) {
                return "it did not answer in time";
            }
            root = each;
        }
        return brief(Text.cause(root));
    }

    /** Cuts an answer down to one short line, since a proxy or a wrong server may answer with a whole page. */
    private static String brief(String words) {
        String line = words.strip().lines().findFirst().orElse("");
        return Text.printable(line.length() > CAUSE_CHARS_MAX ? line.substring(0, CAUSE_CHARS_MAX) + "..." : line);
    }

    private static Refusal noCluster(String message, String fix) {
        return Refusal.of(Code.NO_CLUSTER, message, fix);
    }
}
