package dev.belfry.effective;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.findings.Finding;
import dev.belfry.settings.Transport;
import dev.belfry.text.Word;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** For each transport and key: the configured value, where it comes from, and what it resolves to. */
public record Effective(Map<Transport, Modes> transports, List<Finding> findings) {
    public record Modes(Setting mmioMode, Setting bfCopyMode) {}

    /**
     * One key of one transport.
     *
     * @param honouredByUcx whether the installed UCX reads this key; null if that is unknown
     */
    public record Setting(
            String value,
            Source source,
            List<Resolved> resolved,
            @Nullable Boolean honouredByUcx) {}

    /**
     * Where a value comes from.
     *
     * @param variable the UCX variable that carries it
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Source(Kind kind, @Nullable String variable) {
        public enum Kind implements Word {
            DEFAULT,
            NODE,
            TRANSPORT
        }
    }

    /** A concrete mode under one set of conditions. A null condition is one that makes no difference. */
    public record Resolved(
            @Nullable String device,
            @Nullable SetupPath path,
            @Nullable ThreadMode threadMode,
            String value,
            String reason) {}
}
