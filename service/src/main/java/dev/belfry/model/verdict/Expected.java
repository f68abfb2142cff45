package dev.belfry.model.verdict;

import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Rail;
import java.util.Map;

/**
 * The rails that a node should have.
 *
 * @param rails each with its device as it was last known
 * @param none whether the site has said that the node need have no active rail
 */
public record Expected(Map<Rail, Device> rails, boolean none) {}
