package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.fleet.resources.ClusterResource;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The little that the controller reads of a Kubernetes Node. Whole ones would fill the heap in a large cluster. */
@Group("")
@Version("v1")
@Kind("Node")
final class ClusterNode extends ClusterResource<ClusterNode.Spec, ClusterNode.Status> {
    /** NVIDIA's Network Operator sets it to "true" while a node has no driver. */
    private static final String DRIVER_WAIT = "network.nvidia.com/operator.mofed.wait";

    record Spec(@Nullable List<Taint> taints) {}

    record Status(
            @Nullable List<Condition> conditions, @Nullable Map<String, String> allocatable) {}

    record Condition(
            String type,
            String status,
            @Nullable String reason,
            @Nullable String message) {}

    /** Interns the labels, since Node Feature Discovery gives each node a hundred, and most are the same on all. */
    @Override
    public void trim() {
        super.trim();
        getMetadata().setAnnotations(Map.of());
        getMetadata()
                .setLabels(labels().entrySet().stream()
                        .collect(Collectors.toUnmodifiableMap(
                                label -> label.getKey().intern(),
                                label -> label.getValue().intern())));
    }

    /** A node whose kubelet has not spoken yet counts as ready. */
    boolean ready() {
        return condition("Ready")
                .filter(ready -> !ready.status().equals("True"))
                .isEmpty();
    }

    boolean driverReloading() {
        return "true".equals(labels().get(DRIVER_WAIT));
    }

    Map<String, String> labels() {
        return getMetadata().getLabels();
    }

    List<Taint> taints() {
        return spec == null ? List.of() : requireNonNullElse(spec.taints(), List.of());
    }

    Map<String, String> allocatable() {
        return status == null ? Map.of() : requireNonNullElse(status.allocatable(), Map.of());
    }

    Optional<Condition> condition(String type) {
        return Optional.ofNullable(status).map(Status::conditions).stream()
                .flatMap(List::stream)
                .filter(condition -> condition.type().equals(type))
                .findFirst();
    }

    boolean matches(Map<String, String> selector, List<NodeSelectorRequirement> expressions) {
        return selector.entrySet().stream().allMatch(each -> each.getValue().equals(lastingLabel(each.getKey())))
                && expressions.stream().allMatch(each -> satisfies(lastingLabel(each.getKey()), each));
    }

    /**
     * A label's value, ignoring a driver reload. Sites select by {@link #DRIVER_WAIT} to keep pods off a node during a
     * reload, and the node must stay in the fleet and in its policy meanwhile.
     */
    private @Nullable String lastingLabel(String key) {
        return key.equals(DRIVER_WAIT) && driverReloading() ? "false" : labels().get(key);
    }

    /** Judges a requirement as the scheduler does. {@code value} is null if the node lacks the label or field. */
    static boolean satisfies(@Nullable String value, NodeSelectorRequirement requirement) {
        List<String> values = requirement.getValues();
        return switch (requirement.getOperator()) {
            case "In" -> value != null && values.contains(value);
            case "NotIn" -> value == null || !values.contains(value);
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> less(values.get(0), value);
            case "Lt" -> less(value, values.get(0));
            default -> false;
        };
    }

    private static boolean less(@Nullable String left, @Nullable String right) {
        try {
            return left != null && right != null && Long.parseLong(left) < Long.parseLong(right);
        } catch (NumberFormatException notNumbers) {
            return false;
        }
    }
}
