package dev.belfry.fleet.node;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.fleet.resources.WitnessProof;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Settings;
import dev.belfry.runs.Run;
import dev.belfry.runs.Runs;
import dev.belfry.runs.peer.Offer;
import dev.belfry.runs.peer.OfferRequest;
import dev.belfry.runs.peer.Peers;
import dev.belfry.runs.peer.Regression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proves settings against the witnesses that the controller finds, one after another. No step waits for the witness,
 * and a restart of the service begins the trial again.
 */
final class WitnessTrial {
    private static final int WITNESSES_MAX = 3;

    /**
     * How long to wait for a witness's first message. A witness starts sending before its reply arrives here, so only
     * an unreachable one takes this long.
     */
    private static final int CONTACT_SECONDS_MAX = 10;

    /** @param witness null until the offer is connected */
    private record Exchange(
            Offer ours,
            PeerOffer carried,
            long offeredNs,
            @Nullable String witness) {}

    /** A run that failed under the new settings, kept for comparison with a second run under the settings in force. */
    private record Suspect(String witness, Run run) {}

    private final Peers peers;
    private final Runs runs;
    private final FleetProperties properties;

    private final List<String> unreached = new ArrayList<>();
    private final List<Finding> failures = new ArrayList<>();
    private @Nullable Exchange exchange;
    private @Nullable Suspect suspect;

    WitnessTrial(Peers peers, Runs runs, FleetProperties properties) {
        this.peers = peers;
        this.runs = runs;
        this.properties = properties;
    }

    /** Whether an offer is waiting for a reply or a result. */
    boolean open() {
        return exchange != null;
    }

    void reset() {
        withdraw();
        unreached.clear();
        failures.clear();
        suspect = null;
    }

    /**
     * Advances the trial without waiting. The result carries an offer until the trial has ended. Refuses if the
     * settings broke the traffic to every witness. What does not work under the settings in force either is not held
     * against them.
     *
     * @param reply the latest reply from a witness that the controller has copied to this node
     * @param probeAlone refuses if the settings fail on this node's own loopback, in which case no witness is to blame
     */
    WitnessProof step(Settings settings, @Nullable PeerOffer reply, Runnable probeAlone) {
        Exchange open = exchange;
        if (open == null) {
            return offer(settings);
        } else if (open.witness() != null) {
            Run run = runs.get(open.ours().run());
            return run.ended() ? judge(settings, open.witness(), run, probeAlone) : pending(open);
        } else if (System.nanoTime() - open.offeredNs()
                > properties.witnessWait().toNanos()) {
            // The witness is silent, or will have given up. A new offer makes the controller choose again.
            return offer(settings);
        } else if (reply == null || !reply.id().equals(open.carried().id())) {
            return pending(open);
        } else if (reply.node().isEmpty()) {
            return endUnproved();
        }
        return reply.addresses().isEmpty() ? tryAnother(settings, reply.node()) : connect(settings, open, reply);
    }

    private WitnessProof offer(Settings settings) {
        withdraw();
        int waitSeconds = (int) properties.witnessWait().toSeconds();
        Offer ours;
        try {
            ours = peers.offer(
                    OfferRequest.of(
                            suspect == null ? settings : null,
                            2 * waitSeconds,
                            Math.min(waitSeconds, CONTACT_SECONDS_MAX)),
                    PolicyHold.AUTHOR);
        } catch (Refusal refusal) {
            if (PolicyApplier.isTransient(refusal)) {
                throw refusal;
            }
            // Whether these settings, or a node with no rail, are acceptable is for the apply to say.
            return endUnproved();
        }
        var carried = new PeerOffer(UUID.randomUUID().toString(), properties.nodeName(), Addresses.pack(ours));
        exchange = new Exchange(ours, carried, System.nanoTime(), null);
        return pending(exchange);
    }

    private WitnessProof connect(Settings settings, Exchange open, PeerOffer reply) {
        try {
            peers.connect(open.ours().run(), Addresses.unpack(reply), null);
        } catch (Refusal refusal) {
            // The chart's simulated pods share no fabric and all have one address, so their failure to connect says
            // nothing about the settings.
            if (open.ours().simulated()) {
                return endUnproved();
            }
            failures.addAll(refusal.findings());
            return tryAnother(settings, reply.node());
        }
        exchange = new Exchange(open.ours(), open.carried(), open.offeredNs(), reply.node());
        return pending(open);
    }

    private WitnessProof judge(Settings settings, String witness, Run run, Runnable probeAlone) {
        exchange = null;
        Suspect earlier = suspect;
        if (earlier != null) {
            suspect = null;
            Regression regression = Regression.of(earlier.run(), run);
            if (regression.outcome() == Outcome.PASSED) {
                return new WitnessProof(null, earlier.witness(), List.copyOf(unreached));
            } else if (regression.outcome() == Outcome.FAILED) {
                failures.addAll(regression.findings());
            }
            return tryAnother(settings, earlier.witness());
        } else if (run.outcome() == Outcome.PASSED) {
            return new WitnessProof(null, witness, List.copyOf(unreached));
        } else if (run.outcome() == Outcome.FAILED) {
            if (failures.isEmpty()) {
                probeAlone.run();
            }
            suspect = new Suspect(witness, run);
            return offer(settings);
        }
        return tryAnother(settings, witness);
    }

    private WitnessProof tryAnother(Settings settings, String witness) {
        keepSuspectsFailure();
        if (!unreached.contains(witness)) {
            unreached.add(witness);
        }
        return unreached.size() < WITNESSES_MAX ? offer(settings) : endUnproved();
    }

    /**
     * Counts the suspect run as a failure. Without a second run under the settings in force, nothing shows that the new
     * settings were not the cause.
     */
    private void keepSuspectsFailure() {
        if (suspect != null) {
            failures.addAll(suspect.run().findings());
            unreached.add(suspect.witness());
            suspect = null;
        }
    }

    private WitnessProof endUnproved() {
        withdraw();
        keepSuspectsFailure();
        if (failures.isEmpty()) {
            return new WitnessProof(null, "", List.copyOf(unreached));
        }
        Finding first = Collections.min(failures, Comparator.comparing(Finding::severity));
        Finding summary = Finding.error(
                Code.PEER_UNREACHABLE,
                "With these settings it reached no witness, of " + Text.printable(String.join(", ", unreached)) + ". "
                        + first.message(),
                (unreached.size() == 1 ? "There was no other witness, so either node may be at fault. " : "")
                        + "Mend the node or the settings, then change the policy's retry. If the settings are meant to cut old from new, set witness: false.");
        throw new Refusal(
                Refusal.Kind.REFUSED,
                Stream.concat(Stream.of(summary), failures.stream()).toList());
    }

    private WitnessProof pending(Exchange open) {
        return new WitnessProof(open.carried(), "", List.copyOf(unreached));
    }

    private void withdraw() {
        if (exchange != null) {
            peers.withdraw(exchange.ours().run());
            exchange = null;
        }
    }
}
