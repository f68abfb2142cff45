package dev.belfry.shell.settings;

import dev.belfry.apply.ApplyRequest;
import dev.belfry.apply.Config;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.exit.Failure;
import dev.belfry.store.revisions.Verify;
import jakarta.validation.constraints.Min;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** {@code config set} and {@code config unset}, each of which sends one merge patch. */
@CommandGroup(name = Groups.SETTINGS)
public final class EditCommands {
    private static final String UCX = "ucx";

    @Command(
            name = "config set",
            description = "Prove and publish a mode, or any other UCX key",
            completionProvider = "keyAssignments",
            help = """
                    config set --mmio-mode bf_post_mt
                    config set --transport rc_mlx5 --mmio-mode db
                    config set TLS=dc,sm,self IB_TRAFFIC_CLASS=106""")
    void set(
            CommandContext context,
            @Arguments @Rest(name = "NAME=VALUE...", description = "any other UCX key, with or without UCX_")
                    String[] assignments,
            @Option(longName = "mmio-mode", description = Meanings.MMIO_MODE) @Nullable MmioMode mmioMode,
            @Option(longName = "bf-copy-mode", description = Meanings.BF_COPY_MODE) @Nullable BfCopyMode bfCopyMode,
            @Option(longName = "transport", description = "override this transport; node-wide by default; repeatable")
                    Transport @Nullable [] transports,
            @Option(description = Meanings.COMMENT) @Nullable String comment,
            @Option(description = Meanings.VERIFY) @Nullable Verify verify,
            @Option(longName = "dry-run", description = Meanings.DRY_RUN) ApplyRequest.@Nullable DryRun dryRun,
            @Option(longName = "if-revision", description = Meanings.IF_REVISION) @Min(0) @Nullable Long ifRevision) {
        ObjectNode modes = new Fields()
                .with("mmioMode", mmioMode)
                .with("bfCopyMode", bfCopyMode)
                .json();
        if (modes.isEmpty() && assignments.length == 0) {
            throw Failure.usage(
                    "config set has nothing to set.",
                    "Give --mmio-mode, --bf-copy-mode or both. For another key, give NAME=VALUE.");
        }
        refuseTogether(transports, assignments);
        ObjectNode patch = scoped(modes, transports);
        for (String word : assignments) {
            Map.Entry<String, String> entry = assignment(word);
            if (patch.path(UCX).has(entry.getKey())) {
                throw Failure.usage(Text.quote(entry.getKey()) + " is given twice.", "Keep one.");
            }
            Refusal.onError(
                    UcxEntries.check(entry.getKey(), entry.getValue()).stream().toList());
            patch.withObjectProperty(UCX).put(entry.getKey(), entry.getValue());
        }
        Applies.patch(Call.of(context), patch, new ApplyOptions(comment, verify, dryRun, ifRevision));
    }

    private static Map.Entry<String, String> assignment(String word) {
        String[] parts = word.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank()) {
            throw Failure.usage(
                    "config set does not expect " + Text.quote(word) + ".",
                    LowerCaseEnum.find(MmioMode.class, word)
                            .map(mode -> "--mmio-mode")
                            .or(() -> LowerCaseEnum.find(BfCopyMode.class, word).map(mode -> "--bf-copy-mode"))
                            .or(() -> LowerCaseEnum.find(Transport.class, word).map(transport -> "--transport"))
                            .map(option -> "Did you mean " + option + " " + word + "?")
                            .orElse("Write NAME=VALUE as one word, as in TLS=rc,sm,self."));
        }
        return Map.entry(name(parts[0]), parts[1].strip());
    }

    @Command(
            name = "config unset",
            description = "Stop publishing a mode, an override or another key",
            completionProvider = "keysInSettings",
            help = """
                    config unset --mmio-mode
                    config unset --transport rc_mlx5
                    config unset TLS""")
    void unset(
            CommandContext context,
            @Arguments @Rest(name = "NAME...", description = "any other UCX key") String[] typed,
            @Option(longName = "mmio-mode", description = "unset the MMIO mode") boolean mmioMode,
            @Option(longName = "bf-copy-mode", description = "unset the copy mode") boolean bfCopyMode,
            @Option(longName = "transport", description = "of this transport; alone, its whole override; repeatable")
                    Transport @Nullable [] transports,
            @Option(description = "unset everything") boolean all,
            @Option(description = Meanings.COMMENT) @Nullable String comment,
            @Option(description = Meanings.VERIFY) @Nullable Verify verify,
            @Option(longName = "dry-run", description = Meanings.DRY_RUN) ApplyRequest.@Nullable DryRun dryRun,
            @Option(longName = "if-revision", description = Meanings.IF_REVISION) @Min(0) @Nullable Long ifRevision) {
        Call call = Call.of(context);
        List<String> names = Stream.of(typed).map(EditCommands::name).toList();
        boolean keyNamed = mmioMode || bfCopyMode || !names.isEmpty();
        if (all == (keyNamed || transports != null)) {
            throw Failure.usage(
                    "config unset needs to know what to unset.",
                    "Give any of NAME, --mmio-mode, --bf-copy-mode and --transport, or else --all.");
        }
        refuseTogether(transports, typed);
        ObjectNode modes = Json.MAPPER.createObjectNode();
        if (mmioMode || !keyNamed) {
            modes.putNull("mmioMode");
        }
        if (bfCopyMode || !keyNamed) {
            modes.putNull("bfCopyMode");
        }
        ObjectNode patch = all ? modes.putNull("transports").putNull(UCX) : scoped(modes, transports);
        for (String name : names) {
            refuseMisspelt(call, name);
            patch.withObjectProperty(UCX).putNull(name);
        }
        Applies.patch(call, patch, new ApplyOptions(comment, verify, dryRun, ifRevision));
    }

    /** Refuses a name that looks mistyped. Unsetting it would change nothing, and would still report success. */
    private static void refuseMisspelt(Call call, String name) {
        if (KeyTable.releasesReading(name).isPresent()) {
            return;
        }
        Set<String> held =
                call.client().get("/config").as(Config.class).settings().ucx().keySet();
        if (!held.contains(name)) {
            throw Failure.usage(
                    name + " is not in the settings, and is no key of UCX.",
                    held.isEmpty() ? "Only modes are set. belfry config show lists them." : Text.suggest(name, held));
        }
    }

    private static String name(String typed) {
        for (Key mode : Key.values()) {
            String option = "--" + mode.name().toLowerCase(Locale.ROOT).replace('_', '-');
            if (Text.letters(typed).endsWith(Text.letters(option))) {
                throw Failure.usage(
                        Text.quote(typed) + " has a field of its own, " + mode.field() + ".",
                        "Use " + option + ", with --transport for an override.");
            }
        }
        String name = UcxEntries.name(typed);
        UcxEntries.check(name).ifPresent(finding -> {
            throw Failure.usage(finding);
        });
        return name;
    }

    private static void refuseTogether(Transport @Nullable [] transports, String[] keys) {
        if (transports != null && keys.length > 0) {
            throw Failure.usage(
                    "--transport is for the modes alone.",
                    "Another key has its transport in its name, as RC_MLX5_TX_QUEUE_LEN does.");
        }
    }

    /** A merge patch that puts {@code modes} under each transport, or node-wide if there is none. */
    private static ObjectNode scoped(ObjectNode modes, Transport @Nullable [] transports) {
        if (transports == null) {
            return modes;
        }
        ObjectNode patch = Json.MAPPER.createObjectNode();
        for (Transport transport : transports) {
            patch.withObjectProperty("transports").set(transport.word(), modes);
        }
        return patch;
    }
}
