package dev.belfry.shell.settings;

import dev.belfry.apply.Config;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

/** {@code config set} and {@code config unset}, each of which sends one merge patch. */
public final class EditCommands {
    private static final String UCX = "ucx";

    private EditCommands() {}

    private static final Param<Map.Entry<String, String>> ASSIGNMENT = Param.of(
                    "NAME=VALUE", "", "any other UCX key, with or without UCX_", EditCommands::assignment)
            .repeatable()
            .completedBy(KeyCompletion::assignments);
    private static final Param<Transport> TRANSPORT = Param.word(
                    "--transport", Transport.class, "override this transport; node-wide by default")
            .repeatable();

    public static final Command CONFIG_SET = Group.SETTINGS
            .command("config set", Applies.params(ASSIGNMENT, Params.MMIO_MODE, Params.BF_COPY_MODE, TRANSPORT))
            .description("Prove and publish a mode, or any other UCX key")
            .help(Group.examples(
                    "config set --mmio-mode bf_post_mt",
                    "config set --transport rc_mlx5 --mmio-mode db",
                    "config set TLS=dc,sm,self IB_TRAFFIC_CLASS=106"))
            .execute(Call.to(EditCommands::set));

    private static void set(Call call) {
        ObjectNode modes = call.fields(List.of(Params.MMIO_MODE, Params.BF_COPY_MODE));
        if (modes.isEmpty() && !call.has(ASSIGNMENT)) {
            throw Failure.usage(
                    "config set has nothing to set.",
                    "Give --mmio-mode, --bf-copy-mode or both. For another key, give NAME=VALUE.");
        }
        refuseTogether(call, TRANSPORT, ASSIGNMENT);
        ObjectNode patch = scoped(modes, call.all(TRANSPORT));
        for (Map.Entry<String, String> entry : call.all(ASSIGNMENT)) {
            if (patch.path(UCX).has(entry.getKey())) {
                throw Failure.usage(Text.quote(entry.getKey()) + " is given twice.", "Keep one.");
            }
            Refusal.onError(
                    UcxEntries.check(entry.getKey(), entry.getValue()).stream().toList());
            patch.withObjectProperty(UCX).put(entry.getKey(), entry.getValue());
        }
        Applies.patch(call, patch);
    }

    private static Map.Entry<String, String> assignment(String word) {
        String[] parts = word.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank()) {
            throw Failure.usage(
                    "config set does not expect " + Text.quote(word) + ".",
                    Stream.of(Params.MMIO_MODE, Params.BF_COPY_MODE, TRANSPORT)
                            .filter(option -> option.choices().contains(word))
                            .findFirst()
                            .map(option -> "Did you mean " + option.name() + " " + word + "?")
                            .orElse("Write NAME=VALUE as one word, as in TLS=rc,sm,self."));
        }
        return Map.entry(name(parts[0]), parts[1].strip());
    }

    private static final Param<String> NAME = Param.of("NAME", "", "any other UCX key", EditCommands::name)
            .repeatable()
            .completedBy(KeyCompletion::namesSet);
    private static final Param<Boolean> UNSET_MMIO_MODE = Param.flag("--mmio-mode", "unset the MMIO mode");
    private static final Param<Boolean> UNSET_BF_COPY_MODE = Param.flag("--bf-copy-mode", "unset the copy mode");
    private static final Param<Transport> UNSET_TRANSPORT = Param.word(
                    "--transport", Transport.class, "of this transport; alone, its whole override")
            .repeatable();
    private static final Param<Boolean> ALL = Param.flag("--all", "unset everything");

    public static final Command CONFIG_UNSET = Group.SETTINGS
            .command("config unset", Applies.params(NAME, UNSET_MMIO_MODE, UNSET_BF_COPY_MODE, UNSET_TRANSPORT, ALL))
            .description("Stop publishing a mode, an override or another key")
            .help(Group.examples("config unset --mmio-mode", "config unset --transport rc_mlx5", "config unset TLS"))
            .execute(Call.to(EditCommands::unset));

    private static void unset(Call call) {
        List<Param<Boolean>> keys = List.of(UNSET_MMIO_MODE, UNSET_BF_COPY_MODE);
        List<Param<Boolean>> named = keys.stream().filter(call::has).toList();
        if (call.has(ALL) == (call.has(UNSET_TRANSPORT) || call.has(NAME) || !named.isEmpty())) {
            throw Failure.usage(
                    "config unset needs to know what to unset.",
                    "Give any of NAME, --mmio-mode, --bf-copy-mode and --transport, or else --all.");
        }
        refuseTogether(call, UNSET_TRANSPORT, NAME);
        ObjectNode modes = Json.MAPPER.createObjectNode();
        (named.isEmpty() && !call.has(NAME) ? keys : named).forEach(key -> modes.putNull(key.field()));
        ObjectNode patch =
                call.has(ALL) ? modes.putNull("transports").putNull(UCX) : scoped(modes, call.all(UNSET_TRANSPORT));
        for (String name : call.all(NAME)) {
            refuseMisspelt(call, name);
            patch.withObjectProperty(UCX).putNull(name);
        }
        Applies.patch(call, patch);
    }

    /** Unsetting a key that is not set changes nothing, but a slip of the fingers must not look like success. */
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
        for (Param<?> mode : List.of(Params.MMIO_MODE, Params.BF_COPY_MODE)) {
            if (Text.letters(typed).endsWith(Text.letters(mode.name()))) {
                throw Failure.usage(
                        Text.quote(typed) + " has a field of its own, " + mode.field() + ".",
                        "Use " + mode.name() + ", with --transport for an override.");
            }
        }
        String name = UcxEntries.name(typed);
        UcxEntries.check(name).ifPresent(finding -> {
            throw Failure.usage(finding);
        });
        return name;
    }

    private static void refuseTogether(Call call, Param<?> transport, Param<?> keys) {
        if (call.has(transport) && call.has(keys)) {
            throw Failure.usage(
                    "--transport is for the modes alone.",
                    "Another key has its transport in its name, as RC_MLX5_TX_QUEUE_LEN does.");
        }
    }

    /** A merge patch that puts {@code modes} under each transport, or node-wide if there is none. */
    private static ObjectNode scoped(ObjectNode modes, List<Transport> transports) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        transports.forEach(transport -> patch.withObjectProperty("transports").set(transport.word(), modes));
        return transports.isEmpty() ? modes : patch;
    }
}
