package dev.belfry.runs.tuning;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.input.Requests;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.model.settings.Transport;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.runs.RunKind;
import dev.belfry.runs.probe.DeviceResult;
import dev.belfry.runs.probe.DeviceRuns;
import dev.belfry.runs.probe.Prober;
import dev.belfry.store.revisions.Revisions;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The {@code tune} run: measures every valid pair of modes on one device, and recommends only a clear, safe gain. */
@Component
class TuneRun extends RunKind<TuneRun.Parameters> {
    static final int ROUNDS = 64;
    /** With fewer rounds, no pair could reach the confidence that a winner needs. */
    private static final int ROUNDS_MIN = 12;
    /** A round has up to six pairs, and the agent takes a schedule of at most 1,024. */
    private static final int ROUNDS_MAX = 160;

    private static final int MESSAGES_MAX = 8192;
    private static final int TIMEOUT_MS = 600_000;

    record Parameters(
            @Nullable String device,
            @Nullable Transport transport,
            @Nullable Objective objective,
            @Nullable Long rounds,
            @Nullable Long messages,
            @Nullable Integer seed) {}

    record Request(
            String device,
            Transport transport,
            Objective objective,
            List<Pair> modes,
            @Nullable Integer messages,
            int timeoutMs) {}

    private record Experiment(Resolver current, Objective objective, int rounds, int seed) {}

    private final DeviceRuns runs;
    private final Revisions revisions;
    private final Resolvers resolvers;

    TuneRun(DeviceRuns runs, Revisions revisions, Resolvers resolvers) {
        super("tune", Parameters.class);
        this.runs = runs;
        this.revisions = revisions;
        this.resolvers = resolvers;
    }

    @Override
    protected Task prepare(Parameters asked, Node node) {
        List<Transport> transports = Prober.transports(asked.transport());
        List<Device> devices = DeviceRuns.one(node.select(asked.device()));
        Objective objective = requireNonNullElse(asked.objective(), Objective.LATENCY);
        int rounds =
                asked.rounds() == null ? ROUNDS : Requests.within("rounds", asked.rounds(), ROUNDS_MIN, ROUNDS_MAX);
        Integer messages =
                asked.messages() == null ? null : Requests.within("messages", asked.messages(), 1, MESSAGES_MAX);
        int seed = requireNonNullElse(asked.seed(), ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));

        Random random = new Random(seed);
        List<Request> plan = new ArrayList<>();
        for (Device device : devices) {
            for (Transport transport : transports) {
                List<Pair> schedule = Pair.schedule(Pair.valid(node.cpu(), device), rounds, random);
                plan.add(new Request(device.name(), transport, objective, schedule, messages, TIMEOUT_MS));
            }
        }
        return progress -> {
            List<Measurement> results = runs.run("measure", plan, Measurement.class, progress, result -> false);
            // The settings are read after measuring, so that the recommended file does not undo an apply that was made
            // meanwhile.
            Experiment experiment =
                    new Experiment(resolvers.of(revisions.current().settings(), node), objective, rounds, seed);
            Tuning tuning = devices.isEmpty()
                    ? report(experiment, null, List.of(), null)
                    : conclude(experiment, devices.get(0), results);

            return DeviceResult.summarise(results, DeviceRuns.timingCaveat(node), tuning);
        };
    }

    private Tuning conclude(Experiment experiment, Device device, List<Measurement> results) {
        Node node = experiment.current().node();
        List<Pair> pairs = Pair.valid(node.cpu(), device);
        List<Measurement> passed = results.stream()
                .filter(result -> result.outcome() == Outcome.PASSED)
                .toList();
        Map<Transport, List<Contender>> measured = new EnumMap<>(Transport.class);
        for (Measurement result : passed) {
            Set<Pair> inForce = Advisor.inForce(experiment.current(), device, result.transport());
            measured.put(
                    result.transport(),
                    Contender.compare(result.rounds(pairs), inForce, experiment.objective(), passed.size()));
        }
        Advisor.Advice advice = Advisor.advise(
                experiment.current().settings(), settings -> resolvers.of(settings, node), device, measured);
        List<Tuning.Comparison> comparisons = results.stream()
                .map(result -> new Tuning.Comparison(
                        result.transport(),
                        result.outcome(),
                        advice.conclusions().getOrDefault(result.transport(), requireNonNullElse(result.reason(), "")),
                        result.cpu(),
                        result.nearDevice(),
                        measured.getOrDefault(result.transport(), List.of())))
                .toList();
        return report(experiment, device.name(), comparisons, advice.settings());
    }

    private static Tuning report(
            Experiment experiment,
            @Nullable String device,
            List<Tuning.Comparison> comparisons,
            @Nullable Settings advised) {
        Settings now = experiment.current().settings();
        boolean simulated = experiment.current().node().simulated();
        boolean sound = Outcome.of(comparisons.stream().map(Tuning.Comparison::outcome)) == Outcome.PASSED;
        Tuning.Recommendation recommendation = null;
        if (sound && advised != null && !advised.equals(now)) {
            String header = "# Recommended by belfry tune, for "
                    + experiment.objective().word() + ".\n"
                    + (simulated ? "# Simulated: this means nothing for hardware.\n" : "");
            recommendation = new Tuning.Recommendation(
                    advised, now.changesTo(advised), header + SettingsFormat.YAML.write(advised));
        }
        return new Tuning(
                device,
                simulated,
                experiment.objective(),
                experiment.objective() == Objective.LATENCY ? "ns" : "messages_per_second",
                experiment.rounds(),
                experiment.seed(),
                comparisons,
                sound ? summary(comparisons, recommendation != null) : "no conclusion: the measurements did not pass",
                recommendation);
    }

    private static String summary(List<Tuning.Comparison> comparisons, boolean recommended) {
        if (recommended) {
            return "a change is recommended";
        }
        List<Contender.Standing> standings = comparisons.stream()
                .flatMap(comparison -> comparison.candidates().stream())
                .map(Contender::standing)
                .toList();
        if (standings.contains(Contender.Standing.FASTER)) {
            return "no safe change is better";
        }
        return "no measurable difference"
                + (standings.contains(Contender.Standing.SLOWER) ? " in favour of a change" : "");
    }
}
