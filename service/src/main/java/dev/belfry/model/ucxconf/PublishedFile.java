package dev.belfry.model.ucxconf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One file that Belfry publishes, as it is on disk and as a revision wants it. Contents are held as ISO-8859-1, in
 * which each byte is one character, so that two readings compare by value.
 *
 * @param actual null if the file is missing or cannot be read
 * @param wanted what a repair would write: for a ucx.conf, the site's own lines and then the block
 * @param unreadable why the file cannot be read, if that is so
 */
public record PublishedFile(
        Path path,
        Kind kind,
        @Nullable String actual,
        String wanted,
        @Nullable String unreadable) {
    public enum Kind {
        CONF,
        ENV
    }

    public enum State {
        IN_STEP,
        /** The file is gone, or a ucx.conf has no block. */
        REMOVED,
        /** It holds other settings, or names another revision. */
        EDITED,
        UNREADABLE
    }

    /** Lines outside the block of a ucx.conf are the site's, and make no difference here. */
    public State state() {
        if (actual == null) {
            return unreadable == null ? State.REMOVED : State.UNREADABLE;
        } else if (kind == Kind.ENV) {
            return actual.equals(wanted) ? State.IN_STEP : State.EDITED;
        }
        byte[] bytes = actual.getBytes(ISO_8859_1);
        if (Arrays.equals(ManagedBlock.without(bytes), bytes)) {
            return State.REMOVED;
        }
        ManagedBlock.Block block =
                ManagedBlock.find(wanted.getBytes(ISO_8859_1)).orElseThrow();
        return ManagedBlock.holds(bytes, block) ? State.IN_STEP : State.EDITED;
    }

    /** Whether writing the file again would change it. */
    public boolean repairable() {
        return unreadable == null && !wanted.equals(actual);
    }
}
