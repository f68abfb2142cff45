package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.ResourceCache;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The controller's caches of the cluster: it reads them as a {@link ClusterState}, and makes each {@link Write} through them. */
final class ClusterView implements AutoCloseable {

    private final ControllerProperties properties;
    private final FailureLog failures;
    private final ResourceCache<ClusterNode> hosts;
    private final ResourceCache<NodeTransport> transports;
    private final ResourceCache<TransportPolicy> policies;
    private final @Nullable ResourceCache<DaemonSet> daemonSets;
    private final @Nullable ResourceCache<NodePod> pods;
    private final Map<String, ResourceCache<ConfigMap>> published = new TreeMap<>();

    /**
     * The caches that must be complete before a plan is made. A namespace that cannot be watched holds up only its own
     * ConfigMaps.
     */
    private final List<ResourceCache<?>> essential = new ArrayList<>();

    /** The node of each pod that is ready, and how many such pods each node has. */
    private final Map<String, String> readyPods = new HashMap<>();

    private final Map<String, Integer> readyPodsOn = new HashMap<>();

    /**
     * The DaemonSet's pod template as last seen. It outlives the DaemonSet, so that the nodes whose pods go with that
     * stay in the fleet and lose their {@code passed} labels.
     */
    private @Nullable PodSpec template;

    ClusterView(Connection connection, ControllerProperties properties, Runnable onChange) {
        this.properties = properties;
        failures = new FailureLog("plan", connection.client());
        hosts = connection.watch(ClusterNode.class, onChange);
        transports = connection.watch(NodeTransport.class, onChange);
        policies = connection.watch(TransportPolicy.class, onChange);
        essential.addAll(List.of(hosts, transports, policies));
        if (properties.daemonSet().isEmpty()) {
            daemonSets = null;
            pods = null;
        } else {
            var named = Map.of("metadata.name", properties.daemonSet());
            daemonSets = connection.watch(DaemonSet.class, properties.namespace(), named, Map.of(), onChange);
            pods = connection.watch(NodePod.class, properties.namespace(), Map.of(), NodePod.LABELS, onChange);
            essential.addAll(List.of(daemonSets, pods));
        }
        properties
                .publishTo()
                .forEach(namespace -> published.computeIfAbsent(
                        namespace,
                        key -> connection.watch(ConfigMap.class, key, Map.of(), PublishedSettings.LABELS, onChange)));
    }

    ResourceCache<TransportPolicy> policies() {
        return policies;
    }

    /**
     * What has changed since the last observation. Empty while a watch is down, because a node's report could then be
     * missed and the node wrongly timed out.
     */
    Optional<ClusterState> observe() {
        return essential.stream().allMatch(ResourceCache::watching)
                ? Optional.of(observe(workload()))
                : Optional.empty();
    }

    /** Whether the watch of some namespace's ConfigMaps is down, so that observations leave them out. */
    boolean partial() {
        return !published.values().stream().allMatch(ResourceCache::watching);
    }

    private Workload workload() {
        if (daemonSets == null || pods == null) {
            return new Workload(properties.scope(), null);
        }
        DaemonSet daemonSet = daemonSets.get(properties.daemonSet());
        if (daemonSet != null) {
            template = daemonSet.getSpec().getTemplate().getSpec();
        } else if (template == null) {
            failures.warn("there is no DaemonSet " + properties.namespace() + "/" + properties.daemonSet());
            return new Workload(properties.scope(), new PodSpec(), true);
        }
        return new Workload(properties.scope(), template);
    }

    private ClusterState observe(Workload workload) {
        Set<String> names = new HashSet<>(hosts.takeChanged());
        names.addAll(transports.takeChanged());
        names.addAll(takeNodesOfChangedPods());
        Map<String, ClusterState.NodeObjects> changed = new HashMap<>();
        names.forEach(name -> changed.put(
                name,
                new ClusterState.NodeObjects(
                        hosts.get(name), transports.get(name), pods == null || readyPodsOn.containsKey(name))));
        Map<String, List<ConfigMap>> maps = new TreeMap<>();
        published.forEach((namespace, cache) -> {
            if (cache.watching()) {
                maps.put(namespace, cache.all());
            }
        });
        return new ClusterState(
                workload, policies.all(), changed, maps, Instant.now(), System.nanoTime(), transports::freshSince);
    }

    private Set<String> takeNodesOfChangedPods() {
        Set<String> nodes = new HashSet<>();
        if (pods == null) {
            return nodes;
        }
        for (String name : pods.takeChanged()) {
            String was = readyPods.remove(name);
            if (was != null) {
                readyPodsOn.computeIfPresent(was, (node, count) -> count == 1 ? null : count - 1);
                nodes.add(was);
            }
            Optional.ofNullable(pods.get(name)).flatMap(NodePod::readyOn).ifPresent(node -> {
                readyPods.put(name, node);
                readyPodsOn.merge(node, 1, Integer::sum);
                nodes.add(node);
            });
        }
        return nodes;
    }

    void make(Write write) {
        if (write instanceof Write.Enrol enrol) {
            transports.create(newObject(enrol));
        } else if (write instanceof Write.Label label) {
            hosts.setMetadata(label.host(), "labels", label.changes());
        } else if (write instanceof Write.SetTaints set) {
            hosts.replace(set.host(), Map.of("/spec/taints", set.taints()));
        } else if (write instanceof Write.SetCondition set) {
            hosts.patch(set.host(), "status", PatchType.STRATEGIC_MERGE, patch(set));
        } else if (write instanceof Write.Annotate annotate) {
            transports.setMetadata(annotate.node(), "annotations", annotate.changes());
        } else if (write instanceof Write.Assign assign) {
            setSpec(assign.node(), assign.assignment(), Map.of(NodeTransport.NODE_UID, assign.nodeUid()));
        } else if (write instanceof Write.Release release) {
            setSpec(release.node(), Map.of(), Map.of());
        } else if (write instanceof Write.RecordSetback record) {
            Map<String, String> annotations =
                    new TreeMap<>(record.node().getMetadata().getAnnotations());
            annotations.put(NodeTransport.SETBACK, record.setback().annotation());
            transports.replace(record.node(), Map.of("/metadata/annotations", annotations));
        } else if (write instanceof Write.Remove remove) {
            transports.delete(remove.node());
        } else if (write instanceof Write.SetStatus set) {
            transports.replace(set.node(), Map.of("/status", set.report()));
        } else if (write instanceof Write.Publish publish) {
            publish(publish.stored(), publish.wanted());
        } else if (write instanceof Write.Unpublish unpublish) {
            cacheOf(unpublish.stored()).delete(unpublish.stored());
        }
    }

    /**
     * Replaces the spec, and removes any owner reference. With an owner, Kubernetes would delete the object along with
     * its Node, and so lose the record of a failure.
     */
    private void setSpec(NodeTransport node, Object spec, Map<String, String> added) {
        Map<String, String> annotations = new TreeMap<>(node.getMetadata().getAnnotations());
        annotations
                .keySet()
                .removeAll(Set.of(NodeTransport.WITNESS_REQUEST, NodeTransport.WITNESS_REPLY, NodeTransport.SETBACK));
        annotations.putAll(added);
        transports.replace(
                node,
                Map.of("/spec", spec, "/metadata/annotations", annotations, "/metadata/ownerReferences", List.of()));
    }

    private static NodeTransport newObject(Write.Enrol enrol) {
        Map<String, String> annotations = new TreeMap<>(enrol.annotations());
        annotations.put(NodeTransport.NODE_UID, enrol.host().uid());
        NodeTransport object = new NodeTransport();
        object.getMetadata().setName(enrol.host().name());
        object.getMetadata().setAnnotations(annotations);
        return object;
    }

    /** A strategic merge patch of a Node's status. */
    static Map<String, ?> patch(Write.SetCondition set) {
        return Map.of("status", Map.of("conditions", List.of(condition(set))));
    }

    private static Map<String, String> condition(Write.SetCondition set) {
        ClusterNode.Condition condition = set.condition();
        Map<String, String> patch = new TreeMap<>(Map.of("type", set.type()));
        if (condition == null) {
            patch.put("$patch", "delete");
            return patch;
        } else if (set.host().condition(set.type()).isEmpty()) {
            patch.put(
                    "lastTransitionTime",
                    Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        }
        patch.put("status", condition.status());
        patch.put("reason", condition.reason());
        patch.put("message", condition.message());
        return patch;
    }

    private void publish(@Nullable ConfigMap stored, ConfigMap wanted) {
        if (stored == null) {
            cacheOf(wanted).create(wanted);
        } else {
            cacheOf(wanted)
                    .replace(
                            stored,
                            Map.of(
                                    "/data", wanted.getData(),
                                    "/metadata/labels", wanted.getMetadata().getLabels(),
                                    "/metadata/ownerReferences",
                                            wanted.getMetadata().getOwnerReferences()));
        }
    }

    private ResourceCache<ConfigMap> cacheOf(HasMetadata map) {
        return requireNonNull(published.get(map.getMetadata().getNamespace()));
    }

    @Override
    public void close() {
        essential.forEach(ResourceCache::close);
        published.values().forEach(ResourceCache::close);
    }
}
