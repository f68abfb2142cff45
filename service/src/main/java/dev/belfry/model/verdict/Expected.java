package dev.belfry.model.verdict;

import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Rail;
import java.util.Map;

/**
 * The rails that a node should have.
 *
 * @param rails each with its device as it was last known
 * @param none whether the site has said that the node need have no active rail
 * @param count how many rails the site has said must be active, whatever their names; else 0
 */
public record Expected(Map<Rail, Device> rails, boolean none, int count) {
    public Expected(Map<Rail, Device> rails, boolean none) {
        this(rails, none, 0);
    }
}
