package dev.belfry.explain;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Json;
import dev.belfry.model.checks.OpenMpi;
import dev.belfry.model.effective.DbLockDefect;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ConfLine;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that decides what UCX does in one process.
 *
 * @param files in the order that UCX reads them
 * @param findings what came to light while the rest was gathered
 */
public record Job(
        Map<String, String> environment, List<ConfFile> files, UcxInstallation ucx, Host host, List<Finding> findings) {
    private static final Device ASSUMED = Json.MAPPER.readValue(
            "{\"name\": \"assumed\", \"blueflameSize\": 256, \"threadDomain\": true, \"devx\": true}", Device.class);

    public Explanation explain(Node node, ThreadMode threads) {
        Dialect dialect = ucx.dialect();
        UcxConfig config = config();
        List<Finding> all = new ArrayList<>(judge(node, threads));
        all.addAll(findings);
        all.addAll(Lint.names(environment, dialect));
        for (ConfFile file : files) {
            all.addAll(Lint.grammar(file, dialect));
            undecidedFilter(file).ifPresent(all::add);
        }
        all.addAll(outranked(config));
        KeySetting.outranked(config).forEach(all::add);
        Lint.silenced(config).ifPresent(finding -> all.add(finding.as(Severity.INFO)));
        OpenMpi.seenIn(environment).flatMap(mpi -> mpi.dropsUcx(config)).ifPresent(all::add);
        if (node.devices().isEmpty()) {
            all.add(Finding.info(
                    Code.NO_DEVICE,
                    "No mlx5 device is in sight, so auto is resolved for an assumed one with BlueFlame and DEVX.",
                    "Run this on the node itself for its own devices."));
        }
        return new Explanation(
                resolver(config, node, threads).effective().transports(),
                KeySetting.of(config),
                Stream.of(Transport.values())
                        .filter(transport -> !config.opens(transport))
                        .toList(),
                all.stream()
                        .distinct()
                        .sorted(Comparator.comparing(Finding::severity))
                        .toList(),
                requireNonNullElse(ucx.version(), dialect.version().toString()),
                files.stream().map(ConfFile::path).toList(),
                node.simulated());
    }

    /** What is wrong with the values that count. */
    List<Finding> judge(Node node, ThreadMode threads) {
        UcxConfig config = config();
        return Stream.of(
                        resolver(config, node, threads).findings().stream()
                                .filter(finding -> !finding.is(Code.UCX_DEFECT))
                                .map(Job::withNoAssumedDevice),
                        // The assumed device has every transport, even GGA, which few cards have. So the defect is
                        // judged on the node's real devices.
                        DbLockDefect.find(config, node.devices()).stream(),
                        Lint.values(config, node.devices()).stream())
                .flatMap(findings -> findings)
                .distinct()
                .toList();
    }

    private Resolver resolver(UcxConfig config, Node node, ThreadMode threads) {
        Node seen = node.with(ucx);
        return Resolver.ofJob(config, seen.devices().isEmpty() ? seen.with(List.of(ASSUMED)) : seen, threads);
    }

    private static Finding withNoAssumedDevice(Finding finding) {
        return ASSUMED.name().equals(finding.where().device())
                ? new Finding(
                        finding.code(),
                        finding.severity(),
                        finding.message().replace(" on " + ASSUMED.name(), ""),
                        finding.fix(),
                        finding.where().onDevice(null))
                : finding;
    }

    /** The same job with more variables. */
    Job with(Map<String, String> variables) {
        Map<String, String> more = new HashMap<>(environment);
        more.putAll(variables);
        return new Job(more, files, ucx, host, findings);
    }

    Job withFindings(List<Finding> more) {
        return new Job(
                environment,
                files,
                ucx,
                host,
                Stream.concat(findings.stream(), more.stream()).toList());
    }

    public UcxConfig config() {
        return UcxConfig.of(ucx.dialect(), host, files, environment);
    }

    /** A warning for each of the job's own variables that loses to a more specific name in a file. */
    private static List<Finding> outranked(UcxConfig config) {
        List<Finding> findings = new ArrayList<>();
        for (Transport transport : Transport.PROBED) {
            for (Key key : Key.values()) {
                Assignment winner = config.deciding(transport, key).orElse(null);
                if (winner == null
                        || winner.origin() != Assignment.Origin.FILE
                        || !config.dialect().version().has(transport)
                        || !config.opens(transport)) {
                    continue;
                }
                Variable.chain(transport, key).stream()
                        .flatMap(variable -> config.get(variable.name()).stream())
                        .filter(loser -> loser.origin() == Assignment.Origin.ENVIRONMENT)
                        .limit(1)
                        .filter(loser -> !loser.value().equalsIgnoreCase(winner.value()))
                        .map(loser -> Finding.warning(
                                Code.SHADOWED,
                                "%s: %s loses to the more specific %s."
                                        .formatted(transport.word(), loser.label(), winner.label()),
                                "Set " + key.variable(transport.name()) + " in the environment, as belfry exec does."))
                        .forEach(finding ->
                                findings.add(finding.at(winner.where().onTransport(transport.word()))));
            }
        }
        return findings;
    }

    private Optional<Finding> undecidedFilter(ConfFile file) {
        ConfLine filter = null;
        for (ConfLine line : ucx.dialect().version().hasFilters() ? file.lines() : List.<ConfLine>of()) {
            if (line.filters() && host.cannotJudge(line.name())) {
                filter = line;
            } else if (filter != null
                    && filter.section().equals(line.section())
                    && Variable.named(line.name()).isPresent()) {
                return Optional.of(Finding.warning(
                                Code.NOT_EVALUATED,
                                "This host's " + filter.name()
                                        + " is not known, so it is taken to be \"unknown\" here.",
                                "Give the host as ucx_info -s prints it, or put a ucx_info on PATH.")
                        .at(Where.NODE.inFile(file.path()).atLine(filter.number())));
            }
        }
        return Optional.empty();
    }
}
