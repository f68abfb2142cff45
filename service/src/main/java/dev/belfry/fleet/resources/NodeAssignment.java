package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.belfry.model.settings.Settings;
import dev.belfry.store.revisions.Verify;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.util.StdConverter;

/** A NodeTransport's spec. */
@JsonClassDescription("What the controller asks of one node. Empty while the node is under no policy.")
@ValidationRule(
        value = "!has(self.policy) || (has(self.settings) && has(self.settingsDigest) && has(self.verify))",
        message = "only the controller writes this; use a TransportPolicy")
public record NodeAssignment(
        String policy,
        @JsonDeserialize(converter = Understood.class) Settings settings,

        @JsonPropertyDescription("The node refuses settings that it does not read as having this digest.")
        String settingsDigest,

        @JsonPropertyDescription("The features without which the node must refuse.")
        List<String> requires,

        Verify verify,

        @JsonPropertyDescription("Reach another node with the settings before publishing them.")
        boolean witness,

        int soakSeconds,
        int wave,

        @JsonPropertyDescription("The policy's retry when this was written.")
        int retry,

        @JsonPropertyDescription("Go back to the settings that the node had before any rollout that did not complete.")
        boolean revert,

        @JsonPropertyDescription("The policy's generation when this was written.")
        long policyGeneration,

        @JsonPropertyDescription(
                "The policy's last generation whose settings completed. A revert goes past any later ones.")
        long completedGeneration,

        @JsonPropertyDescription("Whether the node may have such later settings already.")
        boolean replacesUnfinished,

        @JsonPropertyDescription("Whether the node's verdict had failed already, so that the settings are not blamed.")
        boolean verdictFailedBefore) {

    public NodeAssignment {
        requires = requireNonNullElse(requires, List.of());
    }

    /**
     * Reads settings that this release does not understand as empty. The node then refuses them because their digest
     * differs, whereas an exception here would break the watch.
     */
    static final class Understood extends StdConverter<JsonNode, Settings> {
        @Override
        public Settings convert(JsonNode settings) {
            return TransportPolicy.ParsedSettings.of(settings).value();
        }
    }

    /** Whether this is part of the rollout of these settings by that policy. */
    public boolean belongsTo(String policyName, String digest) {
        return policy.equals(policyName) && settingsDigest.equals(digest);
    }

    public NodeAssignment reverted() {
        return new NodeAssignment(
                policy,
                settings,
                settingsDigest,
                List.of(),
                verify,
                false,
                0,
                wave,
                retry,
                true,
                policyGeneration,
                completedGeneration,
                replacesUnfinished,
                verdictFailedBefore);
    }
}
