package dev.belfry.model.ucxconf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ucx.conf, as UCX reads it. */
public final class ConfFile {
    public static final String NAME = "ucx.conf";

    /** UCX cuts a longer line into pieces, and reads each as a line. */
    public static final int LINE_BYTES_MAX = 199;

    private final String path;
    private final byte[] bytes;
    private final List<ConfLine> lines;

    /** {@code path} is only ever a name for messages. */
    public ConfFile(String path, byte[] bytes) {
        this.path = path;
        this.bytes = bytes.clone();
        this.lines = ConfParser.parse(bytes);
    }

    public String path() {
        return path;
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    public List<ConfLine> lines() {
        return lines;
    }

    /** The lines that count on {@code host}, in order. */
    public List<Assignment> assignments(UcxVersion version, Host host) {
        List<Assignment> assignments = new ArrayList<>();
        String section = "";
        boolean skipping = false;
        for (ConfLine line : lines) {
            // UCX notices a new section only at a key whose section has a different name. So an empty section, or a
            // repeat of the same header, does not end the skipping.
            if (!line.assigns() || (skipping && line.section().equals(section))) {
                continue;
            }
            section = line.section();
            skipping = version.hasFilters() && host.fails(line.name(), line.value());
            // libmlx5 reads its own variables from the environment alone.
            if (!skipping && !line.name().startsWith("MLX5_")) {
                assignments.add(Assignment.inFile(line.name(), line.value(), path, line.number()));
            }
        }
        return assignments;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ConfFile file && path.equals(file.path) && Arrays.equals(bytes, file.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
