package dev.belfry.shell;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;

final class VersionCommand extends ShellCommand {
    VersionCommand() {
        super("version", "Print Belfry's version", List.of(), "--version");
    }

    @Override
    int run(Call call) {
        String version = requireNonNullElse(VersionCommand.class.getPackage().getImplementationVersion(), "unreleased");
        call.out().json(Map.of("version", version));
        call.out().line("belfry " + version);
        return Exit.OK;
    }
}
