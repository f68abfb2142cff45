package dev.belfry.shell;

final class ConfigApplyCommand extends ShellCommand {
    ConfigApplyCommand() {
        super(
                "config apply",
                "Prove and publish a settings file, in place of the settings",
                Applies.params(Params.SETTINGS_FILE),
                "config apply settings.yaml --comment 'bisecting the DC hang'",
                "config apply settings.yaml --verify full --dry-run probe");
    }

    @Override
    int run(Call call) {
        return Applies.put(call, call.require(Params.SETTINGS_FILE), Applies.query(call));
    }
}
