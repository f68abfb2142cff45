package dev.belfry.common.findings;

import java.util.Comparator;
import java.util.List;

/** Belfry will not do what was asked, and has changed nothing. The findings say why. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Each kind has the HTTP status that the API gives it. */
    public enum Kind {
        UNREADABLE(400),
        NOT_FOUND(404),
        HELD(409),
        STALE(412),
        TOO_LARGE(413),
        REFUSED(422),
        BUSY(429),
        UNAVAILABLE(503);

        private final int status;

        Kind(int status) {
            this.status = status;
        }

        public Refusal refusal(Code code, String message, String fix) {
            return new Refusal(this, Finding.error(code, message, fix));
        }

        public int status() {
            return status;
        }
    }

    private final Kind kind;
    private final transient List<Finding> findings;

    public Refusal(Kind kind, List<Finding> findings) {
        super(findings.stream()
                .min(Comparator.comparing(Finding::severity))
                .orElseThrow()
                .message());
        this.kind = kind;
        this.findings = findings.stream()
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    public Refusal(Kind kind, Finding finding) {
        this(kind, List.of(finding));
    }

    public static Refusal of(Finding finding) {
        return new Refusal(Kind.REFUSED, finding);
    }

    public static Refusal of(Code code, String message, String fix) {
        return of(Finding.error(code, message, fix));
    }

    /** Refuses if any of the findings is an error. */
    public static void onError(List<Finding> findings) {
        if (Finding.anyError(findings)) {
            throw new Refusal(Kind.REFUSED, findings);
        }
    }

    public Kind kind() {
        return kind;
    }

    /** The findings, with errors first. */
    public List<Finding> findings() {
        return findings;
    }

    /** The same refusal, with {@code file} as the place of each finding that names no file. */
    public Refusal inFile(String file) {
        return new Refusal(
                kind,
                findings.stream()
                        .map(f -> f.where().file() == null ? f.inFile(file) : f)
                        .toList());
    }
}
