package dev.belfry.shell.node;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.health.doctor.Diagnosis;
import dev.belfry.model.lint.Lint;
import dev.belfry.node.limits.Memlock;
import dev.belfry.runs.Run;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Download;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.command.Interrupts;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.runs.RunCommands;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.JsonNode;

/** Whether the node is well, and what to send for help if it is not. */
public final class HealthCommands {
    public static final Command STATUS = Group.NODE
            .command("status")
            .description("Show the node, its modes and anything wrong with it")
            .help(Group.examples("status", "status --json"))
            .execute(Call.to(HealthCommands::status));

    private static void status(Call call) {
        StatusView view = new StatusView(call.client());
        if (call.out().isJson()) {
            call.out().json(view.json());
        } else {
            view.show(call.out());
        }
        call.failIf(view.showsFault());
    }

    private static final Param<Long> INTERVAL =
            Param.number("--interval", 1, 3600, "seconds between looks; 2 by default");
    private static final Param<Long> COUNT = Param.number("--count", 1, Long.MAX_VALUE, "stop after this many looks");

    public static final Command WATCH = Group.NODE
            .command("watch", INTERVAL, COUNT)
            .description("Show the status and the latest runs as they change")
            .help(Group.examples("watch", "watch --json --interval 10"))
            .execute(Call.to(HealthCommands::watch));

    /** What one look saw, and how to draw it. */
    private record Frame(JsonNode json, Consumer<Output> view) {}

    private static void watch(Call call) {
        Frame first = look(call.client());
        try {
            Interrupts.during(() -> keepDrawing(call, first));
        } catch (CancellationException stopped) {
            call.out().overwrite("");
        }
    }

    /** Returns the last frame. */
    private static Frame keepDrawing(Call call, Frame first) {
        Duration interval = Duration.ofSeconds(call.get(INTERVAL).orElse(2L));
        long count = call.get(COUNT).orElse(Long.MAX_VALUE);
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

    /** Finds the service anew, since it may have restarted with another port or token. */
    private static Frame lookAgain(Call call) {
        try {
            return look(new Client(Endpoint.find(call.env()), call.env()));
        } catch (Failure away) {
            return new Frame(
                    Json.MAPPER.valueToTree(Map.of("findings", away.findings())), out -> out.findings(away.findings()));
        }
    }

    public static final Command DOCTOR = Group.NODE
            .command("doctor")
            .description("Check this node for what is known to go wrong")
            .help("doctor")
            .execute(Call.to(HealthCommands::doctor));

    private static void doctor(Call call) {
        Diagnosis node = call.client().get("/doctor").as(Diagnosis.class);
        List<Finding> findings = new ArrayList<>(node.findings());
        // The service cannot see the limit and the variables that jobs started from here inherit.
        if (findings.stream().noneMatch(finding -> finding.is(Code.NO_DEVICE))) {
            Memlock.of(Path.of("/proc/self"))
                    .flatMap(bytes -> Memlock.check("A job started from this shell", bytes))
                    .ifPresent(findings::add);
        }
        Lint.silenced(call.env()).ifPresent(findings::add);
        findings.sort(Comparator.comparing(Finding::severity));
        Output out = call.out();
        out.json(new Diagnosis(findings, node.simulated()));
        out.findings(findings);
        out.line(Units.tally(findings), Output.simulated(node.simulated()), ".");
        call.failOn(findings);
    }

    private static final Param<Path> BUNDLE_FILE =
            Param.path("FILE", "a new file to write; by default one named for the time");

    public static final Command SUPPORT_BUNDLE = Group.NODE
            .command("support-bundle", BUNDLE_FILE)
            .description("Save one archive for diagnosing this node, with no token in it")
            .help(Group.examples("support-bundle", "support-bundle node17.zip"))
            .execute(Call.to(HealthCommands::supportBundle));

    private static void supportBundle(Call call) {
        Path file = call.get(BUNDLE_FILE)
                .orElseGet(() -> Path.of("belfry-support-"
                        + Instant.now()
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toString()
                                .replaceAll("[-:]", "") + ".zip"));
        Download.save(call, "GET", "/support-bundle", file);
    }
}
