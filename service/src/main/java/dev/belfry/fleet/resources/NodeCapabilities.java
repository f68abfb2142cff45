package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a policy may select nodes by. Null is unknown.
 *
 * @param blueFlame whether every selected device has it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NodeCapabilities(
        boolean simulated, boolean ls64, @Nullable Boolean blueFlame) {
    public static NodeCapabilities of(Node node, boolean simulated) {
        List<Device> devices = node.devices();
        Boolean blueFlame = null;
        if (devices.stream().anyMatch(Device::lacksBlueFlame)) {
            blueFlame = false;
        } else if (!devices.isEmpty() && devices.stream().allMatch(device -> device.blueflameSize() != null)) {
            blueFlame = true;
        }
        return new NodeCapabilities(
                simulated || node.simulated(), node.cpu().ls64().supported(), blueFlame);
    }
}
