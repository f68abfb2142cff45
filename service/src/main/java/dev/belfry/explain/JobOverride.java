package dev.belfry.explain;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.effective.DbLockDefect;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The variables that run one job under other settings, whatever its files and environment say.
 *
 * @param variables the strongest names, but for those that the job's UCX would call unused
 */
public record JobOverride(Map<String, String> variables, List<Finding> findings) {
    /** For a job that the caller would start now, on this node. */
    public static JobOverride here(Settings settings, Map<String, String> env, ThreadMode threads) {
        return of(settings, Jobs.startedHere(env), LocalNode.inspect(), threads);
    }

    /** Refuses what cannot work on the node. */
    public static JobOverride of(Settings settings, Job job, Node node, ThreadMode threads) {
        Node here = node.with(job.ucx());
        List<Finding> findings = new ArrayList<>(new Resolver(settings, here, threads)
                .findings().stream()
                        .filter(finding -> finding.severity() != Severity.INFO && !dependsOnTheJob(finding))
                        .toList());
        Refusal.onError(findings);
        Map<String, String> variables = new OverrideVariables(settings, job, here).used();
        findings.addAll(defects(settings, job, here));
        for (Finding finding : job.with(variables).judge(node, threads)) {
            boolean ours = variables.containsKey(finding.where().key());
            if (finding.severity() != Severity.INFO
                    && (!ours || finding.is(Code.UNKNOWN_DEVICE, Code.CONFLICTING_KEYS))) {
                // The command may be a launcher, such as srun, whose environment names the devices of other nodes. So
                // an unknown device there is only a warning.
                findings.add(!ours && finding.is(Code.UNKNOWN_DEVICE) ? finding.as(Severity.WARNING) : finding);
            }
        }
        Refusal.onError(findings);
        if (variables.isEmpty()) {
            findings.add(Finding.warning(
                    Code.LEFT_OUT,
                    "UCX would call every one of these settings unused, so the job runs as it is.",
                    "Check UCX_TLS. If the job has a UCX of its own, name its ucx_info in BELFRY_UCX_INFO."));
        }
        return new JobOverride(variables, findings.stream().distinct().toList());
    }

    /** Finds the db_lock defect once for each setting, and not for each of the variables that the setting becomes. */
    private static List<Finding> defects(Settings settings, Job job, Node node) {
        List<Assignment> lines = new ArrayList<>(job.config().assignments());
        lines.removeIf(line ->
                Variable.named(line.name()).isPresent() || settings.ucx().containsKey(line.name()));
        lines.addAll(UcxConfig.assignments(settings.variables(), Assignment.Origin.SETTINGS));
        return DbLockDefect.find(new UcxConfig(job.ucx().dialect(), lines), node.devices());
    }

    /** Whether the job's own UCX_TLS, UCX_NET_DEVICES or UCX_IB_MLX5_DEVX can cause or cure this finding. */
    private static boolean dependsOnTheJob(Finding finding) {
        return finding.is(Code.SHARED_REGISTER, Code.UCX_DEFECT, Code.UNKNOWN_DEVICE, Code.CONFLICTING_KEYS);
    }
}
