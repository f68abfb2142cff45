package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.store.revisions.Verify;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Settings for a set of nodes, and how to roll them out. */
@Group("belfry.dev")
@Version("v1alpha1")
@ShortNames("tp")
@Categories("belfry")
@JsonClassDescription("UCX settings for a set of nodes, rolled out wave by wave.")
public final class TransportPolicy extends ClusterResource<TransportPolicy.Spec, PolicyStatus> {
    /** The API server supplies the defaults. {@code maxUnavailable}, {@code canaryNodes} and {@code maxFailures} are {@link Quota}s. */
    @ValidationRule(
            value = "has(self.nodeSelector) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",
            fieldPath = ".nodeSelector",
            reason = "FieldValueRequired",
            message = "give labels, or matchExpressions, or {} for every node")
    public record Spec(
            @JsonPropertyDescription(
                    "Labels that a node must have, as in a pod. {} selects every node that runs Belfry.")
            Map<String, String> nodeSelector,

            @JsonPropertyDescription(
                    "Further requirements on a node's labels, as in a pod's node affinity. All must hold.")
            @Size(max = 32)
            List<NodeSelectorRequirement> matchExpressions,

            @JsonPropertyDescription("As in a settings file. An omitted key is not published.")
            @Required
            @SchemaFrom(type = Settings.class)
            ParsedSettings settings,

            @JsonPropertyDescription("How many nodes may be changing at once, as a number or a percentage.")
            String maxUnavailable,

            @JsonPropertyDescription(
                    "The size of the first wave, by default 1. No wave is larger until that many nodes have the settings.")
            @Nullable
            String canaryNodes,

            @JsonPropertyDescription("How many nodes may fail, by default none. One more stops the rollout.") @Nullable
            String maxFailures,

            @JsonPropertyDescription(
                    "A node label, such as topology.kubernetes.io/zone. A wave's nodes all have one value of it.")
            @Size(min = 1, max = 317)
            @Nullable
            String topologyKey,

            @JsonPropertyDescription(
                    "Each node must reach an unchanged node with the settings before it publishes them.")
            @Default("true")
            Boolean witness,

            @JsonPropertyDescription(
                    "How long each node runs with the settings before it probes them again and is done.")
            @Min(0)
            @Max(604800)
            @Default("30")
            int soakSeconds,

            @JsonPropertyDescription("How long a node may take to answer, not counting the soak.")
            @Min(1)
            @Max(604800)
            @Default("300")
            int timeoutSeconds,

            @JsonPropertyDescription("The probe that each node runs.") @Default("quick")
            Verify verify,

            @JsonPropertyDescription("Begins no further node. Those that have begun finish.") @Default("false")
            boolean paused,

            @JsonPropertyDescription(
                    "When the rollout stops, puts the changed nodes back to the last settings that completed.")
            @Default("false")
            boolean revertOnFailure,

            @JsonPropertyDescription("Change it to try the failed and reverted nodes again.")
            @Min(0)
            @Max(Integer.MAX_VALUE)
            @Default("0")
            int retry) {

        /** Supplies the defaults that an earlier release's CRD lacks, since Helm never upgrades a CRD. */
        public Spec {
            nodeSelector = requireNonNullElse(nodeSelector, Map.of());
            matchExpressions = requireNonNullElse(matchExpressions, List.of());
            witness = requireNonNullElse(witness, true);
        }

        /** How many nodes may be changing at once. */
        public int budget(int selected) {
            return Math.max(1, Quota.of(maxUnavailable, selected));
        }

        /**
         * The size of the first wave ({@code canaryNodes}). No wave is larger until that many nodes have the settings.
         */
        public int canaries(int selected) {
            return canaryNodes == null ? 1 : Math.max(1, Quota.of(canaryNodes, selected));
        }

        /** How many nodes may fail without stopping the rollout. */
        public int failuresAllowed(int selected) {
            return maxFailures == null ? 0 : Quota.of(maxFailures, selected);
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
