package dev.belfry.shell.settings;

import dev.belfry.apply.ApplyResult;
import dev.belfry.apply.Config;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.explain.LocalNode;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.lint.Imported;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.settings.Transport;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.tables.EffectiveTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import java.util.Map;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

/** The commands under {@code config} that take or give the settings as a whole. */
public final class ConfigCommands {
    public static final Command CONFIG_SHOW = Group.SETTINGS
            .command("config show", Params.THREAD_MODE)
            .description("Show the settings in force, and what they resolve to")
            .help(Group.examples("config show", "config show --thread-mode single"))
            .execute(Call.to(ConfigCommands::configShow));

    private static void configShow(Call call) {
        Output out = call.out();
        Reply stored = call.client().get("/config");
        Reply resolved = call.client().get(Client.route("/config/effective", call.fields()));
        out.json(((ObjectNode) stored.json()).set("effective", resolved.json()));

        Config config = stored.as(Config.class);
        Effective effective = resolved.as(Effective.class);
        out.line(Style.FAINT.of("# revision " + config.revision() + ", digest " + config.settingsDigest()));
        SettingsFormat.YAML.write(config.settings()).lines().forEach(out::line);
        out.gap();
        out.table(EffectiveTables.summary(effective));
        out.gap();
        out.table(EffectiveTables.reasons(effective));
        out.gap();
        out.findings(effective.findings());
        call.failOn(effective.findings());
    }

    public static final Command CONFIG_PLAN = Group.SETTINGS
            .command("config plan", Params.SETTINGS_FILE)
            .description("Check a settings file, and show what it would change")
            .help("config plan settings.yaml")
            .execute(Call.to(call -> Applies.put(call, Applies.query(call).put("dryRun", "plan"))));

    public static final Command CONFIG_APPLY = Group.SETTINGS
            .command("config apply", Applies.params(Params.SETTINGS_FILE))
            .description("Prove and publish a settings file, in place of the settings")
            .help(Group.examples(
                    "config apply settings.yaml --comment 'bisecting the DC hang'",
                    "config apply settings.yaml --verify full --dry-run probe"))
            .execute(Call.to(call -> Applies.put(call, Applies.query(call))));

    private static final Param<Boolean> ALL_KEYS =
            Param.flag("--all-keys", "take every UCX key, and not only the modes");
    private static final Param<Boolean> APPLY =
            Param.flag("--apply", "apply the settings, in place of showing the plan");
    private static final Param<Boolean> PRINT = Param.flag("--print", "print only the settings, and ask no service");

    public static final Command CONFIG_IMPORT = Group.SETTINGS
            .command("config import", Applies.params(Params.UCX_FILE, Params.FILE_KIND, ALL_KEYS, APPLY, PRINT))
            .description("Turn a ucx.conf or UCX variables into settings, and show the plan")
            .help(Group.examples(
                    "config import /etc/ucx/ucx.conf --all-keys",
                    "config import job.sbatch --apply --comment 'as the jobs had it'"))
            .execute(Call.to(ConfigCommands::configImport));

    private static void configImport(Call call) {
        if (call.has(APPLY) && call.has(PRINT)) {
            throw Failure.usage("--print asks no service, so it cannot apply.", "Give one of --print and --apply.");
        }
        String name = call.require(Params.UCX_FILE).toString();
        byte[] bytes = call.read(call.require(Params.UCX_FILE));
        FileKind kind = call.get(Params.FILE_KIND).orElseGet(() -> FileKind.of(name, bytes));
        UcxInstallation ucx =
                kind == FileKind.CONF || call.has(ALL_KEYS) ? LocalNode.ucx(call.env()) : UcxInstallation.NONE;
        Imported imported = call.has(ALL_KEYS)
                ? Imported.allKeys(name, bytes, kind, ucx.host(), ucx.dialect())
                : Imported.from(name, bytes, kind, ucx.host());

        Output out = call.out();
        ObjectNode answer = Json.MAPPER.valueToTree(imported);
        SettingsFormat.YAML.write(imported.settings()).lines().forEach(out::line);
        imported.leftOut()
                .forEach(each -> out.line(Style.FAINT.of(
                        "# left out, line " + each.line() + ": " + each.name() + " (" + each.reason() + ")")));
        if (call.has(PRINT)) {
            out.json(answer);
            out.errors().findings(imported.findings());
            return;
        }
        if (!call.has(ALL_KEYS) && !imported.leftOut().isEmpty()) {
            out.line(Style.FAINT.of("# --all-keys takes UCX's other keys too"));
        }
        out.gap();
        out.findings(imported.findings());
        ObjectNode query = Applies.query(call);
        if (!call.has(APPLY) && !call.has(Applies.DRY_RUN)) {
            query.put("dryRun", "plan");
        }
        String route = Client.route("/config", query);
        Reply reply = call.has(ALL_KEYS)
                ? Applies.request(call, "PUT", route, imported.settings(), call.get(Applies.IF_REVISION))
                : Applies.request(call, "PATCH", route, everyMode(imported.settings()), call.get(Applies.IF_REVISION));
        ApplyResult result = reply.as(ApplyResult.class);
        answer.withArray("findings")
                .addAll(reply.json().withArray("findings").valueStream().toList());
        out.json(((ObjectNode) reply.json()).setAll(answer));
        Applies.show(out, result);
        call.failOn(result.findings());
    }

    /** A merge patch that replaces all the modes, and leaves the {@code ucx} map as it is. */
    private static ObjectNode everyMode(Settings settings) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        for (Slot slot : Slot.ALL) {
            Transport transport = slot.transport();
            ObjectNode modes = transport == null
                    ? patch
                    : patch.withObjectProperty("transports").withObjectProperty(transport.word());
            modes.put(
                    slot.key().field(),
                    settings.get(slot).map(LowerCaseEnum::word).orElse(null));
        }
        return patch;
    }

    private static final Param<SettingsFormat> FORMAT = Param.word("--format", SettingsFormat.class, "yaml by default");

    public static final Command CONFIG_EXPORT = Group.SETTINGS
            .command("config export", FORMAT)
            .description("Print the settings as a file")
            .help(Group.examples("config export", "config export --format env"))
            .execute(Call.to(ConfigCommands::configExport));

    private static void configExport(Call call) {
        SettingsFormat format =
                call.get(FORMAT).orElse(call.out().isJson() ? SettingsFormat.JSON : SettingsFormat.YAML);
        Reply file = call.client().get("/config/export?format=" + format.word());
        call.out().json(format == SettingsFormat.JSON ? file.json() : Map.of("text", file.text()));
        file.text().lines().forEach(call.out()::line);
    }
}
