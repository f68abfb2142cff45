package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.ResourceCache;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The controller's caches of the cluster: it reads them as a {@link Snapshot}, and makes each {@link Write} through them. */
final class ClusterView implements AutoCloseable {
    private record Wait(String uid, long generation, long sinceNs) {}

    private final ControllerProperties properties;
    private final FailureLog failures;
    private final ResourceCache<ClusterNode> hosts;
    private final ResourceCache<NodeTransport> transports;
    private final ResourceCache<TransportPolicy> policies;
    private final @Nullable ResourceCache<DaemonSet> daemonSets;
    private final @Nullable ResourceCache<NodePod> pods;
    private final Map<String, ResourceCache<ConfigMap>> published = new TreeMap<>();

    /** Those without which no plan is made. A namespace that cannot be watched holds up only its own ConfigMaps. */
    private final List<ResourceCache<?>> essential = new ArrayList<>();

    /** By this process's own clock, so that neither skew nor a change of leader times a node out early. */
    private Map<String, Wait> waits = Map.of();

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

    /** Empty while a watch is down, since silence then says nothing about a node. */
    Optional<Snapshot> snapshot() {
        return essential.stream().allMatch(ResourceCache::watching) ? workload().map(this::snapshot) : Optional.empty();
    }

    /** Whether some namespace's ConfigMaps were left out of the snapshot, or would be. */
    boolean partial() {
        return !published.values().stream().allMatch(ResourceCache::watching);
    }

    private Optional<Workload> workload() {
        if (daemonSets == null || pods == null) {
            return Optional.of(new Workload(properties.scope(), null, Set.of()));
        }
        DaemonSet daemonSet = daemonSets.get(properties.daemonSet());
        if (daemonSet == null) {
            // An empty scope would release every node from its policy.
            failures.warn("there is no DaemonSet " + properties.namespace() + "/" + properties.daemonSet());
            return Optional.empty();
        }
        Set<String> ready = pods.values().flatMap(pod -> pod.readyOn().stream()).collect(Collectors.toSet());
        return Optional.of(new Workload(
                properties.scope(), daemonSet.getSpec().getTemplate().getSpec(), ready));
    }

    private Snapshot snapshot(Workload workload) {
        long nowNs = System.nanoTime();
        Map<String, NodeTransport> objects =
                transports.values().collect(Collectors.toMap(NodeTransport::name, each -> each));
        Map<String, Wait> unfinished = new HashMap<>();
        Map<String, Snapshot.Waited> waited = new HashMap<>();
        objects.forEach((name, object) -> {
            if (object.state().underway() || !object.answered()) {
                Wait wait = waits.get(name);
                if (wait == null || !wait.uid().equals(object.uid()) || wait.generation() != object.generation()) {
                    wait = new Wait(object.uid(), object.generation(), nowNs);
                }
                unfinished.put(name, wait);
                waited.put(
                        name,
                        new Snapshot.Waited(
                                Duration.ofNanos(nowNs - wait.sinceNs()), transports.freshSince(wait.sinceNs())));
            }
        });
        waits = unfinished;
        Map<String, List<ConfigMap>> maps = new TreeMap<>();
        published.forEach((namespace, cache) -> {
            if (cache.watching()) {
                maps.put(namespace, cache.all());
            }
        });
        return new Snapshot(properties, workload, hosts.all(), objects, policies.all(), maps, waited, Instant.now());
    }

    void make(Write write) {
        if (write instanceof Write.Enrol enrol) {
            transports.create(newObject(enrol));
        } else if (write instanceof Write.Label label) {
            hosts.setMetadata(label.host(), "labels", label.changes());
        } else if (write instanceof Write.SetTaints set) {
            hosts.replace(set.host(), Map.of("/spec/taints", set.taints()));
        } else if (write instanceof Write.SetCondition set) {
            hosts.patch(
                    set.host(),
                    "status",
                    PatchType.STRATEGIC_MERGE,
                    Map.of("status", Map.of("conditions", List.of(patch(set)))));
        } else if (write instanceof Write.Annotate annotate) {
            transports.setMetadata(annotate.node(), "annotations", annotate.changes());
        } else if (write instanceof Write.Assign assign) {
            setSpec(assign.node(), assign.assignment());
        } else if (write instanceof Write.Release release) {
            setSpec(release.node(), Map.of());
        } else if (write instanceof Write.SetStatus set) {
            transports.replace(set.node(), Map.of("/status", set.report()));
        } else if (write instanceof Write.Publish publish) {
            publish(publish.stored(), publish.wanted());
        } else if (write instanceof Write.Unpublish unpublish) {
            cacheOf(unpublish.stored()).delete(unpublish.stored());
        }
    }

    private void setSpec(NodeTransport node, Object spec) {
        Map<String, String> annotations = new TreeMap<>(node.getMetadata().getAnnotations());
        annotations.remove(NodeTransport.WITNESS_REQUEST);
        annotations.remove(NodeTransport.WITNESS_REPLY);
        transports.replace(node, Map.of("/spec", spec, "/metadata/annotations", annotations));
    }

    /** It is owned by its Node, so that Kubernetes deletes the two together. */
    private static NodeTransport newObject(Write.Enrol enrol) {
        NodeTransport object = new NodeTransport();
        object.getMetadata().setName(enrol.host().name());
        object.getMetadata().setAnnotations(enrol.annotations());
        object.addOwnerReference(enrol.host());
        return object;
    }

    private static Map<String, String> patch(Write.SetCondition set) {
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
