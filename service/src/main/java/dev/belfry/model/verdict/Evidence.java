package dev.belfry.model.verdict;

import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Rail;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The one record of proof: the latest probe of each combination, and the latest trial job of each build, whoever asked
 * for them.
 *
 * @param probes with the one that was probed longest ago first
 * @param jobs by the name of their build
 */
public record Evidence(Map<Combination, ProbeEvidence> probes, Map<String, JobEvidence> jobs) {
    public static final Evidence NONE = new Evidence(Map.of(), Map.of());

    /** The most probes that are kept, which is many times what a node with 64 cards needs. */
    static final int PROBES_MAX = 8192;

    /** Takes in probes, and trial jobs that ran under the files in force. A newer result always beats an older one. */
    public Evidence with(Collection<ProbeEvidence> moreProbes, Collection<JobEvidence> moreJobs) {
        Map<Combination, ProbeEvidence> allProbes = new LinkedHashMap<>(probes);
        for (ProbeEvidence probe : moreProbes) {
            ProbeEvidence old = allProbes.remove(probe.combination());
            allProbes.put(probe.combination(), old == null ? probe : old.followedBy(probe));
        }
        Map<String, JobEvidence> allJobs = new TreeMap<>(jobs);
        moreJobs.forEach(
                job -> allJobs.merge(job.build(), job, (old, next) -> next.uptimeMs() < old.uptimeMs() ? old : next));
        return new Evidence(Collections.unmodifiableMap(allProbes), Collections.unmodifiableMap(allJobs));
    }

    /** The evidence of {@code now}, with new probes of any settings. */
    public static Evidence afterProbes(Snapshot now, List<ProbeEvidence> added) {
        Evidence all = now.evidence().with(added, List.of());
        Set<Combination> inForce =
                now.reading() == null ? Set.of() : Tally.of(now).ways();
        // A rail that fails in the modes in force may have broken since it passed in other modes, or since a job ran on
        // it. Drop those passes, so that they cannot count after a rollback.
        for (ProbeEvidence fault : added) {
            if (fault.fault() && inForce.contains(fault.combination())) {
                all = all.without(
                        probe -> !probe.fault()
                                && probe.rail().equals(fault.rail())
                                && !inForce.contains(probe.combination()),
                        JobEvidence::passed);
            }
        }
        // Over the limit, drop the oldest probes. Faults and the probes of the settings in force are always kept, so
        // that dry runs cannot push them out.
        Set<ProbeEvidence> oldest = all.probes.values().stream()
                .filter(probe -> !probe.fault() && !inForce.contains(probe.combination()))
                .limit(Math.max(0, all.probes.size() - PROBES_MAX))
                .collect(Collectors.toSet());
        return all.without(oldest::contains, job -> false);
    }

    /**
     * The evidence of {@code now}, with a new trial job. A job that ran under other settings is not kept, but if it
     * failed with no line to blame, it cancels the jobs that had passed.
     */
    public static Evidence afterJob(Snapshot now, JobEvidence added) {
        if (now.basis(now.build(added.build())).digest().equals(added.basis())) {
            return now.evidence().with(List.of(), List.of(added));
        }
        return now.evidence().without(probe -> false, job -> job.passed() && added.blamesTheNode());
    }

    /**
     * The evidence that still counts in {@code now}. A rail that went away may come back changed, so its earlier passes
     * are dropped.
     */
    public static Evidence stillApplying(Snapshot now) {
        if (now.reading() == null) {
            return now.evidence();
        }
        Set<Rail> active = Set.copyOf(now.node().activeRails());
        List<JobEvidence> current =
                now.builds().stream().flatMap(build -> now.job(build).stream()).toList();
        return now.evidence()
                .without(probe -> !probe.fault() && !active.contains(probe.rail()), job -> !current.contains(job));
    }

    private Evidence without(Predicate<ProbeEvidence> probe, Predicate<JobEvidence> job) {
        return NONE.with(
                probes.values().stream().filter(probe.negate()).toList(),
                jobs.values().stream().filter(job.negate()).toList());
    }
}
