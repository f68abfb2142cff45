package dev.belfry.shell;

import java.util.List;

final class StatusCommand extends ShellCommand {
    StatusCommand() {
        super("status", "Show the node, its modes and anything wrong with it", List.of(), "status", "status --json");
    }

    @Override
    int run(Call call) {
        StatusView view = new StatusView(call.client());
        if (call.out().isJson()) {
            call.out().json(view.json());
        } else {
            view.show(call.out());
        }
        return view.exitStatus();
    }
}
