package dev.belfry.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.files.WholeFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** UCX's own ucx.conf, with one line that a site might put there. */
final class OwnFile {
    /** Each stops every job, and no probe can tell. */
    private static final List<String> BREAKING =
            List.of("UCX_TLS=rc_mlx5,self", "UCX_PROTOS=^amo*", "UCX_RC_MLX5_RX_QUEUE_LEN=65536");

    private static final List<String> HARMLESS =
            List.of("", "UCX_RNDV_THRESH=16k", "UCX_TLS=dc,self", "UCX_RC_FC_ENABLE=n", "UCX_MAX_RNDV_RAILS=1");

    private final Path path;
    private String line = "";

    OwnFile(Path path) {
        this.path = path;
    }

    void edit(Random random) throws IOException {
        List<String> lines = random.nextInt(4) == 0 ? BREAKING : HARMLESS;
        write(lines.get(random.nextInt(lines.size())));
    }

    void write(String next) throws IOException {
        line = next;
        WholeFile.write(path, (line + "\n").getBytes(UTF_8), WholeFile.READABLE);
    }

    boolean breaksJobs() {
        return BREAKING.contains(line);
    }

    String line() {
        return line;
    }
}
