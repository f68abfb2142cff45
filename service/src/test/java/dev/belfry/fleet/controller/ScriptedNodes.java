package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.Passes;
import dev.belfry.fleet.client.ResourceCache;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.fleet.resources.WitnessProof;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;

/** Plays every node of a fleet. Each makes the status writes of a real node that has a witness and soaks, but at once. */
final class ScriptedNodes {
    /** As long as those of a node with eight rails. */
    private static final String ADDRESSES = "a".repeat(1500);

    private static final NodeVerdict PASSED =
            new NodeVerdict("passed", null, false, false, 24, 24, "All 24 combinations have passed.");

    private ScriptedNodes() {}

    /** Plays until the result is closed. */
    static Passes play(Connection cluster) {
        Passes passes = new Passes("scripted-nodes");
        var objects = cluster.watch(NodeTransport.class, passes::wake);
        passes.start(() -> {
            new TreeSet<>(objects.takeChanged())
                    .parallelStream()
                            .map(objects::get)
                            .filter(object -> object != null && hasNews(object))
                            .forEach(object -> write(objects, object));
            return Duration.ofMinutes(1);
        });
        return passes;
    }

    private static void write(ResourceCache<NodeTransport> objects, NodeTransport object) {
        try {
            objects.replace(object, Map.of("/status", nextReport(object)));
        } catch (KubernetesClientException overtaken) {
            // The watch will deliver the newer object. The audit log has counted this write.
        }
    }

    private static boolean hasNews(NodeTransport object) {
        PeerOffer request = object.witnessRequest();
        PeerOffer answer = object.report().witnessing();
        return !object.answered()
                || object.state() == NodeState.SOAKING
                || (object.state() == NodeState.APPLYING && object.witnessReply() != null)
                || (request != null && (answer == null || !answer.id().equals(request.id())));
    }

    private static NodeTransport.Report nextReport(NodeTransport object) {
        NodeState state = object.state();
        WitnessProof proof = object.report().witness();
        String digest = requireNonNullElse(object.report().settingsDigest(), Settings.NONE.digest());
        if (state == NodeState.APPLYING && !object.answered()) {
            proof = new WitnessProof(
                    new PeerOffer(UUID.randomUUID().toString(), object.name(), ADDRESSES), "", List.of());
        } else if (state == NodeState.APPLYING && object.witnessReply() != null) {
            state = NodeState.SOAKING;
            proof = new WitnessProof(null, object.witnessReply().node(), List.of());
            digest = object.spec().settingsDigest();
        } else if (state == NodeState.SOAKING) {
            state = NodeState.APPLIED;
        }
        PeerOffer request = object.witnessRequest();
        var modes = new NodeTransport.Modes(List.of("bf_post", "bf_post_mt"), List.of("generic"));
        Map<String, NodeTransport.Modes> resolved =
                LowerCaseEnum.all(Transport.class).stream().collect(Collectors.toMap(word -> word, word -> modes));
        return new NodeTransport.Report(
                        0,
                        state,
                        "",
                        "",
                        1L,
                        digest,
                        new NodeCapabilities(true, false, true),
                        Features.ALL,
                        PASSED,
                        resolved,
                        proof,
                        request == null ? null : new PeerOffer(request.id(), object.name(), ADDRESSES),
                        null,
                        null)
                .with(state, "", "", object.since(Instant.now()));
    }
}
