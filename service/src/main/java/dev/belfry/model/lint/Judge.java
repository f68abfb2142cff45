package dev.belfry.model.lint;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.checks.KeyCheck;
import dev.belfry.model.checks.Libmlx5Variables;
import dev.belfry.model.checks.UnknownNames;
import dev.belfry.model.effective.DbLockDefect;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.lint.Mention.Owner;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Judges the names and values of one file or one environment, whatever its format. */
final class Judge {
    /** The search for a near name is slow, and no more than {@link Notes#MAX} warnings are shown anyway. */
    private static final int UNKNOWN_NAMES_MAX = 5 * Notes.MAX;

    private final UcxConfig all;
    private final List<Device> devices;
    private final Dialect dialect;
    private final KeyCheck anywhere;
    private final KeyCheck onTheNode;
    private final Map<String, List<Finding>> defects = new HashMap<>();
    private final Set<String> absentModules = new HashSet<>();

    /** For each name that is no key, whether it is meant for UCX. */
    private final Map<String, Boolean> otherNames = new HashMap<>();

    private int unknownNames;

    /** {@code all} is what the input sets, and {@code devices} is empty where there is no node to judge against. */
    Judge(UcxConfig all, List<Device> devices) {
        this.all = all;
        this.devices = devices;
        this.dialect = all.dialect();
        this.anywhere = new KeyCheck(dialect, List.of());
        this.onTheNode = devices.isEmpty() ? anywhere : new KeyCheck(dialect, devices, all.netDevices());
    }

    /** Whether the name is one of this UCX's keys, or a mode's name, which counts even if this UCX is too old for it. */
    boolean knows(String name) {
        return Variable.named(name).isPresent()
                || name.equals(Names.CONFIG_DIR)
                || dialect.keys().find(name).isPresent();
    }

    /** Whether a variable in a job's environment is meant for UCX, and is not one such as UCX_HOME or ucx_flags. */
    boolean concerns(String name) {
        String visible = name.replaceAll("[^!-~]|[\"']", "");
        if (knows(visible.toUpperCase(Locale.ROOT)) || Names.aboutModes(name)) {
            return true;
        }
        if (otherNames.size() < UNKNOWN_NAMES_MAX) {
            otherNames.computeIfAbsent(name, KeyCheck::isForUcx);
        }
        return otherNames.getOrDefault(name, false);
    }

    /** Why UCX never looks the name up. A name that may be the file's own variable is reported only if it is near a key. */
    Optional<Finding> name(Mention mention) {
        Assignment line = mention.assignment();
        if (mention.owner() == Owner.SCRIPT || !concerns(line.name())) {
            return Optional.empty();
        }
        return name(line)
                .filter(finding -> mention.owner() == Owner.JOB
                        || Names.aboutModes(line.name())
                        || UnknownNames.hint(line.name(), dialect.keys()).isPresent());
    }

    /** Why UCX never looks the name up. */
    Optional<Finding> name(Assignment line) {
        if (knows(line.name())) {
            return Optional.empty();
        }
        return Names.check(line.name())
                .map(finding -> finding.at(line.where()))
                .or(() -> line.name().startsWith("UCX_")
                                && isWorthReporting(line.name())
                                && ++unknownNames <= UNKNOWN_NAMES_MAX
                        ? anywhere.check(line).stream().findFirst()
                        : Optional.empty());
    }

    /** False for the second and later keys of a module that this UCX lacks, so that its absence is reported once. */
    private boolean isWorthReporting(String name) {
        return dialect.keys().knowsModuleOf(name) || absentModules.add(KeyTable.module(name));
    }

    /** What is wrong with a value. Device names are checked against the node's only if {@code forThisNode}. */
    List<Finding> value(Assignment line, boolean forThisNode) {
        if (!knows(line.name())) {
            return Libmlx5Variables.check(line).stream().toList();
        }
        return (forThisNode ? onTheNode : anywhere).check(line);
    }

    /** As {@link #value}, and also UCX's db_lock defect, unless the file's other lines keep jobs off DEVX. */
    List<Finding> valueAndDefect(Assignment line, boolean forThisNode) {
        List<Finding> findings = value(line, forThisNode);
        if (!findings.isEmpty()
                || Variable.named(line.name()).isEmpty()
                || line.mode(Key.MMIO_MODE).orElse(null) != MmioMode.DB_LOCK) {
            return findings;
        }
        return defects.computeIfAbsent(line.name(), name -> defect(line)).stream()
                .map(finding -> finding.at(line.where()))
                .toList();
    }

    private List<Finding> defect(Assignment line) {
        List<Assignment> lines = new ArrayList<>(all.assignments());
        lines.removeIf(other -> other.name().equals(line.name()));
        lines.add(line);
        return DbLockDefect.find(new UcxConfig(dialect, lines), devices).stream()
                .filter(finding -> finding.where().equals(line.where()))
                .toList();
    }
}
