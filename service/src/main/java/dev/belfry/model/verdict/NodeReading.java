package dev.belfry.model.verdict;

import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import java.util.List;
import java.util.Map;

/**
 * The node as the agent last described it.
 *
 * @param leftAlone the cards that {@code belfry.devices} keeps Belfry away from
 * @param ports the state of each port in sysfs at that time
 * @param portsChanged whether sysfs now says otherwise
 */
public record NodeReading(Node node, List<Device> leftAlone, Map<Rail, String> ports, boolean portsChanged) {}
