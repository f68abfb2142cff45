package dev.belfry.shell;

import java.util.List;

final class StatusCommand extends ShellCommand {
    StatusCommand() {
        super("status", "Show the node, its modes and anything wrong with it", List.of(), "status", "status --json");
    }

    @Override
    int run(Call call) {
        Status status = Status.read(call.client());
        if (call.out().isJson()) {
            call.out().json(status.json());
        } else {
            status.show(call.out());
        }
        return Exit.of(status.findings());
    }
}
