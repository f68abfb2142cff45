package dev.belfry.explain;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.UcxVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * As {@link Effective}, for one job.
 *
 * @param keys every other name that is set, and that decides a key
 * @param unopened the transports that UCX_TLS keeps the job from opening
 * @param ucxVersion the release whose behaviour this describes
 * @param files the ucx.conf files that were read, in order
 * @param simulated whether the devices are the software NIC's
 */
public record Explanation(
        Map<Transport, Effective.Modes> transports,
        List<KeySetting> keys,
        List<Transport> unopened,
        List<Finding> findings,
        String ucxVersion,
        List<String> files,
        boolean simulated) {
    /** Explains a running process of this node or, with no {@code pid}, a job that the caller would start now. */
    public static Explanation ofProcess(
            @Nullable Long pid, Map<String, String> env, @Nullable UcxVersion version, ThreadMode threads) {
        UcxInstallation installed = LocalNode.ucx(env);
        Job job = pid != null
                ? Jobs.running(pid, installed, version)
                : Jobs.startedHere(env, Path.of("").toAbsolutePath(), installed, version);
        return job.explain(LocalNode.inspect(), threads);
    }
}
