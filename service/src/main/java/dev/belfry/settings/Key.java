package dev.belfry.settings;

import dev.belfry.text.Word;
import java.util.List;
import java.util.Optional;

/** The two things that can be set, node-wide or for a transport. */
public enum Key {
    MMIO_MODE("mmioMode", MmioMode.class),
    BF_COPY_MODE("bfCopyMode", BfCopyMode.class);

    private final String field;
    private final Class<? extends Word> type;

    Key(String field, Class<? extends Word> type) {
        this.field = field;
        this.type = type;
    }

    /** Its name in settings. */
    public String field() {
        return field;
    }

    public List<String> accepted() {
        return Word.all(type);
    }

    /** The value that {@code text} names, in any letter case. */
    public Optional<Word> parse(String text) {
        return Word.find(type, text).map(Word.class::cast);
    }

    /** Its UCX variable under a prefix, such as {@code UCX_RC_MLX5_MMIO_MODE}. */
    public String variable(String prefix) {
        return "UCX_" + prefix + "_" + name();
    }
}
