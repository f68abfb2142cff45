package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Json;
import dev.belfry.explain.keys.KeyEntry;
import dev.belfry.explain.keys.KeyLookup;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

/**
 * Looks UCX's keys up in the service. With no service, it shows the values that a job started from this shell would
 * get.
 */
@CommandGroup(name = Groups.SETTINGS)
public final class KeysCommand {
    private static final int CELL_CHARS_MAX = 32;

    @Command(
            name = "keys",
            description = "Look UCX's keys up, with the value in force",
            completionProvider = "keyNames",
            help = """
                    keys TLS
                    keys 'RC_*_TIMEOUT'
                    keys RNDV --ucx-version 1.13""")
    void keys(
            CommandContext context,
            @Argument(index = 0, description = "a name, a part of one, or a glob") String pattern,
            @Option(longName = "ucx-version", description = Meanings.UCX_VERSION) @Nullable UcxVersion ucxVersion) {
        Call call = Call.of(context);
        Optional<KeyLookup> release =
                Optional.ofNullable(ucxVersion).map(version -> KeyLookup.inRelease(pattern, version));
        Optional<KeyLookup> served = release.isPresent() ? Optional.empty() : fromService(pattern, call.env());
        KeyLookup found = release.or(() -> served).orElseGet(() -> KeyLookup.here(pattern, call.env()));
        Output out = call.out();
        out.json(found);
        List<KeyEntry> keys = found.keys();
        if (keys.isEmpty()) {
            out.errors().findings(found.findings());
            call.failOn(found.findings());
            return;
        }
        boolean single = keys.size() == 1 || keys.get(0).name().equals(UcxEntries.name(pattern));
        if (single) {
            describe(out, keys.get(0));
        }
        out.gap();
        out.table(table(keys.subList(single ? 1 : 0, keys.size())));
        out.gap();
        out.line(
                Units.count(keys.size(), "name"),
                found.installed() ? " of the installed UCX " : " in Belfry's table of UCX ",
                found.ucxVersion(),
                release.isPresent() ? "" : served.isPresent() ? ", as the node has them" : ", as this shell has them",
                ".");
    }

    /** Asks the service for the keys. The result is empty if BELFRY_URL is unset and no service can be found. */
    static Optional<KeyLookup> fromService(String pattern, Map<String, String> env) {
        Endpoint endpoint;
        try {
            endpoint = Endpoint.find(env);
        } catch (Failure none) {
            if (Endpoint.setting(env, "BELFRY_URL").isPresent()) {
                throw none;
            }
            return Optional.empty();
        }
        String route = Client.route("/ucx/keys", Json.MAPPER.createObjectNode().put("match", pattern));
        return Optional.of(new Client(endpoint, env).get(route).as(KeyLookup.class));
    }

    private static void describe(Output out, KeyEntry key) {
        out.line(Style.BOLD.of(key.name()));
        Table facts = new Table()
                .row("  takes", key.syntax())
                .row("  default", byDefault(key))
                .row("  in force", isSet(key) ? shown(key.value()) + " from " + place(key.source()) : "the default");
        key.shadows().forEach(loser -> facts.row("  shadows", shown(loser.value()) + " from " + place(loser.source())));
        if (!key.inherits().isEmpty()) {
            facts.row("  inherits", String.join(", ", key.inherits()));
        }
        if (!key.sets().isEmpty()) {
            facts.row("  sets", String.join(", ", key.sets()));
        }
        if (key.aliasOf() != null) {
            facts.row("  older name of", key.aliasOf());
        }
        if (key.unsafe()) {
            facts.row("  unsafe", "the settings hold it only if belfry.ucx.allow-unsafe names it");
        }
        out.table(facts);
        out.gap();
        requireNonNullElse(key.help(), "").lines().forEach(line -> out.line(line.isEmpty() ? "" : "  ", line));
    }

    private static Table table(List<KeyEntry> keys) {
        Table table = new Table("NAME", "DEFAULT", "IN FORCE", "FROM");
        for (KeyEntry key : keys) {
            if (isSet(key)) {
                table.row(key.name(), cut(byDefault(key)), cut(shown(key.value())), place(key.source()));
            } else {
                table.row(key.name(), cut(byDefault(key)), "", "");
            }
        }
        return table;
    }

    private static boolean isSet(KeyEntry key) {
        return key.source().kind() != Effective.Source.Kind.DEFAULT;
    }

    private static String place(Effective.Source source) {
        return source.variable()
                + switch (source.kind()) {
                    case FILE -> " at " + source.file() + ":" + source.line();
                    case ENV -> " in the environment";
                    default -> " in the settings";
                };
    }

    private static String shown(@Nullable String value) {
        return value == null ? "-" : value.isEmpty() ? "(empty)" : value;
    }

    private static String byDefault(KeyEntry key) {
        return key.byDefault() == null && key.sets().size() > 1 ? "(varies)" : shown(key.byDefault());
    }

    private static String cut(String shown) {
        return shown.length() > CELL_CHARS_MAX ? shown.substring(0, CELL_CHARS_MAX - 3) + "..." : shown;
    }
}
