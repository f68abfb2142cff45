package dev.belfry.fleet.controller;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.Requests;
import dev.belfry.common.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belfry.controller} properties.
 *
 * @param namespace where the lease is
 * @param leaseDuration how long a dead leader's successor waits
 * @param nodeSelector the {@code key=value} labels of the nodes that run Belfry; when empty, all do
 * @param daemonSet the name of Belfry's DaemonSet, in {@code namespace}. It narrows the nodes further, and its pods
 *     show which can be changed
 * @param publishTo the namespaces that get each policy's ConfigMap
 * @param maxTainted how many nodes a failed verdict may taint; when empty, a verdict touches no Node
 */
@ConfigurationProperties("belfry.controller")
record ControllerProperties(
        @DefaultValue("default") String namespace,
        @DefaultValue("15s") Duration leaseDuration,
        @DefaultValue List<String> nodeSelector,
        @DefaultValue("") String daemonSet,
        @DefaultValue List<String> publishTo,
        @DefaultValue("") String maxTainted) {
    ControllerProperties {
        Requests.atLeast("belfry.controller.lease-duration", leaseDuration, 3000);
        if (!maxTainted.matches("|0|[1-9]\\d{0,5}|(100|[1-9]\\d?)%")) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "belfry.controller.max-tainted cannot be " + Text.quote(maxTainted) + ".",
                    "Write a number, or a percentage from 1% to 100%.");
        }
        for (String label : nodeSelector) {
            if (label.indexOf('=') < 1) {
                throw Refusal.of(
                        Code.BAD_VALUE,
                        "belfry.controller.node-selector cannot hold " + Text.quote(label) + ".",
                        "Write key=value, with commas between them.");
            }
        }
    }

    Map<String, String> scope() {
        return nodeSelector.stream()
                .map(label -> label.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, last) -> last));
    }
}
