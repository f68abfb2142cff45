package dev.belfry.shell.node;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.health.doctor.CallerChecks;
import dev.belfry.health.doctor.Diagnosis;
import dev.belfry.runs.Run;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Download;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Interrupts;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.runs.RunCommands;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.Min;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.JsonNode;

/** The commands that show whether the node is well, and that gather a support bundle. */
@CommandGroup(name = Groups.NODE)
public final class HealthCommands {
    @Command(name = "status", description = "Show the node, its modes and anything wrong with it", help = """
                    status
                    status --json""")
    void status(CommandContext context) {
        Call call = Call.of(context);
        if (Endpoint.isClosedToCaller(call.env())) {
            PublicView.status(call);
            return;
        }
        StatusView view = new StatusView(call.client());
        if (call.out().isJson()) {
            call.out().json(view.json());
        } else {
            view.show(call.out());
        }
        call.failIf(view.showsFault());
    }

    /** The result of one poll by {@code watch}, as JSON and as a way to draw it. */
    private record Frame(JsonNode json, Consumer<Output> view) {}

    @Command(name = "watch", description = "Show the status and the latest runs as they change", help = """
                    watch
                    watch --json --interval 10""")
    void watch(
            CommandContext context,
            @Option(defaultValue = "2", description = "seconds between looks") @Range(min = 1, max = 3600)
                    long interval,
            @Option(description = "stop after this many looks") @Min(1) @Nullable Long count) {
        Call call = Call.of(context);
        Frame first = look(call.client());
        try {
            Interrupts.during(() ->
                    keepDrawing(call, first, Duration.ofSeconds(interval), requireNonNullElse(count, Long.MAX_VALUE)));
        } catch (CancellationException stopped) {
            call.out().overwrite("");
        }
    }

    /** Polls and draws until it has polled {@code count} times or the output is closed. Returns the last frame. */
    private static Frame keepDrawing(Call call, Frame first, Duration interval, long count) {
        Frame shown = first;
        draw(call.out(), shown);
        for (long looks = 1; looks < count && !call.out().isClosed(); looks++) {
            Interrupts.pause(interval);
            Frame next = lookAgain(call);
            // A pipe gets a frame only when something has changed.
            if (call.out().isLive() || !next.json().equals(shown.json())) {
                draw(call.out(), next);
            }
            shown = next;
        }
        return shown;
    }

    private static void draw(Output out, Frame frame) {
        out.jsonLine(frame.json());
        out.redraw(() -> {
            out.line(Style.FAINT.of(Units.time(Instant.now()) + (out.isLive() ? "  Ctrl-C stops" : "")));
            frame.view().accept(out);
        });
    }

    private static Frame look(Client client) {
        StatusView status = new StatusView(client);
        Reply runs = client.get("/runs?limit=5");
        return new Frame(status.json().set("runs", runs.json().get("items")), out -> {
            status.show(out);

            out.gap();
            out.table(RunCommands.table(runs.list("items", Run.class)));
        });
    }

    /** Looks for the service again before each poll, since it may have restarted with another port or token. */
    private static Frame lookAgain(Call call) {
        try {
            return look(new Client(Endpoint.find(call.env()), call.env()));
        } catch (Failure away) {
            return new Frame(
                    Json.MAPPER.valueToTree(Map.of("findings", away.findings())), out -> out.findings(away.findings()));
        }
    }

    @Command(name = "doctor", description = "Check this node for what is known to go wrong", help = "doctor")
    void doctor(CommandContext context) {
        Call call = Call.of(context);
        Diagnosis node = CallerChecks.addTo(call.client().get("/doctor").as(Diagnosis.class), call.env());
        List<Finding> findings = node.findings();
        Output out = call.out();
        out.json(node);
        out.findings(findings);
        out.line(Units.tally(findings), Output.simulated(node.simulated()), ".");
        call.failOn(findings);
    }

    @Command(
            name = "support-bundle",
            description = "Save one archive for diagnosing this node, with no token in it",
            help = """
                    support-bundle
                    support-bundle node17.zip
                    support-bundle --prove""")
    void supportBundle(
            CommandContext context,
            @Argument(index = 0, description = "a new file to write; by default one named for the time") @Nullable
                    Path file,
            @Option(description = "run every proof, and save only those, with no host name or address") boolean prove) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString().replaceAll("[-:]", "");
        Download.save(
                Call.of(context),
                prove ? "POST" : "GET",
                prove ? "/support-bundle/proofs" : "/support-bundle",
                file != null ? file : Path.of((prove ? "belfry-proofs-" : "belfry-support-") + now + ".zip"));
    }
}
