package dev.belfry.shell.node;

import dev.belfry.common.text.Json;
import dev.belfry.explain.PublicSettings;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Programs;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * Shows {@code status} and {@code config show} from the service's world-readable files, for a user who has no token.
 */
public final class PublicView {
    private PublicView() {}

    static void status(Call call) {
        Output out = call.out();
        PublicSettings published = PublicSettings.find(call.env());
        Programs.Result check = Programs.run(call, "belfry-check", out.isJson() ? List.of("--json") : List.of());
        if (out.isJson()) {
            ObjectNode json = Json.MAPPER.valueToTree(published);
            out.json(json.set("verdict", Json.MAPPER.readTree(check.output())));
        }
        Table facts =
                new Table().row("revision", published.file() == null ? "none is published" : published.revision());
        if (published.file() != null) {
            facts.row("file", published.file());
        }
        published.settings().variables().forEach((name, value) -> facts.row("setting", name + "=" + value));
        check.output().lines().forEach(line -> facts.row(line.startsWith(" ") ? "" : "verdict", line.strip()));
        out.table(facts);
        out.gap();
        out.line(Style.FAINT.of("This is what every user may read. sudo belfry status shows the rest."));
        call.exitWith(check.exitStatus());
    }

    public static void config(Call call) {
        Output out = call.out();
        PublicSettings published = PublicSettings.find(call.env());
        out.json(published);
        out.line(Style.FAINT.of(
                published.file() == null
                        ? "# nothing is published"
                        : "# revision " + published.revision() + ", as " + published.file() + " has it"));
        SettingsFormat.YAML.write(published.settings()).lines().forEach(out::line);
        out.line(Style.FAINT.of("# belfry explain says what a job of yours makes of the settings."));
    }
}
