package dev.belfry.shell;

import dev.belfry.runs.Run;
import java.util.List;

final class RunsCancelCommand extends ShellCommand {
    private static final Param<Long> ID =
            Param.number("ID", 1, Long.MAX_VALUE, "the run").required();

    RunsCancelCommand() {
        super("runs cancel", "Cancel a run that has not ended", List.of(ID), "runs cancel 12");
    }

    @Override
    int run(Call call) {
        Run run = call.client().delete("/runs/" + call.require(ID)).echo(call.out(), Run.class);
        call.out()
                .line(
                        "Run " + run.id() + (run.state() == Run.State.FINISHED ? " had already ended: " : ": "),
                        RunCommand.standing(run));
        return Exit.OK;
    }
}
