package dev.belfry.fleet.client;

import dev.belfry.common.input.Requests;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belfry.fleet} properties.
 *
 * @param nodeName this node's name in Kubernetes; when empty, the service is in no fleet
 * @param kubeconfig when empty, the pod's service account is used
 * @param serviceAccountDir holds that account's {@code token} and {@code ca.crt}
 * @param watchTimeout how long a watch lasts before it is renewed, and so how long a dead connection goes unnoticed
 * @param witnessWait how long a node and its witness wait to hear from each other
 */
@ConfigurationProperties("belfry.fleet")
public record FleetProperties(
        @DefaultValue("") String nodeName,
        @DefaultValue("") String kubeconfig,

        @DefaultValue(SERVICE_ACCOUNT_DIR) String serviceAccountDir,
        @DefaultValue("30s") Duration watchTimeout,
        @DefaultValue("30s") Duration witnessWait) {
    public static final String SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

    public FleetProperties {
        // The client takes a watch that ends within two seconds for one that was refused.
        Requests.within("belfry.fleet.watch-timeout, in seconds,", watchTimeout.toSeconds(), 4, 300);
        Requests.within("belfry.fleet.witness-wait, in seconds,", witnessWait.toSeconds(), 1, 45);
    }
}
