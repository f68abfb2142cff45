package dev.belfry.node.ucx;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A trial job, in the fields of the agent's request.
 *
 * @param ucx a libucp, a prefix or a ucx_info; null for the libucp that the agent's loader finds
 * @param conf a ucx.conf that outranks UCX's own files, with each byte as one character
 * @param rails the only ports that the job may use; empty for all that UCX lists
 * @param until the step after which to stop
 * @param patienceMs how long a job may make no progress before it counts as hung
 * @param peer whether it is one rank, which offers its address to another node's
 */
record JobRequest(
        @Nullable String ucx,
        @Nullable String conf,
        Map<String, String> environment,
        List<String> rails,
        int threads,
        @Nullable String until,
        @Nullable Integer patienceMs,
        long timeoutMs,
        boolean peer) {}
