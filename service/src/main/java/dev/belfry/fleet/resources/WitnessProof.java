package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a node has come with proving its assignment against a witness.
 *
 * @param offer its addresses under the new settings, until it has a result
 * @param reached the witness that it reached; empty if there was none to try
 * @param unreached those that it tried in vain
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record WitnessProof(
        @Nullable PeerOffer offer,
        @Required String reached,
        @Required List<String> unreached) {}
