package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What Open MPI does with a job's UCX settings. It takes UCX only if one of its pml_ucx_tls is on one of its
 * pml_ucx_devices, and by default those are the RDMA transports on Mellanox's cards.
 *
 * @param forced whether pml is ucx, so that Open MPI has nothing to fall back to
 * @param onGpus whether the job seems to use GPUs, whose IPC transport is enough to keep a forced UCX
 */
public record OpenMpi(boolean forced, boolean onGpus) {
    private static final Pattern SIGN =
            Pattern.compile("OMPI_(?:MCA_|COMM_WORLD)|(?<![\\w-])--?mca\\b|mca_base_env_list|(?m:^\\h*+pml\\h*+=)"
                    + "|module\\h++(?:load|add)\\h[^\\n]{0,200}?(?i:openmpi)|(?<!\\S)-x\\h++UCX_");

    /** The value of pml, as a variable, an option or a line of a parameter file has it. */
    private static final Pattern PML = Pattern.compile(
            "(?:OMPI_MCA_|-mca\\W{1,40}+|(?m:^)\\h*+)pml\\b[\\s\"'=:,>\\]-]{1,80}+(?:value[\\h\"':]++)?+([^\\s\"'<)\\\\]++)");

    /** NVIDIA's builds, in HPC-X and under /usr/mpi, ship an MCA file that sets both lists to any. */
    private static final Pattern LISTS_CHANGED =
            Pattern.compile("(?:pml|opal_common)_ucx_(?:tls|devices)|(?i:hpc-?x)|/usr/mpi/");

    /** A sign of NCCL or RCCL. Such a job uses MPI only to start, so it loses nothing on another pml. */
    private static final Pattern SENDS_BY_NCCL = Pattern.compile("[NR]CCL_");

    private static final Pattern GPUS = Pattern.compile("(?i)nccl|rccl|cuda|rocm|gpu");

    /** Empty unless the text shows Open MPI, free to use UCX, with its default lists. */
    public static Optional<OpenMpi> seenIn(String text) {
        List<String> pml =
                PML.matcher(text).results().map(value -> value.group(1)).toList();
        return SIGN.matcher(text).find()
                        && pml.stream().allMatch("ucx"::equals)
                        && !(pml.isEmpty() && SENDS_BY_NCCL.matcher(text).find())
                        && !LISTS_CHANGED.matcher(text).find()
                ? Optional.of(new OpenMpi(!pml.isEmpty(), GPUS.matcher(text).find()))
                : Optional.empty();
    }

    public static Optional<OpenMpi> seenIn(Map<String, String> environment) {
        return seenIn(environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .collect(Collectors.joining("\n")));
    }

    /**
     * A finding if these settings make Open MPI drop UCX. It is never an error, because the site's MCA file or Open
     * MPI's build may have other lists.
     */
    public Optional<Finding> dropsUcx(UcxConfig config) {
        TransportList transports = config.transports();
        if (!transports.isUnderstood() || !transports.carries("tcp")) {
            return Optional.empty();
        }
        boolean noRdma = !transports.allowsRdma();
        boolean gpuIpc = Stream.of("cuda_ipc", "rocm_ipc").anyMatch(transports::carries);
        if ((!noRdma && !config.netDevices().namesOnlyInterfaces()) || (forced && onGpus && gpuIpc)) {
            return Optional.empty();
        }
        Assignment line = config.get(noRdma ? "UCX_TLS" : "UCX_NET_DEVICES").orElseThrow();
        String message =
                "%s=%s leaves UCX no RDMA, so Open MPI %s, unless an MCA file changes pml_ucx_tls and pml_ucx_devices."
                        .formatted(
                                line.name(),
                                Text.quote(line.value()),
                                forced
                                        ? "aborts in MPI_Init under pml=ucx" + (gpuIpc ? " on a node with no GPU" : "")
                                        : "takes another pml in silence, which UCX's settings do not reach");
        String fix = (noRdma ? "" : "For RDMA, name a port such as mlx5_0:1. ")
                + "To run UCX over tcp, give mpirun --mca pml_ucx_tls any --mca pml_ucx_devices any.";
        // A job that asked for tcp still gets tcp.
        Severity severity = forced || !noRdma ? Severity.WARNING : Severity.INFO;
        return Optional.of(new Finding(Code.MPI_DROPS_UCX, severity, message, fix, line.where()));
    }
}
