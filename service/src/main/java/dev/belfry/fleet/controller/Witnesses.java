package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.fleet.resources.WitnessProof;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds each changing node of one policy a witness, and carries the addresses between the two. A witness serves one
 * node at a time. The state of an exchange is all in the two nodes' NodeTransports, and this class only indexes them.
 */
final class Witnesses {
    /** How many nodes may wait their turn at each unchanged witness before a changed one will do. */
    private static final int QUEUE_MAX = 8;

    /** How many exchanges are looked at in one plan. The rest of a larger wave wait their turn. */
    private static final int EXCHANGES_MAX = 2 * Plan.WRITES_MAX;

    /** The nodes that can be witnesses, of one kind: no exchange mixes simulated nodes with real ones. */
    private record Pool(Lineup unchanged, Lineup changed) {}

    private final RolloutTerms terms;
    private final Map<String, Member> members = new HashMap<>();
    private final Pool real = new Pool(new Lineup(), new Lineup());
    private final Pool simulated = new Pool(new Lineup(), new Lineup());

    /** By the id of its exchange, each node that has made an offer and has no result. */
    private final Map<String, Member> asking = new HashMap<>();

    /** By name, those of them that have had no reply. */
    private final NavigableMap<String, Member> unreplied = new TreeMap<>();

    /** By the id of an exchange, the names of the nodes that were asked to be its witness. */
    private final Map<String, Set<String>> asked = new HashMap<>();

    /** By name, the id of the last request that each node was given. */
    private final Map<String, String> requests = new HashMap<>();

    /** For each witness, how many nodes could not reach it. */
    private final Map<String, Integer> suspects = new HashMap<>();

    Witnesses(RolloutTerms terms) {
        this.terms = terms;
    }

    void add(Member member) {
        if (member.object() == null || member.lost()) {
            return;
        }
        members.put(member.name(), member);
        PeerOffer request = member.enrolled().witnessRequest();
        if (request != null) {
            requests.put(member.name(), request.id());
            asked.computeIfAbsent(request.id(), id -> new TreeSet<>()).add(member.name());
        }
        blamed(member).forEach(witness -> suspects.merge(witness, 1, Integer::sum));
        PeerOffer offer = offer(member);
        if (offer != null) {
            boolean replied = replied(member, offer.id());
            // A node that has timed out may be dead, so it holds its witness only until the reply is written.
            if (!replied || member.enrolled().state().underway()) {
                asking.put(offer.id(), member);
            }
            if (!replied) {
                unreplied.put(member.name(), member);
            }
        }
        if (fitToServe(member)) {
            Pool pool = poolOf(member);
            (terms.digest().equals(member.report().settingsDigest()) ? pool.changed() : pool.unchanged())
                    .add(member, 0, terms.spec().domain(member.labels()));
        }
    }

    void remove(String name) {
        Member member = members.remove(name);
        if (member == null) {
            return;
        }
        String request = requests.remove(name);
        if (request != null) {
            asked.computeIfPresent(request, (id, names) -> names.remove(name) && names.isEmpty() ? null : names);
        }
        blamed(member)
                .forEach(witness -> suspects.computeIfPresent(witness, (key, count) -> count == 1 ? null : count - 1));
        PeerOffer offer = offer(member);
        if (offer != null) {
            asking.remove(offer.id());
        }
        unreplied.remove(name);
        poolOf(member).unchanged().remove(name);
        poolOf(member).changed().remove(name);
    }

    /** Whether a node is some other's witness, and so must stay as it is. */
    boolean serving(Member member) {
        Member node = asking.get(requests.get(member.name()));
        return node != null && node.enrolled().state().underway();
    }

    List<Write> writes() {
        List<Write> writes = new ArrayList<>();
        Set<String> chosen = new HashSet<>();
        unreplied.values().stream().limit(EXCHANGES_MAX).forEach(node -> {
            String id = requireNonNull(offer(node)).id();
            List<Member> witnesses = asked.getOrDefault(id, Set.of()).stream()
                    .map(name -> requireNonNull(members.get(name)))
                    .toList();
            Optional<PeerOffer> answer = witnesses.stream()
                    .flatMap(witness -> Stream.ofNullable(answer(witness, id)))
                    .findFirst();
            if (answer.isPresent()) {
                writes.add(carry(node, NodeTransport.WITNESS_REPLY, answer.get()));
            } else if (witnesses.stream().noneMatch(Witnesses::fitToServe)) {
                ask(node, chosen).ifPresent(writes::add);
            }
        });
        return writes;
    }

    /**
     * The write that asks a witness to serve the node, or tells the node that there is none. Empty while the node has
     * to wait for a busy witness. {@code chosen} are the witnesses that this plan has taken already.
     */
    private Optional<Write> ask(Member node, Set<String> chosen) {
        WitnessProof proof = requireNonNull(node.report().witness());
        PeerOffer offer = requireNonNull(proof.offer());
        Pool pool = poolOf(node);
        Predicate<Member> untried = member -> !proof.unreached().contains(member.name()) && willing(member);
        Predicate<Member> free = member -> !chosen.contains(member.name()) && !serving(member);
        boolean longQueue = asking.size() > pool.unchanged().size() * QUEUE_MAX;
        boolean waits = false;
        // A witness that some node could not reach is the last resort.
        for (boolean suspect : List.of(false, true)) {
            Predicate<Member> suits = untried.and(member -> suspects.containsKey(member.name()) == suspect);
            for (Lineup lineup : List.of(pool.unchanged(), pool.changed())) {
                Optional<Member> witness = nearest(lineup, node, suits.and(free));
                if (witness.isPresent()) {
                    chosen.add(witness.get().name());
                    return Optional.of(carry(witness.get(), NodeTransport.WITNESS_REQUEST, offer));
                }
                waits |= nearest(lineup, node, suits).isPresent();
                if (waits && !(longQueue && lineup == pool.unchanged())) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(carry(node, NodeTransport.WITNESS_REPLY, new PeerOffer(offer.id(), "", "")));
    }

    /** A policy may span fabrics. Nodes in one rack, or with neighbouring names, are the likeliest to share one. */
    private Optional<Member> nearest(Lineup lineup, Member node, Predicate<Member> filter) {
        return lineup.nearest(terms.spec().domain(node.labels()), node.name(), filter);
    }

    private static boolean fitToServe(Member member) {
        NodeState state = member.enrolled().state();
        return member.deferral() == null
                && member.report().verdict() != null
                && !member.report().verdictFailed()
                && !member.conflicted()
                && !state.failure()
                && state != NodeState.APPLYING;
    }

    /** False for a node that declined its last request or left it unanswered, and for one held by a node that timed out. */
    private boolean willing(Member member) {
        String request = requests.get(member.name());
        if (request == null) {
            return true;
        }
        PeerOffer answer = answer(member, request);
        return asking.containsKey(request)
                ? serving(member) && (answer == null || !answer.addresses().isEmpty())
                : answer != null && !answer.addresses().isEmpty();
    }

    private Pool poolOf(Member member) {
        return member.report().simulated() ? simulated : real;
    }

    /** The node's proof of this rollout's settings, if it has begun one. */
    private @Nullable WitnessProof proof(Member member) {
        return terms.assigned(member) && member.enrolled().answered()
                ? member.report().witness()
                : null;
    }

    private @Nullable PeerOffer offer(Member member) {
        WitnessProof proof = proof(member);
        return proof == null ? null : proof.offer();
    }

    /** The witnesses that the node could not reach. If it reached none at all, the fault is more likely its own. */
    private List<String> blamed(Member member) {
        WitnessProof proof = proof(member);
        return proof == null || member.enrolled().state() == NodeState.FAILED ? List.of() : proof.unreached();
    }

    private static @Nullable PeerOffer answer(Member witness, String id) {
        PeerOffer answer = witness.report().witnessing();
        return answer != null && answer.id().equals(id) ? answer : null;
    }

    private static boolean replied(Member node, String id) {
        PeerOffer reply = node.enrolled().witnessReply();
        return reply != null && reply.id().equals(id);
    }

    private static Write carry(Member to, String annotation, PeerOffer offer) {
        return new Write.Annotate(to.enrolled(), Map.of(annotation, offer.annotation()));
    }
}
