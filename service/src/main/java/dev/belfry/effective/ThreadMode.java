package dev.belfry.effective;

import dev.belfry.text.Word;
import java.util.List;

/** How a job's threads use a UCX worker, in UCP's terms. {@code any} stands for all three. */
public enum ThreadMode implements Word {
    ANY,
    SINGLE,
    SERIALIZED,
    MULTI;

    public List<ThreadMode> covered() {
        return this == ANY ? List.of(SINGLE, SERIALIZED, MULTI) : List.of(this);
    }
}
