package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Refusal;
import dev.belfry.fleet.overview.Overview;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.ADMIN)
public final class FleetStatusCommand {
    private static final int NODES_MAX = 30;

    @Command(name = "fleet status", description = "Show each Kubernetes policy's rollout, and its nodes", help = """
                    fleet status
                    fleet status --context training --all""")
    void fleetStatus(
            CommandContext context,
            @Option(
                            description =
                                    "the cluster; by default the first file in KUBECONFIG, ~/.kube/config, or the pod's service account")
                    @Nullable
                    Path kubeconfig,
            @Option(longName = "context", description = "a context other than its current one") @Nullable
                    String kubeContext,
            @Option(description = "list every node, even in a large fleet") boolean all) {
        Call call = Call.of(context);
        Overview fleet = read(call, kubeconfig, kubeContext);
        Output out = call.out();
        out.json(fleet);
        showPolicies(out, fleet.policies());
        out.gap();
        showNodes(out, fleet.nodes(), all);
        showCauses(out, fleet.nodes(), all);
        call.failIf(fleet.policies().stream()
                .anyMatch(policy ->
                        policy.status() != null && policy.status().phase().needsAttention()));
    }

    private static Overview read(Call call, @Nullable Path kubeconfig, @Nullable String kubeContext) {
        Optional<Path> file = Optional.ofNullable(kubeconfig)
                .or(() -> Endpoint.setting(call.env(), "KUBECONFIG")
                        .flatMap(paths -> Stream.of(paths.split(":"))
                                .filter(path -> !path.isEmpty())
                                .findFirst())
                        .map(Path::of))
                .or(() -> Endpoint.setting(call.env(), "HOME")
                        .map(home -> Path.of(home, ".kube/config"))
                        .filter(Files::exists));
        if (file.isEmpty() && (kubeContext != null || !call.env().containsKey("KUBERNETES_SERVICE_HOST"))) {
            throw Failure.unreachable("There is no kubeconfig.", "Name one with --kubeconfig or KUBECONFIG.");
        }
        try {
            return file.isEmpty() ? Overview.readInPod(call.env()) : Overview.read(file.get(), kubeContext);
        } catch (Refusal refusal) {
            throw new Failure(
                    refusal.kind() == Refusal.Kind.UNAVAILABLE ? Exit.UNREACHABLE : Exit.FAILED, refusal.findings());
        }
    }

    private static void showPolicies(Output out, List<Overview.Policy> policies) {
        if (policies.isEmpty()) {
            out.line("There is no TransportPolicy.");
            return;
        }
        Table table = new Table(
                "POLICY", "PHASE", ">WAVE", ">UPDATED", "", ">CHANGING", ">WAITING", ">DEFERRED", ">FAILED", "DIGEST");
        List<String> remarks = new ArrayList<>();
        for (Overview.Policy policy : policies) {
            PolicyStatus status = policy.status();
            if (!policy.observed()) {
                remarks.add(policy.name() + ": No controller has seen its latest edit yet.");
            }
            if (status == null) {
                continue;
            } else if (status.phase().needsAttention() || status.nodes().selected() == 0) {
                remarks.add(policy.name() + ": " + status.message());
            }
            status.conditions().stream()
                    .filter(condition -> condition.type().equals(PolicyStatus.WITNESSED)
                            && !condition.message().isEmpty())
                    .forEach(condition -> remarks.add(policy.name() + ": " + condition.message()));
            PolicyStatus.Counts nodes = status.nodes();
            table.row(
                    policy.name(),
                    (status.phase().needsAttention() ? Style.BAD : Style.GOOD)
                            .of(status.phase().word()),
                    status.wave(),
                    nodes.updated() + "/" + nodes.selected(),
                    Units.bar((double) nodes.updated() / Math.max(1, nodes.selected()), 10),
                    nodes.progressing(),
                    nodes.waiting(),
                    nodes.deferred(),
                    nodes.failed(),
                    status.settingsDigest());
        }
        out.table(table);
        out.gap();
        remarks.forEach(out::line);
    }

    private static void showNodes(Output out, List<Overview.Entry> nodes, boolean all) {
        List<Overview.Entry> shown = all || nodes.size() <= NODES_MAX
                ? nodes
                : nodes.stream()
                        .filter(Overview.Entry::notable)
                        .sorted(Comparator.comparing(node -> !node.state().failure() && !node.verdictFailed()))
                        .limit(NODES_MAX)
                        .toList();
        Table table = new Table("NODE", "POLICY", ">WAVE", "STATE", "VERDICT", "DIGEST", "WHY", "");
        for (Overview.Entry node : shown) {
            table.row(
                    node.name(),
                    node.policy(),
                    node.wave(),
                    (node.state().failure() ? Style.BAD : Style.PLAIN)
                            .of(node.state().word()),
                    node.verdict() == null
                            ? null
                            : (node.verdictFailed() ? Style.BAD : Style.PLAIN)
                                    .of(node.verdict().outcome()
                                            + (node.verdict().stale() ? ", stale" : "")
                                            + (node.verdict().degraded() ? ", degraded" : "")),
                    requireNonNullElse(node.settingsDigest(), "no report"),
                    why(node),
                    Output.simulated(
                            node.capabilities() != null && node.capabilities().simulated()));
        }
        out.table(table);
        if (shown.size() < nodes.size()) {
            out.line(Units.count(nodes.size() - shown.size(), "other node") + "; --all lists them.");
        }
    }

    private static String why(Overview.Entry node) {
        if (!node.conflict().isEmpty()) {
            return "conflict: " + node.conflict();
        }
        return node.reason().isEmpty() && node.deferred() != null
                ? "put off: " + node.deferred().reason()
                : node.reason();
    }

    /**
     * Prints why nodes are deferred or have not passed, once for each cause. One mistake, such as a wrong resource name,
     * can defer every node.
     */
    private static void showCauses(Output out, List<Overview.Entry> nodes, boolean all) {
        Map<String, List<String>> byCause = new TreeMap<>();
        for (Overview.Entry node : nodes) {
            node.cause()
                    .ifPresent(cause -> byCause.computeIfAbsent(cause, first -> new ArrayList<>())
                            .add(node.name()));
        }
        out.gap();
        byCause.entrySet().stream()
                .sorted(Comparator.comparing(cause -> -cause.getValue().size()))
                .limit(all ? Long.MAX_VALUE : NODES_MAX)
                .forEach(cause -> {
                    List<String> names = cause.getValue();
                    String others = names.size() == 1 ? "" : " and " + (names.size() - 1) + " more";
                    out.line(names.get(0) + others + ": " + cause.getKey());
                });
    }
}
