package dev.belfry.runs.tuning;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.settings.Transport;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns comparisons into settings, leaving out each winner that the site could not safely apply. */
final class Advisor {
    /** On UCX's verbs path these transports share one doorbell register, so their MMIO modes must change together. */
    private static final List<Transport> SHARING = List.of(Transport.RC_MLX5, Transport.DC_MLX5, Transport.UD_MLX5);

    /** The settings to apply, which are the current ones where there is no winner, and a sentence for each transport. */
    record Advice(Settings settings, Map<Transport, String> conclusions) {}

    private record Winner(Transport transport, Contender candidate) {}

    private final Function<Settings, Resolver> resolve;
    private final Resolver current;
    private final Device device;
    private final Map<Transport, List<Contender>> measured;
    private final Map<Transport, String> changed = new EnumMap<>(Transport.class);
    private final Map<Transport, String> withheld = new EnumMap<>(Transport.class);
    private Settings settings;

    private Advisor(
            Settings now,
            Function<Settings, Resolver> resolve,
            Device device,
            Map<Transport, List<Contender>> measured) {
        this.resolve = resolve;
        this.current = resolve.apply(now);
        this.device = device;
        this.measured = measured;
        this.settings = now;
    }

    /** @param resolve what any settings would do on this node, as an apply would judge them */
    static Advice advise(
            Settings now,
            Function<Settings, Resolver> resolve,
            Device device,
            Map<Transport, List<Contender>> measured) {
        Advisor advisor = new Advisor(now, resolve, device, measured);
        measured.entrySet().stream()
                .flatMap(entry -> entry.getValue().stream().map(candidate -> new Winner(entry.getKey(), candidate)))
                .filter(winner -> winner.candidate().standing() == Contender.Standing.FASTER)
                .sorted(Comparator.comparingDouble(winner -> -winner.candidate().medianGain()))
                .forEach(advisor::consider);

        Map<Transport, String> conclusions = new EnumMap<>(Transport.class);
        measured.keySet().forEach(transport -> conclusions.put(transport, advisor.conclusion(transport)));
        return new Advice(advisor.settings, conclusions);
    }

    /**
     * The pairs of modes that jobs get today. A BlueFlame mode on a device with no BlueFlame counts as {@code db}. So
     * does a transport that jobs cannot use at all.
     */
    static Set<Pair> inForce(Resolver resolver, Device device, Transport transport) {
        Set<Pair> pairs =
                requireNonNull(resolver.effective().transports().get(transport)).mmioMode().resolved().stream()
                        .filter(resolved -> device.name().equals(resolved.device()))
                        .map(resolved -> LowerCaseEnum.find(MmioMode.class, resolved.value())
                                .orElseThrow())
                        .map(mode -> mode.usesBlueFlame() && device.lacksBlueFlame() ? MmioMode.DB : mode)
                        .map(mode -> Pair.of(
                                mode,
                                resolver.node().cpu().ls64().supported()
                                        ? resolver.copyMode(transport)
                                        : BfCopyMode.GENERIC))
                        .collect(Collectors.toSet());
        return pairs.isEmpty() ? Set.of(new Pair(MmioMode.DB, BfCopyMode.GENERIC)) : pairs;
    }

    private void consider(Winner winner) {
        Transport transport = winner.transport();
        Pair pair = winner.candidate().pair();
        if (changed.containsKey(transport)) {
            return;
        }
        List<Transport> moved = List.of(transport);
        Optional<Finding> objection = objection(moved, pair);
        if (objection.isPresent() && SHARING.contains(transport)) {
            moved = SHARING.stream().filter(each -> !device.lacks(each)).toList();
            if (moved.stream().allMatch(each -> canFollow(each, pair))) {
                objection = objection(moved, pair);
            }
        }
        if (objection.isPresent()) {
            withheld.putIfAbsent(
                    transport,
                    "%s, but is not recommended (%s): %s"
                            .formatted(
                                    faster(winner.candidate()),
                                    objection.get().code(),
                                    objection.get().message()));
            return;
        }
        settings = with(moved, pair);
        for (Transport each : moved) {
            Contender candidate = candidate(each, pair).orElseThrow();
            changed.put(
                    each,
                    candidate.standing() == Contender.Standing.FASTER
                            ? faster(candidate) + "."
                            : "%s is not measurably slower, and follows %s, whose register it shares."
                                    .formatted(pair, transport.word()));
        }
    }

    private boolean canFollow(Transport transport, Pair pair) {
        return !changed.containsKey(transport)
                && candidate(transport, pair)
                        .filter(each -> each.standing() != Contender.Standing.SLOWER)
                        .isPresent();
    }

    private Optional<Contender> candidate(Transport transport, Pair pair) {
        return measured.getOrDefault(transport, List.of()).stream()
                .filter(each -> each.pair().equals(pair))
                .findFirst();
    }

    /** The copy mode is written only where it changes, so that {@code auto} stays free to follow the CPU. */
    private Settings with(List<Transport> transports, Pair pair) {
        Settings next = settings;
        for (Transport transport : transports) {
            next = next.with(new Slot(transport, Key.MMIO_MODE), pair.mmioMode());
            if (pair.mmioMode().usesBlueFlame() && pair.bfCopyMode() != current.copyMode(transport)) {
                next = next.with(new Slot(transport, Key.BF_COPY_MODE), pair.bfCopyMode());
            }
        }
        return next;
    }

    /** The first error, or warning about safety, that changing these transports to {@code pair} would newly cause. */
    private Optional<Finding> objection(List<Transport> moved, Pair pair) {
        List<Finding> known = current.findings();
        // The db_lock defect lists the transports that use that mode. Moving one away rewords the finding, which must
        // not count as a new one.
        return resolve.apply(with(moved, pair)).findings().stream()
                .filter(finding -> finding.is(Code.UCX_DEFECT)
                        ? pair.mmioMode() == MmioMode.DB_LOCK
                        : finding.severity() == Severity.ERROR || finding.is(Code.THREAD_UNSAFE, Code.SHARED_REGISTER))
                .filter(finding -> !known.contains(finding))
                .findFirst();
    }

    private String conclusion(Transport transport) {
        String said = Stream.of(changed.get(transport), withheld.get(transport))
                .filter(Objects::nonNull)
                .collect(Collectors.joining(" "));
        if (!said.isEmpty()) {
            return said;
        }
        return requireNonNull(measured.get(transport)).stream()
                        .anyMatch(each -> each.standing() == Contender.Standing.SLOWER)
                ? "no measurable difference in favour of a change; some modes are slower."
                : "no measurable difference.";
    }

    private static String faster(Contender candidate) {
        return "%s is %d%% better".formatted(candidate.pair(), Math.round(100 * candidate.medianGain()));
    }
}
