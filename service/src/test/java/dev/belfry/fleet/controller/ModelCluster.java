package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.fleet.resources.Condition;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A cluster in memory: it stores what a plan asks for as the API server would, and its nodes answer when told to. */
final class ModelCluster {
    static final String OLD_DIGEST = "before";

    final Map<String, ClusterNode> hosts = new TreeMap<>();
    final Map<String, NodeTransport> transports = new TreeMap<>();
    final Set<String> podless = new HashSet<>();

    /** Every node that was given an assignment, in order. */
    final List<String> assigned = new ArrayList<>();

    final List<PolicyEvent> events = new ArrayList<>();
    final Map<String, ConfigMap> configMaps = new TreeMap<>();
    Workload workload = new Workload(Map.of(), null);

    /** False while the controller's watch is not known to be alive. */
    boolean heard = true;

    private final Map<String, ObjectNode> policies = new TreeMap<>();
    private final Map<String, String> shown = new HashMap<>();
    private ControllerProperties properties = properties("", List.of());
    private Planner planner = new Planner(properties);
    private long nowNs;
    private int versions;

    /** Enrolled nodes n0, n1 and so on. */
    ModelCluster(int nodes) {
        IntStream.range(0, nodes).forEach(i -> label("n" + i, Map.of()));
        settle();
    }

    private static ControllerProperties properties(String maxTainted, List<String> publishTo) {
        return new ControllerProperties("default", Duration.ofSeconds(15), List.of(), "", publishTo, maxTainted);
    }

    /** Another controller takes over, with these properties. */
    void configure(String maxTainted, String... publishTo) {
        properties = properties(maxTainted, List.of(publishTo));
        changeLeader();
    }

    void changeLeader() {
        planner = new Planner(properties);
        shown.clear();
    }

    /** Replaces a Node's labels. A Node that does not exist is made, with a UID of its own. */
    void label(String node, Map<String, String> labels) {
        hosts.computeIfAbsent(node, name -> {
                    ClusterNode host = new ClusterNode();
                    host.getMetadata().setName(name);
                    host.getMetadata().setUid(name + "-" + versions++);
                    return host;
                })
                .getMetadata()
                .setLabels(labels);
    }

    /** Creates a policy with the CRD's defaults, or edits one. {@code spec} is JSON members, with ' for ". */
    void policy(String name, String spec) {
        ObjectNode policy = policies.computeIfAbsent(name, key -> json("""
                'metadata': {'name': '%s', 'uid': 'u', 'resourceVersion': '1', 'generation': 0},
                'spec': {'nodeSelector': {}, 'settings': {'mmioMode': 'db'}, 'maxUnavailable': 1, 'soakSeconds': 30,
                         'timeoutSeconds': 300, 'verify': 'quick'}""".formatted(name)));
        policy.withObject("spec").setAll(json(spec));
        policy.withObject("metadata")
                .put("generation", policy.at("/metadata/generation").asLong() + 1);
    }

    void delete(String policy) {
        policies.remove(policy);
    }

    PolicyStatus status(String policy) {
        return read(policies.get(policy)).getStatus();
    }

    /** Plans and writes until nothing is left to write. */
    void settle() {
        for (int pass = 0; pass(Integer.MAX_VALUE) > 0; pass++) {
            assertThat(pass).as("passes before the controller came to rest").isLessThan(15);
        }
    }

    /** One pass of a controller that dies after {@code limit} writes. Tells how many it made. */
    int pass(int limit) {
        Plan plan = plan();
        List<Runnable> writes = new ArrayList<>();
        for (Plan.Step step : plan.steps()) {
            if (!step.status().equals(step.policy().getStatus())) {
                writes.add(() -> {
                    events.addAll(PolicyEvent.between(step.policy().getStatus(), step.status()));
                    policies.get(step.policy().name()).set("status", Json.MAPPER.valueToTree(step.status()));
                });
            }
            step.writes().forEach(write -> writes.add(() -> store(write)));
        }
        plan.housekeeping().stream().flatMap(List::stream).forEach(write -> writes.add(() -> store(write)));
        writes.stream().limit(limit).forEach(Runnable::run);
        return Math.min(limit, writes.size());
    }

    /** What the leader would do next. */
    Plan plan() {
        return planner.plan(observe(shown));
    }

    /** What a controller that had just started would do next. */
    Plan planAfresh() {
        return new Planner(properties).plan(observe(new HashMap<>()));
    }

    /** The planner gets copies, and only of the nodes that differ from what it was last {@code given}. */
    private ClusterState observe(Map<String, String> given) {
        Map<String, ClusterState.NodeObjects> changed = new HashMap<>();
        Stream.of(hosts, transports, given)
                .flatMap(map -> map.keySet().stream())
                .distinct()
                .toList()
                .forEach(name -> {
                    String host = Json.MAPPER.writeValueAsString(hosts.get(name));
                    String transport = Json.MAPPER.writeValueAsString(transports.get(name));
                    String all = host + transport + podless.contains(name);
                    if (!all.equals(given.put(name, all))) {
                        NodeTransport copy = Json.MAPPER.readValue(transport, NodeTransport.class);
                        if (copy != null) {
                            copy.getMetadata().setResourceVersion(String.valueOf(versions++));
                        }
                        changed.put(
                                name,
                                new ClusterState.NodeObjects(
                                        Json.MAPPER.readValue(host, ClusterNode.class), copy, !podless.contains(name)));
                    }
                });
        return new ClusterState(
                workload,
                policies.values().stream().map(ModelCluster::read).toList(),
                changed,
                properties.publishTo().stream()
                        .collect(Collectors.toMap(
                                namespace -> namespace, namespace -> List.copyOf(configMaps.values()))),
                Instant.EPOCH.plusNanos(nowNs),
                nowNs,
                sinceNs -> Duration.ofNanos(heard ? nowNs - sinceNs : 0));
    }

    private void store(Write write) {
        if (write instanceof Write.Enrol enrol) {
            String name = enrol.host().name();
            NodeTransport object = new NodeTransport();
            object.getMetadata().setName(name);
            object.getMetadata().setGeneration(1L);
            object.getMetadata().setUid("of-" + versions++);
            object.getMetadata()
                    .setAnnotations(changed(
                            enrol.annotations(),
                            Map.of(NodeTransport.NODE_UID, enrol.host().uid())));
            transports.put(name, object);
        } else if (write instanceof Write.Label label) {
            label(label.host().name(), changed(label.host().labels(), label.changes()));
        } else if (write instanceof Write.Annotate annotate) {
            annotate(annotate.node(), annotate.changes());
        } else if (write instanceof Write.SetTaints set) {
            hosts.get(set.host().name()).setSpec(new ClusterNode.Spec(set.taints()));
        } else if (write instanceof Write.SetCondition set) {
            hosts.get(set.host().name())
                    .setStatus(new ClusterNode.Status(
                            Stream.ofNullable(set.condition()).toList(), null));
        } else if (write instanceof Write.Publish publish) {
            configMaps.put(publish.wanted().getMetadata().getName(), publish.wanted());
        } else if (write instanceof Write.Unpublish unpublish) {
            configMaps.remove(unpublish.stored().getMetadata().getName());
        } else if (write instanceof Write.Assign assign) {
            assertThat(assign.assignment())
                    .as("a spec that a node can tell from the last")
                    .isNotEqualTo(assign.node().spec());
            assigned.add(assign.node().name());
            setSpec(assign.node().name(), assign.assignment());
            annotate(assign.node(), Map.of(NodeTransport.NODE_UID, assign.nodeUid()));
        } else if (write instanceof Write.RecordSetback record) {
            annotate(
                    record.node(),
                    Map.of(NodeTransport.SETBACK, record.setback().annotation()));
        } else if (write instanceof Write.Remove remove) {
            transports.remove(remove.node().name());
        } else if (write instanceof Write.Release release) {
            setSpec(release.node().name(), null);
        } else if (write instanceof Write.SetStatus set) {
            setStatus(set.node().name(), set.report());
        }
    }

    private void annotate(NodeTransport copy, Map<String, String> changes) {
        NodeTransport node = transports.get(copy.name());
        node.getMetadata().setAnnotations(changed(node.getMetadata().getAnnotations(), changes));
    }

    private static Map<String, String> changed(Map<String, String> old, Map<String, String> changes) {
        Map<String, String> values = new HashMap<>(old);
        values.putAll(changes);
        values.values().removeIf(String::isEmpty);
        return values;
    }

    private void setSpec(String node, NodeAssignment spec) {

        NodeTransport object = transports.get(node);
        object.setSpec(spec);
        annotate(
                object,
                Map.of(NodeTransport.WITNESS_REQUEST, "", NodeTransport.WITNESS_REPLY, "", NodeTransport.SETBACK, ""));
        object.getMetadata().setGeneration(object.generation() + 1);
    }

    private void setStatus(String node, NodeTransport.Report status) {
        transports.get(node).setStatus(status);
    }

    /** A node reports, and the controller has not yet seen it. */
    void report(String node, NodeState state, NodeCapabilities capabilities) {
        NodeTransport object = transports.get(node);
        boolean live = state == NodeState.APPLIED || state == NodeState.SOAKING;
        setStatus(
                node,
                new NodeTransport.Report(
                        object.generation(),
                        state,
                        state.failure() ? "doorbell_lost" : "",
                        state.failure() ? "No completion came." : "",
                        1L,
                        live ? object.spec().settingsDigest() : OLD_DIGEST,
                        capabilities,
                        object.report().features(),
                        object.report().verdict(),
                        null,
                        null,
                        object.report().witnessing(),
                        null,
                        null));
    }

    /** A node changes some members of its status, which are JSON with ' for ", and the controller acts on that. */
    void amend(String node, String members) {
        ObjectNode status = Json.MAPPER.valueToTree(transports.get(node).report());
        setStatus(node, Json.MAPPER.treeToValue(status.setAll(json(members)), NodeTransport.Report.class));
        settle();
    }

    void setReady(String node, boolean ready) {
        hosts.get(node).setStatus(ready(ready));
        settle();
    }

    static ClusterNode.Status ready(boolean ready) {
        return new ClusterNode.Status(
                List.of(new ClusterNode.Condition("Ready", ready ? "True" : "Unknown", null, null)), null);
    }

    void elapse(int seconds) {
        nowNs += TimeUnit.SECONDS.toNanos(seconds);
        settle();
    }

    void verdict(String outcome, String... nodes) {
        Stream.of(nodes)
                .forEach(node -> amend(
                        node, "'verdict': {'outcome': '%s', 'cause': 'device_lost on mlx5_1'}".formatted(outcome)));
    }

    /** Edits the policy p, and lets the controller act. */
    void edit(String spec) {
        policy("p", spec);
        settle();
    }

    PolicyStatus.Phase phase() {
        return status("p").phase();
    }

    Condition condition(String type) {
        return status("p").conditions().stream()
                .filter(each -> each.type().equals(type))
                .findFirst()
                .orElseThrow();
    }

    /** Each node reports in turn, and the controller acts on it. */
    void answer(NodeState state, String... nodes) {
        for (String node : nodes) {
            report(node, state, null);
            settle();
        }
    }

    List<String> underway() {
        return transports.values().stream()
                .filter(node -> node.state().underway() && hosts.containsKey(node.name()))
                .map(NodeTransport::name)
                .toList();
    }

    private static ObjectNode json(String members) {
        return (ObjectNode) Json.MAPPER.readTree("{" + members.replace('\'', '"') + "}");
    }

    private static TransportPolicy read(ObjectNode policy) {
        return Json.MAPPER.treeToValue(policy, TransportPolicy.class);
    }
}
