package dev.belfry.model.effective;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.checks.Conflicts;
import dev.belfry.model.checks.KeyCheck;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Values;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds what is wrong with a configuration on a node. Each finding names the one setting or line that causes it. */
final class Validation {
    private final Resolver resolver;
    private final UcxConfig config;
    private final boolean job;
    private final List<Finding> findings = new ArrayList<>();

    /**
     * When one {@code job} is being judged, a mistake in any line counts in full. Otherwise a mistake in a line that
     * Belfry did not write does not by itself stop an apply.
     */
    Validation(Resolver resolver, boolean job) {
        this.resolver = resolver;
        this.config = resolver.config();
        this.job = job;
    }

    List<Finding> findings() {
        List<Finding> defeats = ShadowingLines.find(resolver.settings(), config);
        findings.addAll(defeats);
        for (Variable variable : Variable.ALL) {
            config.get(variable.name())
                    .filter(value ->
                            defeats.stream().noneMatch(defeat -> defeat.where().equals(value.where())))
                    .ifPresent(value -> check(variable, value));
        }
        checkOtherKeys();
        findings.addAll(DbLockDefect.find(config, resolver.node().devices()));
        resolver.node().devices().forEach(this::checkSharedRegister);
        if (resolver.node().ucx().version() != null) {
            opened().forEach(device ->
                    RelaxedOrdering.unsupported(device, config).ifPresent(findings::add));
        }
        UcxInstallation ucx = resolver.node().ucx();
        if (ucx.error() != null) {
            findings.add(Finding.warning(
                    Code.UCX_UNAVAILABLE,
                    "What the installed UCX accepts is unknown, because " + ucx.path() + " failed: " + ucx.error()
                            + ".",
                    "Set belfry.ucx.info, or a command's BELFRY_UCX_INFO, to a working ucx_info or to none."));
        }
        return findings.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    /** The cards with a port that UCX opens. */
    private List<Device> opened() {
        return resolver.node().devices().stream()
                .filter(device -> device.activeRails().stream()
                        .anyMatch(rail ->
                                PortUse.whyUnopened(device, rail.port(), config).isEmpty()))
                .toList();
    }

    private void checkOtherKeys() {
        for (Assignment line : UcxConfig.assignments(resolver.settings().ucx(), Assignment.Origin.SETTINGS)) {
            // A port that UCX skips for its GID or its subnet need not be in the partition.
            List<Device> devices =
                    line.name().endsWith("_PKEY") ? opened() : resolver.node().devices();
            for (Finding finding : new KeyCheck(config.dialect(), devices, config.netDevices()).check(line)) {
                boolean forAnother = finding.is(Code.UNKNOWN_KEY) && resolver.isReadElsewhere(line.name());
                findings.add(
                        forAnother
                                ? finding.as(Severity.INFO).withFix("Nothing to do: another build reads it.")
                                : finding);
            }
        }
        Conflicts.in(config).stream()
                .filter(conflict -> conflict.line().origin() == Assignment.Origin.SETTINGS)
                .forEach(conflict -> findings.add(conflict.finding()));
    }

    private void check(Variable variable, Assignment line) {
        Key key = variable.key();
        LowerCaseEnum value = line.mode(key).orElse(null);
        if (value == null || resolver.node().ucx().version() != null) {
            Values.check(config.dialect(), variable, line).ifPresent(finding -> add(line, finding));
        }
        if (value == null || value.word().equals("auto")) {
            return;
        }
        List<Transport> decided = variable.readers().stream()
                .filter(transport -> config.deciding(transport, key).equals(Optional.of(line)))
                .toList();
        if (decided.contains(Transport.RC_GDA)) {
            checkGda(variable, line, value);
        }
        // A value that Belfry publishes is checked even while it is overridden, since the override can go away.
        boolean inPlay =
                line.origin() == Assignment.Origin.SETTINGS || decided.stream().anyMatch(Transport.PROBED::contains);
        if (!inPlay || variable.readers().equals(List.of(Transport.RC_GDA))) {
            return;
        }
        if (value == BfCopyMode.ST64B) {
            Auto.whyNoSt64b(resolver.node().cpu())
                    .map(reason -> Finding.error(
                            Code.ST64B_UNSUPPORTED,
                            line.label() + ": " + reason + ".",
                            "Use bfCopyMode auto, which picks st64b only where it works."))
                    .ifPresent(finding -> add(line, finding.at(line.where())));
        } else if (value instanceof MmioMode mode) {
            checkBlueFlame(line, mode);
            checkThreads(line, mode);
        }
    }

    private void add(Assignment line, Finding finding) {
        boolean ours = job || line.origin() == Assignment.Origin.SETTINGS;
        findings.add(ours || finding.severity() != Severity.ERROR ? finding : finding.as(Severity.WARNING));
    }

    private void checkGda(Variable variable, Assignment line, LowerCaseEnum value) {
        LowerCaseEnum fixed = variable.key() == Key.MMIO_MODE ? MmioMode.DB : BfCopyMode.GENERIC;
        if (value == fixed) {
            return;
        }
        String message = "rc_gda always uses " + fixed.word() + ", and ignores " + value.word() + ".";
        Finding finding = variable.prefix().equals(Transport.NODE_WIDE_PREFIX)
                ? Finding.info(Code.IGNORED_BY_TRANSPORT, message, "Nothing to do: the other transports use it.")
                : Finding.error(Code.IGNORED_BY_TRANSPORT, message, "Remove " + line.label() + ".");
        add(line, finding.at(line.where().onTransport(Transport.RC_GDA.word())));
    }

    private void checkBlueFlame(Assignment line, MmioMode mode) {
        for (Device device : resolver.node().devices()) {
            if (mode.usesBlueFlame() && device.lacksBlueFlame()) {
                Finding finding = Finding.error(
                        Code.BLUEFLAME_UNAVAILABLE,
                        "%s: %s needs BlueFlame, and %s has a BlueFlame size of 0."
                                .formatted(line.label(), mode.word(), device.name()),
                        "Use auto. The usual cause is a VM with no write combining.");
                add(line, finding.at(line.where().onDevice(device.name())));
            }
        }
    }

    private void checkThreads(Assignment line, MmioMode mode) {
        if (resolver.threads() == ThreadMode.SINGLE) {
            return;
        }
        Severity severity = resolver.threads() == ThreadMode.ANY ? Severity.WARNING : Severity.ERROR;
        String orSingle = job
                ? ", unless the job posts from one thread only."
                : ", or declare belfry.thread-mode=single if no job posts from two threads.";
        if (mode == MmioMode.BF_POST) {
            String message =
                    line.label() + ": bf_post does not flush, so threads that take turns can corrupt messages.";
            // The owner of one job knows whether it has threads, so that gets a warning. Settings for a whole node
            // reach every job, so they get an error.
            Severity level = job ? severity : Severity.ERROR;
            add(line, new Finding(Code.THREAD_UNSAFE, level, message, "Use bf_post_mt" + orSingle, line.where()));
            return;
        }
        for (Device device : resolver.node().devices()) {
            if (mode != MmioMode.DB_LOCK && device.lacksThreadDomain()) {
                String message = "%s: %s has no thread domain, so threads share a register, and %s takes no lock."
                        .formatted(line.label(), device.name(), mode.word());
                Where where = line.where().onDevice(device.name());
                add(
                        line,
                        new Finding(
                                Code.THREAD_UNSAFE,
                                severity,
                                message,
                                "Use auto, which locks wherever the register is shared" + orSingle,
                                where));
            }
        }
    }

    private void checkSharedRegister(Device device) {
        for (Transport transport : List.of(Transport.RC_MLX5, Transport.DC_MLX5)) {
            List<SetupPath> paths = resolver.paths(transport, device);
            if (device.lacks(transport)
                    || !config.uses(transport)
                    || !paths.contains(SetupPath.VERBS)
                    || resolver.error(transport).isPresent()) {
                continue;
            }
            Set<String> winners = new LinkedHashSet<>();
            Set<String> losers = new LinkedHashSet<>();
            for (ThreadMode threads : resolver.threads().covered()) {
                MmioMode own = resolver.own(transport, device, SetupPath.VERBS, threads)
                        .mode();
                MmioMode used = resolver.inEffect(transport, device, SetupPath.VERBS, threads)
                        .mode();
                if (own != used) {
                    losers.add(own.word());
                    winners.add(used.word());
                }
            }
            if (!winners.isEmpty()) {
                String message = "%s on %s: %s it shares a register with ud_mlx5, whose %s wins over its %s."
                        .formatted(
                                transport.word(),
                                device.name(),
                                paths.size() == 1
                                        ? "UCX sets its queues up through verbs, so"
                                        : "where UCX falls back from DEVX to verbs,",
                                String.join(" or ", winners),
                                String.join(" or ", losers));
                // Insisting on DEVX drops any card that lacks it, and db_lock hangs there.
                boolean devxServes = paths.contains(SetupPath.DEVX)
                        && !losers.contains(MmioMode.DB_LOCK.word())
                        && resolver.node().devices().stream().noneMatch(each -> each.lacksDevx(transport));
                String fix = "Give ud_mlx5 the same MMIO mode"
                        + (devxServes
                                ? ", or keep jobs on DEVX (UCX_IB_MLX5_DEVX=yes), where each mode has its own register."
                                : ".");
                findings.add(Finding.warning(Code.SHARED_REGISTER, message, fix)
                        .at(new Slot(transport, Key.MMIO_MODE).where().onDevice(device.name())));
            }
        }
    }
}
