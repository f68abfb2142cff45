package dev.belfry.shell.runs;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.runs.peer.Offer;
import dev.belfry.runs.peer.OfferRequest;
import dev.belfry.runs.peer.PeerJob;
import dev.belfry.runs.peer.PeerPair;
import dev.belfry.runs.peer.PeerReport;
import dev.belfry.runs.peer.PeerResult;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Choices;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Interrupts;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a peer test by carrying offers between this node's service and another node's. Each service is sent only its own
 * token.
 */
@CommandGroup(name = Groups.RUNS)
public final class PeerCommand {
    private static final Duration POLL = Duration.ofMillis(100);

    @Command(name = "peer", description = "Prove that this node and another reach each other, rail by rail", help = """
                    peer https://node2:9476 --peer-token-file node2.token
                    peer https://node2:9476 --peer-token-file node2.token --settings trial.yaml""")
    void peer(
            CommandContext context,
            @Argument(index = 0, description = "the other node's service, such as https://node2:9476") @NotEmpty
                    String url,
            @Option(longName = "peer-token-file", description = "a file that holds the other node's admin token")
                    @NotNull
                    Path peerTokenFile,
            @Option(description = "try these settings on this node, and publish nothing") @Nullable Path settings,
            @Option(longName = "every-pair", description = "connect each rail to every rail of the other node")
                    boolean everyPair,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = Meanings.TRANSPORT) @Choices({"rc_mlx5", "dc_mlx5", "ud_mlx5"}) @Nullable
                    Transport transport,
            @Option(longName = "wait", defaultValue = "10", description = "seconds of silence that fail a pair")
                    @Range(min = 1, max = OfferRequest.WAIT_SECONDS_MAX)
                    long waitSeconds) {
        Call call = Call.of(context);
        Endpoint other = Endpoint.of(url, call.read(peerTokenFile));
        ObjectNode theirRequest = new Fields()
                .with("transport", transport)
                .with("waitSeconds", waitSeconds)
                .json();
        ObjectNode ourRequest = new Fields()
                .with("transport", transport)
                .with("waitSeconds", waitSeconds)
                .with("device", device)
                .json();
        if (settings != null) {
            try {
                ourRequest.putPOJO("settings", SettingsPatch.readSettings(call.read(settings)));
            } catch (Refusal refusal) {
                throw refusal.inFile(settings.toString());
            }
        }
        Service ours = new Service(call.client(), false, ourRequest);
        Service theirs = new Service(new Client(other, call.env()), true, theirRequest);
        PeerResult result = Interrupts.during(() -> exchange(call, ours, theirs, everyPair));

        Output out = call.out();
        out.json(result);
        out.table(table(result.pairs()));
        show(out, result.job());
        out.gap();
        out.findings(result.findings());
        out.line(
                "Run " + numbers(result.runs()) + ", with run " + numbers(result.peerRuns()) + " at " + other + ": ",
                result.outcome(),
                Output.simulated(result.simulated()));
        call.failIf(result.outcome() != Outcome.PASSED);
    }

    private static PeerResult exchange(Call call, Service ours, Service theirs, boolean everyPair) {
        Output progress = call.out().errors();
        try {
            for (int round = 0, rounds = 1; round < rounds; round++) {
                Offer ourOffer = ours.offer();
                Offer theirOffer = theirs.offer();
                String query = "";
                if (everyPair) {
                    rounds =
                            Math.max(ourOffer.rails().size(), theirOffer.rails().size());
                    query = "?round=" + round;
                }
                progress.overwrite("peer: round " + (round + 1) + " of " + rounds + "; Ctrl-C cancels");
                ours.connect(theirOffer, query);
                theirs.connect(ourOffer, query);
                ours.await();
                theirs.await();
            }
            return PeerResult.of(ours.ended, theirs.ended);
        } catch (CancellationException interrupted) {
            throw Failure.of(
                    Code.INTERRUPTED,
                    "Interrupted, and both nodes' runs are cancelled.",
                    "Start it again for a result.");
        } finally {
            progress.overwrite("");
            ours.withdraw();
            theirs.withdraw();
        }
    }

    /** Prints a recorded peer run, which holds only this node's side of it. */
    static void show(Output out, Run run) {
        PeerReport report = RunCommands.result(run, PeerReport.class);
        out.line("With " + report.peer() + ":");
        out.table(table(report.pairs()));
        show(out, report.job());
    }

    private static void show(Output out, @Nullable PeerJob job) {
        if (job != null) {
            String lanes = job.lanes().stream()
                    .map(lane -> lane.transport() + "/" + lane.device())
                    .collect(Collectors.joining(", "));
            out.line("A UCX job between the two: ", job.outcome(), lanes.isEmpty() ? "" : ", on " + lanes);
        }
    }

    private static Table table(List<PeerPair> pairs) {
        Table table = new Table("RAIL", "PEER'S RAIL", "TRANSPORT", ">SENT", ">RECEIVED", "OUTCOME", "");
        for (PeerPair pair : pairs) {
            table.row(
                    pair.device() + ":" + pair.port(),
                    pair.peerDevice() + ":" + pair.peerPort(),
                    pair.transport(),
                    Units.count(pair.sent()),
                    Units.count(pair.received()),
                    pair.outcome(),
                    Style.FAINT.of(requireNonNullElse(pair.reason(), "")));
        }
        return table;
    }

    private static String numbers(List<Long> runs) {
        return runs.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    /** Carries out the steps of a peer run at one of the two services. */
    private static final class Service {
        private final Client client;
        private final boolean remote;
        private final ObjectNode request;
        private final List<Run> ended = new ArrayList<>();
        private @Nullable Long open;

        Service(Client client, boolean remote, ObjectNode request) {
            this.client = client;
            this.remote = remote;
            this.request = request;
        }

        Offer offer() {
            Offer offer = ask(client -> client.post("/peer/offers", request)).as(Offer.class);
            open = offer.run();
            return offer;
        }

        void connect(Offer other, String query) {
            ask(client -> client.post("/peer/offers/" + open + "/connect" + query, other));
        }

        void await() {
            Run run;
            do {
                Interrupts.pause(POLL);
                run = ask(client -> client.get("/runs/" + open)).as(Run.class);
            } while (!run.ended());
            ended.add(run);
            open = null;
        }

        void withdraw() {
            try {
                if (open != null) {
                    client.delete("/runs/" + open);
                }
            } catch (Failure unreachable) {
                // This failure is ignored: the offer expires by itself, and the earlier failure is the one to report.
            }
        }

        private Reply ask(Function<Client, Reply> step) {
            try {
                return step.apply(client);
            } catch (Failure failure) {
                throw remote ? failure.reworded(this::atPeer) : failure;
            }
        }

        /**
         * Rewords a finding for the other node. The usual fixes name variables such as BELFRY_URL, which apply only to
         * this node's service.
         */
        private Finding atPeer(Finding finding) {
            if (finding.is(Code.UNREACHABLE)) {
                return finding.withFix(
                        finding.fix().contains("BELFRY_URL")
                                ? "Check the URL, and that the other node's service listens on that address."
                                : finding.fix());
            }
            String fix = finding.is(Code.UNAUTHORIZED) || finding.is(Code.FORBIDDEN)
                    ? "Give --peer-token-file a copy of that node's admin.token."
                    : finding.fix();
            return finding.withMessage("At " + client.url() + ": " + finding.message())
                    .withFix(fix);
        }
    }
}
