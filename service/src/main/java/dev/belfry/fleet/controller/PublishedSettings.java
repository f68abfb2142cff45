package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Keeps ConfigMaps of each policy's settings, for jobs that may not mount a host path. One is named for the policy, and
 * holds its last completed settings. The others are named for a digest and never change, so that a job can select the
 * nodes that have the very settings that it mounts.
 */
final class PublishedSettings {
    static final Map<String, String> LABELS = Map.of("app.kubernetes.io/managed-by", "belfry-controller");

    private PublishedSettings() {}

    static List<Write> writes(ClusterState cluster, Map<String, Rollout> rollouts) {
        List<Write> writes = new ArrayList<>();
        cluster.published().forEach((namespace, stored) -> {
            Map<String, ConfigMap> wanted = new TreeMap<>();
            cluster.policies().stream()
                    .flatMap(policy ->
                            configMaps(
                                    namespace,
                                    policy,
                                    Objects.requireNonNull(rollouts.get(policy.name()))
                                            .roster())
                                    .stream())
                    .forEach(map -> wanted.putIfAbsent(map.getMetadata().getName(), map));
            for (ConfigMap old : stored) {
                ConfigMap map = wanted.remove(old.getMetadata().getName());
                if (map == null) {
                    writes.add(new Write.Unpublish(old));
                } else if (!old.getData().equals(map.getData())
                        || !old.getMetadata()
                                .getOwnerReferences()
                                .equals(map.getMetadata().getOwnerReferences())) {
                    writes.add(new Write.Publish(old, map));
                }
            }
            wanted.values().forEach(map -> writes.add(new Write.Publish(null, map)));
        });
        return writes;
    }

    /**
     * One policy's ConfigMaps. Completed settings are taken from the stored status, and not from the planned one, so
     * that a change of leader never takes back settings that jobs have seen.
     */
    private static List<ConfigMap> configMaps(String namespace, TransportPolicy policy, Roster roster) {
        List<ConfigMap> maps = new ArrayList<>();
        PolicyStatus.Completed completed =
                policy.getStatus() == null ? null : policy.getStatus().lastCompleted();
        if (completed != null) {
            maps.add(configMap(namespace, policy.name(), policy, completed.settings(), completed.simulated()));
            maps.add(byDigest(namespace, policy, completed.settings(), completed.simulated()));
        }
        // Jobs can move to the new settings during the rollout, as the nodes do.
        if (policy.mistakes().isEmpty() && !roster.at(Stage.UPDATED).isEmpty()) {
            maps.add(byDigest(
                    namespace,
                    policy,
                    policy.settings(),
                    !roster.with(Roster.Trait.UPDATED_SIMULATED).isEmpty()));
        }
        return maps;
    }

    private static ConfigMap byDigest(String namespace, TransportPolicy policy, Settings settings, boolean simulated) {
        return configMap(namespace, "settings-" + settings.digest(), policy, settings, simulated);
    }

    /**
     * A ConfigMap with a ucx.conf for a volume, and variables for {@code envFrom}. Settings that were proved in
     * simulation get another name, so that no real job mounts them.
     */
    private static ConfigMap configMap(
            String namespace, String name, TransportPolicy policy, Settings settings, boolean simulated) {
        ConfigMap map = new ConfigMapBuilder()
                .withNewMetadata()
                .withName((simulated ? "simulated.belfry-" : "belfry-") + name)
                .withNamespace(namespace)
                .addToLabels(LABELS)
                .addToLabels(NodeLabels.key(NodeLabels.DIGEST, simulated), settings.digest())
                .endMetadata()
                .addToData("ucx.conf", SettingsFormat.UCX_CONF.write(settings))
                .addToData(settings.variables())
                .build();
        map.addOwnerReference(policy);
        return map;
    }
}
