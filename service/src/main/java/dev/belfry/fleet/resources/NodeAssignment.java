package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.settings.Settings;
import dev.belfry.store.revisions.Verify;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.util.StdConverter;

/**
 * A NodeTransport's spec: what the controller asks of one node. A node under no policy has none.
 *
 * @param requires the {@link Features} without which a node must refuse it
 * @param witness reach another node with the settings before publishing them
 * @param retry the policy's {@code retry} when this was written
 * @param revert go back to the settings that these replaced
 */
public record NodeAssignment(
        String policy,
        @JsonDeserialize(converter = Understood.class) Settings settings,
        String settingsDigest,
        List<String> requires,
        Verify verify,
        boolean witness,
        int soakSeconds,
        int wave,
        int retry,
        boolean revert) {

    public NodeAssignment {
        requires = requireNonNullElse(requires, List.of());
    }

    /** Settings that this release cannot read become none. They then fail the digest's check, and break no watch. */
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
        return new NodeAssignment(policy, settings, settingsDigest, List.of(), verify, false, 0, wave, retry, true);
    }
}
