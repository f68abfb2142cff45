package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.fleet.resources.WitnessProof;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds each changing node of one policy a witness, and carries the addresses between the two. A witness serves one
 * node at a time. All that is known of an exchange is in the two objects.
 */
final class Witnesses {
    /** How many nodes may wait their turn at each witness before a worse one will do. An exchange takes a second or two. */
    private static final int QUEUE_MAX = 8;

    private enum Rank {
        UNCHANGED,
        CHANGED,
        /** Some node could not reach it. */
        SUSPECT
    }

    private final TransportPolicy.Spec spec;
    private final String digest;
    private final List<Target> targets;

    /** By the id of its exchange, each node that has made an offer and has no result. */
    private final Map<String, Target> asking = new LinkedHashMap<>();

    /** The witnesses that some node could not reach. */
    private final Set<String> suspects = new HashSet<>();

    Witnesses(TransportPolicy policy, String digest, List<Target> targets) {
        this.spec = policy.getSpec();
        this.digest = digest;
        this.targets =
                targets.stream().filter(target -> target.object() != null).toList();
        for (Target target : this.targets) {
            NodeTransport object = target.enrolled();
            WitnessProof proof = object.report().witness();
            if (proof != null
                    && object.answered()
                    && object.spec() != null
                    && object.spec().belongsTo(policy.name(), digest)) {
                // A node that reached no witness at all is itself the likelier fault.
                if (object.state() != NodeState.FAILED) {
                    suspects.addAll(proof.unreached());
                }
                // A node that has timed out may be dead, so its exchange counts only until the reply is written.
                if (proof.offer() != null
                        && (object.state().underway()
                                || !replied(target, proof.offer().id()))) {
                    asking.put(proof.offer().id(), target);
                }
            }
        }
    }

    /** Whether a node is some other's witness, and so must stay as it is. */
    boolean serving(Target target) {
        return askedBy(target)
                .filter(node -> node.enrolled().state().underway())
                .isPresent();
    }

    private Optional<Target> askedBy(Target witness) {
        return Optional.ofNullable(asking.isEmpty() ? null : witness.enrolled().witnessRequest())
                .map(request -> asking.get(request.id()));
    }

    List<Write> writes() {
        if (asking.isEmpty()) {
            return List.of();
        }
        Map<String, Target> asked = new HashMap<>();
        List<Target> able = new ArrayList<>();
        for (Target target : targets) {
            PeerOffer request = target.enrolled().witnessRequest();
            boolean canServe = canServe(target, request);
            // Nobody waits for a witness that is held by a node that has timed out.
            if (canServe && (askedBy(target).isEmpty() || serving(target))) {
                able.add(target);
            }
            if (request != null
                    && asking.containsKey(request.id())
                    && (canServe || answer(target, request.id()) != null)) {
                asked.put(request.id(), target);
            }
        }
        Set<String> busy = asked.values().stream().map(Target::name).collect(Collectors.toSet());
        List<Write> writes = new ArrayList<>();
        asking.forEach((id, node) -> {
            Target witness = asked.get(id);
            if (replied(node, id)) {
                return;
            } else if (witness == null) {
                ask(node, able, busy).ifPresent(writes::add);
            } else if (answer(witness, id) != null) {
                writes.add(carry(node, NodeTransport.WITNESS_REPLY, requireNonNull(answer(witness, id))));
            }
        });
        return writes;
    }

    /** A node that declined, or that left its last request unanswered, is passed over. */
    private boolean canServe(Target target, @Nullable PeerOffer request) {
        if (target.deferral() != null
                || !(target.atRest() || target.enrolled().state() == NodeState.SOAKING)
                || target.conflicted()
                || target.report().verdictFailed()
                || !target.report().features().contains(Features.WITNESS)) {
            return false;
        } else if (request == null) {
            return true;
        }
        PeerOffer answer = answer(target, request.id());
        return answer == null
                ? asking.containsKey(request.id())
                : !answer.addresses().isEmpty();
    }

    /** Empty while the node has to wait for a witness that is busy. */
    private Optional<Write> ask(Target node, List<Target> able, Set<String> busy) {
        WitnessProof proof = requireNonNull(node.report().witness());
        PeerOffer offer = requireNonNull(proof.offer());
        List<Target> untried = able.stream()
                .filter(target -> !proof.unreached().contains(target.name())
                        && target.report().simulated() == node.report().simulated())
                .toList();
        if (untried.isEmpty()) {
            return Optional.of(carry(node, NodeTransport.WITNESS_REPLY, new PeerOffer(offer.id(), "", "")));
        }
        Rank best =
                untried.stream().map(this::rank).min(Comparator.naturalOrder()).orElseThrow();
        long equals = untried.stream().filter(target -> rank(target) == best).count();
        Rank worst = best == Rank.UNCHANGED && asking.size() > equals * QUEUE_MAX ? Rank.CHANGED : best;
        Optional<Target> chosen = untried.stream()
                .filter(target -> !busy.contains(target.name()) && rank(target).compareTo(worst) <= 0)
                .min(Comparator.comparing(this::rank).thenComparing(nearestTo(node)));
        chosen.ifPresent(witness -> busy.add(witness.name()));
        return chosen.map(witness -> carry(witness, NodeTransport.WITNESS_REQUEST, offer));
    }

    /** A policy may span fabrics. Nodes in one rack, or with neighbouring names, are the likeliest to share one. */
    private Comparator<Target> nearestTo(Target node) {
        String domain = spec.domain(node.host().labels());
        int place = place(node);
        return Comparator.comparing(
                        (Target other) -> !spec.domain(other.host().labels()).equals(domain))
                .thenComparing(other -> Math.abs(place(other) - place));
    }

    private int place(Target target) {
        return Collections.binarySearch(targets, target, Comparator.comparing(Target::name));
    }

    private Rank rank(Target target) {
        if (suspects.contains(target.name())) {
            return Rank.SUSPECT;
        }
        return digest.equals(target.report().settingsDigest()) ? Rank.CHANGED : Rank.UNCHANGED;
    }

    private static @Nullable PeerOffer answer(Target witness, String id) {
        PeerOffer answer = witness.report().witnessing();
        return answer != null && answer.id().equals(id) ? answer : null;
    }

    private static boolean replied(Target node, String id) {
        PeerOffer reply = node.enrolled().witnessReply();
        return reply != null && reply.id().equals(id);
    }

    private static Write carry(Target to, String annotation, PeerOffer offer) {
        return new Write.Annotate(to.enrolled(), Map.of(annotation, offer.annotation()));
    }
}
