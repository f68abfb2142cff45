package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.store.revisions.Verify;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Settings for a set of nodes, and how to roll them out. */
@Group("belfry.dev")
@Version("v1alpha1")
public final class TransportPolicy extends ClusterResource<TransportPolicy.Spec, PolicyStatus> {
    /**
     * The spec. The CRD supplies the defaults.
     *
     * @param maxUnavailable a {@link Quota}, as are {@code canaryNodes} and {@code maxFailures}
     * @param retry any change to it tries the failed nodes again
     */
    public record Spec(
            Map<String, String> nodeSelector,
            List<NodeSelectorRequirement> matchExpressions,
            ParsedSettings settings,
            String maxUnavailable,
            @Nullable String canaryNodes,
            @Nullable String maxFailures,
            @Nullable String topologyKey,
            Boolean witness,
            int soakSeconds,
            int timeoutSeconds,
            Verify verify,
            boolean paused,
            boolean revertOnFailure,
            int retry) {

        /** A CRD from the first release supplies no default for the fields that it lacks. */
        public Spec {
            nodeSelector = requireNonNullElse(nodeSelector, Map.of());
            matchExpressions = requireNonNullElse(matchExpressions, List.of());
            witness = requireNonNullElse(witness, true);
        }

        /** How many nodes may be changing at once. Without {@code maxFailures}, failed nodes count too. */
        public int budget(int selected) {
            return Math.max(1, Quota.of(maxUnavailable, selected));
        }

        /** How many nodes must have the settings before a wave may be larger than that. */
        public int canaries(int selected) {
            return canaryNodes == null ? 0 : Math.max(1, Quota.of(canaryNodes, selected));
        }

        /** How many nodes may fail without stopping the rollout. */
        public int failuresAllowed(int selected) {
            return maxFailures == null ? budget(selected) - 1 : Quota.of(maxFailures, selected);
        }

        /** The rack or zone of a node with these labels. Nodes that lack the label make up one of their own. */
        public String domain(Map<String, String> labels) {
            return topologyKey == null ? "" : labels.getOrDefault(topologyKey, "");
        }
    }

    /** Settings read as strictly as a settings file. They are empty if there are {@code mistakes}. */
    public record ParsedSettings(Settings value, List<Finding> mistakes) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static ParsedSettings of(JsonNode settings) {
            try {
                return new ParsedSettings(
                        SettingsPatch.readSettings(Json.MAPPER.writeValueAsBytes(settings)), List.of());
            } catch (Refusal refusal) {
                return new ParsedSettings(Settings.NONE, refusal.findings());
            }
        }
    }

    public Settings settings() {
        return spec.settings().value();
    }

    public List<Finding> mistakes() {
        return spec.settings().mistakes();
    }
}
