package dev.belfry.shell.exit;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Json;
import dev.belfry.shell.terminal.Output;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import tools.jackson.databind.node.ObjectNode;

/** Ends a command with findings and an exit status. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int exitStatus;
    private final transient List<Finding> findings;
    private final transient ObjectNode problem;

    public Failure(int exitStatus, List<Finding> findings) {
        this(exitStatus, findings, Json.MAPPER.createObjectNode());
    }

    /** @param problem the service's answer, which {@code --json} repeats */
    public Failure(int exitStatus, List<Finding> findings, ObjectNode problem) {
        super(findings.get(0).message());
        this.exitStatus = exitStatus;
        this.findings = findings;
        this.problem = problem;
    }

    public static Failure of(Code code, String message, String fix) {
        return new Failure(Exit.FAILED, List.of(Finding.error(code, message, fix)));
    }

    public static Failure usage(String message, String fix) {
        return usage(Finding.error(Code.USAGE, message, fix));
    }

    public static Failure usage(Finding finding) {
        return new Failure(Exit.USAGE, List.of(finding));
    }

    public static Failure unreachable(String message, String fix) {
        return new Failure(Exit.UNREACHABLE, List.of(Finding.error(Code.UNREACHABLE, message, fix)));
    }

    public List<Finding> findings() {
        return findings;
    }

    /**
     * Returns this failure with {@code file} named in the findings about its text. The service gets only the text, so
     * it cannot name the file itself.
     */
    public Failure inFile(Path file) {
        boolean malformed = problem.path("status").asInt(0) == 400;
        List<Finding> placed = findings.stream()
                .map(each -> each.where().file() == null && (each.where().line() != null || malformed)
                        ? each.inFile(file)
                        : each)
                .toList();
        return new Failure(exitStatus, placed, problem);
    }

    public Failure reworded(UnaryOperator<Finding> wording) {
        return new Failure(exitStatus, findings.stream().map(wording).toList(), problem);
    }

    public int report(Output out) {
        out.json(problem.deepCopy().put("detail", getMessage()).putPOJO("findings", findings));
        out.errors()
                .findings(findings.stream()
                        .filter(finding -> finding.severity() != Severity.INFO)
                        .toList());
        return exitStatus;
    }
}
