package dev.belfry.shell;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.agent.Device;
import dev.belfry.apply.Config;
import dev.belfry.effective.Effective;
import dev.belfry.findings.Finding;
import dev.belfry.platform.Node;
import dev.belfry.text.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The node at one moment, for {@code status} and {@code watch}.
 *
 * @param node null, like {@code effective}, while the service cannot tell; the findings then say why
 */
record Status(
        URI url,
        Config config,
        @Nullable Reply node,
        @Nullable Reply effective,
        List<Finding> findings) {
    static Status read(Client client) {
        Config config = client.get("/config").as(Config.class);
        try {
            Reply node = client.get("/node");
            Reply effective = client.get("/config/effective");
            return new Status(client.url(), config, node, effective, effective.list("findings", Finding.class));
        } catch (Failure failure) {
            if (failure.exitStatus() == Exit.UNREACHABLE) {
                throw failure;
            }
            return new Status(client.url(), config, null, null, failure.findings());
        }
    }

    ObjectNode json() {
        ObjectNode json = Json.MAPPER.createObjectNode().put("url", url.toString());
        json.set("simulated", node == null ? null : node.json().get("simulated"));
        json.setAll(Json.MAPPER.<ObjectNode>valueToTree(config));
        json.set("node", node == null ? null : node.json());
        json.set("effective", effective == null ? null : effective.json());
        return json.putPOJO("findings", findings);
    }

    void show(Output out) {
        Table facts = new Table();
        if (node != null) {
            describe(node.as(Node.class), facts);
        }
        facts.row(
                "revision",
                config.revision() == 0
                        ? "0, nothing is set yet"
                        : config.revision() + ", published in " + config.file());
        out.table(facts);
        if (effective != null) {
            out.gap();
            out.table(EffectiveTables.summary(effective.as(Effective.class)));
        }
        if (!findings.isEmpty()) {
            out.gap();
            out.findings(findings);
        }
    }

    private void describe(Node node, Table facts) {
        facts.row("service", url + ", agent " + node.agent().state().word());
        facts.row("cpu", node.cpu().arch() + (node.cpu().ls64().supported() ? " with LS64" : ", no LS64"));
        for (Device device : node.devices()) {
            facts.row("device", (device.simulated() ? Style.NOTICE : Style.PLAIN).of(describe(device)));
        }
        if (node.devices().isEmpty()) {
            facts.row("device", "none");
        }
        facts.row(
                "ucx",
                requireNonNullElse(
                        node.ucx().version(), requireNonNullElse(node.ucx().error(), "not installed")));
    }

    private static String describe(Device device) {
        List<String> parts = new ArrayList<>(List.of(device.name() + (device.simulated() ? " (simulated)" : "")));
        device.ports().forEach(port -> parts.add("port " + port.number() + " " + port.state()));
        if (device.blueflameSize() != null) {
            parts.add(device.lacksBlueFlame() ? "no BlueFlame" : "BlueFlame");
        }
        if (device.error() != null) {
            parts.add(device.error());
        }
        return String.join(", ", parts);
    }
}
