package dev.belfry.shell;

import java.util.List;

final class ConfigPlanCommand extends ShellCommand {
    ConfigPlanCommand() {
        super(
                "config plan",
                "Check a settings file, and show what it would change",
                List.of(Params.SETTINGS_FILE),
                "config plan settings.yaml");
    }

    @Override
    int run(Call call) {
        return Applies.put(
                call, call.require(Params.SETTINGS_FILE), Applies.query(call).put("dryRun", "plan"));
    }
}
