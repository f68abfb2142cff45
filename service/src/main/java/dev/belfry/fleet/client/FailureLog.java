package dev.belfry.fleet.client;

import io.fabric8.kubernetes.client.KubernetesClient;
import org.slf4j.LoggerFactory;

/** Logs why a request that is being retried fails: one line, and no other until the cause changes. */
public final class FailureLog {
    private final String action;
    private String lastCause = "";

    public FailureLog(String action, KubernetesClient client) {
        this.action = action + " at " + client.getMasterUrl();
    }

    public <E extends Throwable> E warn(E failure) {
        warn(Cluster.cause(failure));
        return failure;
    }

    public synchronized void warn(String cause) {
        if (!cause.equals(lastCause)) {
            LoggerFactory.getLogger(FailureLog.class).warn("Cannot {}: {}. Trying again.", action, cause);
        }
        lastCause = cause;
    }
}
