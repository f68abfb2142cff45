package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.UcxVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What UCX does for the processes that a Slurm job has on this node.
 *
 * @param published the revision that Belfry publishes here, or 0 if it publishes none
 */
public record SlurmJob(String job, long published, List<Processes> processes) {
    private static final Set<String> SLURMS_OWN = Set.of("slurmstepd", "srun", "salloc");

    /**
     * A group of the job's processes for which UCX does the same.
     *
     * @param revision the Belfry revision that they read; null if they read none, or may have read an earlier one
     */
    public record Processes(List<Long> pids, @Nullable Long revision, Explanation explanation) {}

    private record Reading(@Nullable Long revision, Explanation explanation) {}

    /** @param id as squeue prints it, such as 4242 or 4242_7 */
    public static SlurmJob explain(
            String id, Map<String, String> environment, @Nullable UcxVersion version, ThreadMode threads) {
        List<Long> pids = ranksOf(id);
        UcxInstallation installed = LocalNode.ucx(environment);
        Node node = LocalNode.inspect();
        PublicSettings published = PublicSettings.find(environment);
        Map<Reading, List<Long>> alike = new LinkedHashMap<>();
        Refusal unread = null;
        for (long pid : pids) {
            try {
                Reading reading = read(Jobs.running(pid, installed, version), published, node, threads);
                alike.computeIfAbsent(reading, same -> new ArrayList<>()).add(pid);
            } catch (Refusal endedOrForbidden) {
                unread = endedOrForbidden;
            }
        }
        if (alike.isEmpty() && unread != null) {
            throw unread;
        }
        return new SlurmJob(
                id,
                published.revision(),
                alike.entrySet().stream()
                        .map(each -> new Processes(
                                each.getValue(),
                                each.getKey().revision(),
                                each.getKey().explanation()))
                        .toList());
    }

    public List<Finding> findings() {
        return processes.stream()
                .flatMap(each -> each.explanation().findings().stream())
                .toList();
    }

    private static Reading read(Job job, PublicSettings wanted, Node node, ThreadMode threads) {
        Long revision = null;
        boolean replaced = false;
        for (ConfFile file : job.files()) {
            Optional<ManagedBlock.Block> block = ManagedBlock.find(file.bytes());
            if (block.isPresent()) {
                replaced = job.findings().stream()
                        .anyMatch(each -> each.is(Code.CHANGED_SINCE_START)
                                && file.path().equals(each.where().file()));
                revision = replaced ? null : block.get().revision();
            }
        }
        if (wanted.file() == null || Long.valueOf(wanted.revision()).equals(revision)) {
            return new Reading(revision, job.explain(node, threads));
        }
        // A site may export the variables of ucx.env in place of pointing jobs at the file.
        if (job.environment()
                        .entrySet()
                        .containsAll(wanted.settings().variables().entrySet())
                && !wanted.settings().variables().isEmpty()) {
            return new Reading(wanted.revision(), job.explain(node, threads));
        }
        return new Reading(
                revision,
                job.withFindings(List.of(notReading(wanted, revision, replaced)))
                        .explain(node, threads));
    }

    private static Finding notReading(PublicSettings wanted, @Nullable Long revision, boolean replaced) {
        String theRevision = "Belfry's revision " + wanted.revision();
        return replaced
                ? Finding.warning(
                        Code.FILE_NOT_READ,
                        "The job started before " + theRevision + " was last written, and keeps what it read then.",
                        "Restart the job to be sure that it has these settings.")
                : Finding.warning(
                        Code.FILE_NOT_READ,
                        "The job is not reading " + theRevision
                                + (revision == null ? "." : ", but a file that holds revision " + revision + "."),
                        "Give it UCX_CONFIG_DIR="
                                + Path.of(requireNonNull(wanted.file())).getParent()
                                + ", and mount that directory in its container if it has one.");
    }

    /** The job's processes that have loaded UCX. If none has yet, all that Slurm started for it. */
    private static List<Long> ranksOf(String id) {
        if (!id.matches("\\d{1,10}(_\\d{1,10})?")) {
            throw Refusal.of(
                    Code.USAGE,
                    Text.quote(id) + " is not a job's id.",
                    "Give it as squeue prints it: 4242, or 4242_7.");
        }
        long self = ProcessHandle.current().pid();
        List<Long> all = ProcessHandle.allProcesses()
                .map(ProcessHandle::pid)
                .filter(pid -> pid != self && belongsTo(id, pid))
                .filter(pid -> !SLURMS_OWN.contains(read(pid, "comm").strip()))
                .sorted()
                .toList();
        if (all.isEmpty()) {
            throw Refusal.of(
                    Code.NOT_FOUND,
                    "Job " + id + " has no process on this node that you may look into.",
                    "Run this on one of the job's nodes, as its owner or with sudo.");
        }
        Predicate<Long> hasUcx = pid -> read(pid, "maps").contains("/libucs");
        return all.stream().anyMatch(hasUcx) ? all.stream().filter(hasUcx).toList() : all;
    }

    /** Slurm marks a job's processes by their environment. One that has cleared it, or came by ssh, is in its cgroup. */
    private static boolean belongsTo(String id, long pid) {
        Set<String> variables = Stream.of(read(pid, "environ").split("\0")).collect(Collectors.toSet());
        String[] parts = id.split("_", -1);
        return parts.length == 2
                ? variables.containsAll(List.of("SLURM_ARRAY_JOB_ID=" + parts[0], "SLURM_ARRAY_TASK_ID=" + parts[1]))
                : variables.contains("SLURM_JOB_ID=" + id)
                        || read(pid, "cgroup").contains("/job_" + id + "/");
    }

    /** One of the process's files in /proc. Empty if the process has ended, or is another user's. */
    private static String read(long pid, String file) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(pid), file), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
