package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.apply.ApplyRequest;
import dev.belfry.apply.ApplyResult;
import dev.belfry.apply.Config;
import dev.belfry.common.text.Json;
import dev.belfry.explain.FileImport;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.lint.Imported;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.node.PublicView;
import dev.belfry.shell.tables.EffectiveTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.store.revisions.Verify;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** The commands under {@code config} that take or give the settings as a whole. */
@CommandGroup(name = Groups.SETTINGS)
public final class ConfigCommands {
    @Command(name = "config show", description = "Show the settings in force, and what they resolve to", help = """
                    config show
                    config show --thread-mode single""")
    void configShow(
            CommandContext context,
            @Option(longName = "thread-mode", description = Meanings.THREAD_MODE) @Nullable ThreadMode threadMode) {
        Call call = Call.of(context);
        if (Endpoint.isClosedToCaller(call.env())) {
            PublicView.config(call);
            return;
        }
        Output out = call.out();
        Reply stored = call.client().get("/config");
        Reply resolved = call.client()
                .get(Client.route(
                        "/config/effective",
                        new Fields().with("threadMode", threadMode).json()));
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

    @Command(
            name = "config plan",
            description = "Check a settings file, and show what it would change",
            help = "config plan settings.yaml")
    void configPlan(
            CommandContext context, @Argument(index = 0, description = Meanings.SETTINGS_FILE) @NotNull Path file) {
        Applies.put(Call.of(context), file, new ApplyOptions(null, null, ApplyRequest.DryRun.PLAN, null));
    }

    @Command(
            name = "config apply",
            description = "Prove and publish a settings file, in place of the settings",
            help = """
                    config apply settings.yaml --comment 'bisecting the DC hang'
                    config apply settings.yaml --verify full --dry-run probe""")
    void configApply(
            CommandContext context,
            @Argument(index = 0, description = Meanings.SETTINGS_FILE) @NotNull Path file,
            @Option(description = Meanings.COMMENT) @Nullable String comment,
            @Option(description = Meanings.VERIFY) @Nullable Verify verify,
            @Option(longName = "dry-run", description = Meanings.DRY_RUN) ApplyRequest.@Nullable DryRun dryRun,
            @Option(longName = "if-revision", description = Meanings.IF_REVISION) @Min(0) @Nullable Long ifRevision) {
        Applies.put(Call.of(context), file, new ApplyOptions(comment, verify, dryRun, ifRevision));
    }

    @Command(
            name = "config import",
            description = "Turn a ucx.conf or UCX variables into settings, and show the plan",
            help = """
                    config import /etc/ucx/ucx.conf
                    config import job.sbatch --apply --comment 'as the jobs had it'""")
    void configImport(
            CommandContext context,
            @Argument(
                            index = 0,
                            description =
                                    "a ucx.conf, a job script or another file that lint reads; - is standard input")
                    @NotNull
                    Path file,
            @Option(description = Meanings.FILE_KIND) @Nullable FileKind format,
            @Option(longName = "all-keys", description = "take every UCX key, which is the default") boolean allKeys,
            @Option(description = "apply the settings, in place of showing the plan") boolean apply,
            @Option(description = "print only the settings, and ask no service") boolean print,
            @Option(description = Meanings.COMMENT) @Nullable String comment,
            @Option(description = Meanings.VERIFY) @Nullable Verify verify,
            @Option(longName = "dry-run", description = Meanings.DRY_RUN) ApplyRequest.@Nullable DryRun dryRun,
            @Option(longName = "if-revision", description = Meanings.IF_REVISION) @Min(0) @Nullable Long ifRevision) {
        Call call = Call.of(context);
        if (apply && print) {
            throw Failure.usage("--print asks no service, so it cannot apply.", "Give one of --print and --apply.");
        }
        Imported imported = FileImport.read(file.toString(), call.read(file), format, call.env());

        Output out = call.out();
        ObjectNode answer = Json.MAPPER.valueToTree(imported);
        SettingsFormat.YAML.write(imported.settings()).lines().forEach(out::line);
        imported.leftOut()
                .forEach(each -> out.line(Style.FAINT.of(
                        "# left out, line " + each.line() + ": " + each.name() + " (" + each.reason() + ")")));
        if (print) {
            out.json(answer);
            out.errors().findings(imported.findings());
            return;
        }
        out.gap();
        out.findings(imported.findings());
        ObjectNode query = new ApplyOptions(comment, verify, dryRun, ifRevision).query();
        if (!apply && dryRun == null) {
            query.put("dryRun", "plan");
        }
        String route = Client.route("/config", query);
        Reply reply = Applies.request(call, "PUT", route, imported.settings(), ifRevision);
        ApplyResult result = reply.as(ApplyResult.class);
        answer.withArray("findings")
                .addAll(reply.json().withArray("findings").valueStream().toList());
        out.json(((ObjectNode) reply.json()).setAll(answer));
        Applies.show(out, result);
        call.failOn(result.findings());
    }

    @Command(name = "config export", description = "Print the settings as a file", help = """
                    config export
                    config export --format env""")
    void configExport(
            CommandContext context,
            @Option(longName = "format", description = "yaml by default") @Nullable SettingsFormat asked) {
        Call call = Call.of(context);
        SettingsFormat format =
                requireNonNullElse(asked, call.out().isJson() ? SettingsFormat.JSON : SettingsFormat.YAML);
        Reply file = call.client().get("/config/export?format=" + format.word());
        call.out().json(format == SettingsFormat.JSON ? file.json() : Map.of("text", file.text()));
        file.text().lines().forEach(call.out()::line);
    }
}
