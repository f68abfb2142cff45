package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.model.settings.SettingsFormat;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Keeps a ConfigMap of each policy's last completed settings, for jobs that may not mount a host path. */
final class PublishedSettings {
    static final Map<String, String> LABELS = Map.of("app.kubernetes.io/managed-by", "belfry-controller");

    private PublishedSettings() {}

    /** It goes by stored statuses, so that no job sees settings whose completion a successor would not know of. */
    static List<Write> writes(Snapshot cluster) {
        List<Write> writes = new ArrayList<>();
        cluster.published().forEach((namespace, stored) -> {
            Map<String, ConfigMap> unclaimed = new TreeMap<>();
            stored.forEach(map -> unclaimed.put(map.getMetadata().getName(), map));
            for (TransportPolicy policy : cluster.policies()) {
                PolicyStatus status = policy.getStatus();
                if (status != null && status.lastCompleted() != null) {
                    ConfigMap wanted = configMap(namespace, policy, status.lastCompleted());
                    ConfigMap old = unclaimed.remove(wanted.getMetadata().getName());
                    if (old == null
                            || !old.getData().equals(wanted.getData())
                            || !old.getMetadata()
                                    .getOwnerReferences()
                                    .equals(wanted.getMetadata().getOwnerReferences())) {
                        writes.add(new Write.Publish(old, wanted));
                    }
                }
            }
            unclaimed.values().forEach(map -> writes.add(new Write.Unpublish(map)));
        });
        return writes;
    }

    /** The file is for a volume, and the variables for {@code envFrom}. No real job names a simulated proof. */
    private static ConfigMap configMap(String namespace, TransportPolicy policy, PolicyStatus.Completed completed) {
        ConfigMap map = new ConfigMapBuilder()
                .withNewMetadata()
                .withName((completed.simulated() ? "simulated.belfry-" : "belfry-") + policy.name())
                .withNamespace(namespace)
                .addToLabels(LABELS)
                .addToLabels(
                        NodeLabels.key(NodeLabels.DIGEST, completed.simulated()),
                        completed.settings().digest())
                .endMetadata()
                .addToData("ucx.conf", SettingsFormat.UCX_CONF.write(completed.settings()))
                .addToData(completed.settings().variables())
                .build();
        map.addOwnerReference(policy);
        return map;
    }
}
