package dev.belfry.model.links;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Rail;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One rail's links as they are, beside their past. No rate is too low in itself: a rail is compared only with itself.
 *
 * @param unmanaged whether its link has been up for longer than the grace period, and no subnet manager has taken it
 */
public record RailLinks(Rail rail, Speeds now, RailHistory history, boolean unmanaged) {
    private static final String OR_ACCEPT = " If it is meant to be so, run belfry devices accept.";

    /** The ways in which it is worse than it has been. Jobs still run on it. */
    public List<Finding> degradation() {
        Speeds best = history.best();
        List<Finding> findings = new ArrayList<>();
        if (now.rateIsBelow(best)) {
            findings.add(degraded(
                    "The link of %s runs at %s, and has run at %s.".formatted(rail, now.rate(), best.rate()),
                    "Reseat or replace its cable, and check its switch port." + OR_ACCEPT));
        }
        if (now.pcieIsBelow(best)) {
            findings.add(degraded(
                    "The PCIe link of %s runs at %s, and has run at %s."
                            .formatted(rail.device(), now.pcie(), best.pcie()),
                    "Reseat the card and its riser, and look for AER errors in the kernel's log." + OR_ACCEPT));
        }
        if (history.drops().size() >= RailHistory.DROPS_OF_A_FLAPPING_PORT) {
            findings.add(degraded(
                    "The link of %s has gone down at least %d times since %s."
                            .formatted(
                                    rail,
                                    history.drops().size(),
                                    history.drops().get(0).truncatedTo(ChronoUnit.SECONDS)),
                    "Check its cable and its switch port. This clears by itself, or with belfry devices accept."));
        }
        return findings;
    }

    /** The fault of a port that is cabled, and that jobs cannot use. */
    public Optional<Finding> fault() {
        return Optional.of(Finding.error(
                                Code.PORT_DOWN,
                                "The link of " + rail + " is up, and no subnet manager has made the port active.",
                                "Start that fabric's subnet manager. If jobs should not use the port, leave it out of UCX_NET_DEVICES.")
                        .onDevice(rail.device()))
                .filter(finding -> unmanaged);
    }

    private Finding degraded(String message, String fix) {
        return Finding.warning(Code.RAIL_DEGRADED, message, fix).onDevice(rail.device());
    }
}
