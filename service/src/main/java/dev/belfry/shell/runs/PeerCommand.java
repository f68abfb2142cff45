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
import dev.belfry.runs.peer.PeerPair;
import dev.belfry.runs.peer.PeerReport;
import dev.belfry.runs.peer.PeerResult;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.command.Interrupts;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

/** Carries the offers of a peer run between this node's service and another. Each is shown only its own token. */
public final class PeerCommand {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long WAIT_SECONDS = 10;

    private static final Param<String> URL = Param.text(
                    "URL", "URL", "the other node's service, such as https://node2:9476")
            .required();
    private static final Param<Path> TOKEN_FILE = Param.path(
                    "--peer-token-file", "a file that holds the other node's admin token")
            .required();
    private static final Param<Path> SETTINGS =
            Param.path("--settings", "try these settings on this node, and publish nothing");
    private static final Param<Boolean> EVERY_PAIR =
            Param.flag("--every-pair", "connect each rail to every rail of the other node");
    private static final Param<Transport> TRANSPORT =
            Param.word("--transport", OfferRequest.TRANSPORTS, "only this transport");
    private static final Param<Long> WAIT = Param.number(
            "--wait", 1, OfferRequest.WAIT_SECONDS_MAX, "seconds of silence that fail a pair; 10 by default");

    public static final Command PEER = Group.RUNS
            .command("peer", URL, TOKEN_FILE, SETTINGS, EVERY_PAIR, Params.DEVICE, TRANSPORT, WAIT)
            .description("Prove that this node and another reach each other, rail by rail")
            .help(Group.examples(
                    "peer https://node2:9476 --peer-token-file node2.token",
                    "peer https://node2:9476 --peer-token-file node2.token --settings trial.yaml"))
            .execute(Call.to(PeerCommand::peer));

    private PeerCommand() {}

    private static void peer(Call call) {
        Endpoint other = Endpoint.of(call.require(URL), call.read(call.require(TOKEN_FILE)));
        ObjectNode theirRequest = call.fields(List.of(TRANSPORT))
                .put("waitSeconds", call.get(WAIT).orElse(WAIT_SECONDS));
        ObjectNode ourRequest = theirRequest.deepCopy().setAll(call.fields(List.of(Params.DEVICE)));
        call.get(SETTINGS).ifPresent(file -> {
            try {
                ourRequest.putPOJO("settings", SettingsPatch.readSettings(call.read(file)));
            } catch (Refusal refusal) {
                throw refusal.inFile(file.toString());
            }
        });
        Service ours = new Service(call.client(), false, ourRequest);
        Service theirs = new Service(new Client(other, call.env()), true, theirRequest);
        PeerResult result = Interrupts.during(() -> exchange(call, ours, theirs));

        Output out = call.out();
        out.json(result);
        out.table(table(result.pairs()));
        out.gap();
        out.findings(result.findings());
        out.line(
                "Run " + numbers(result.runs()) + ", with run " + numbers(result.peerRuns()) + " at " + other + ": ",
                result.outcome(),
                Output.simulated(result.simulated()));
        call.failIf(result.outcome() != Outcome.PASSED);
    }

    private static PeerResult exchange(Call call, Service ours, Service theirs) {
        Output progress = call.out().errors();
        try {
            for (int round = 0, rounds = 1; round < rounds; round++) {
                Offer ourOffer = ours.offer();
                Offer theirOffer = theirs.offer();
                String query = "";
                if (call.has(EVERY_PAIR)) {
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

    /** One side of a past run. */
    static void show(Output out, Run run) {
        PeerReport report = RunCommands.result(run, PeerReport.class);
        out.line("With " + report.peer() + ":");
        out.table(table(report.pairs()));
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

    /** The steps at one of the two services. */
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
                // The offer expires, and the failure that led here says more than this one.
            }
        }

        private Reply ask(Function<Client, Reply> step) {
            try {
                return step.apply(client);
            } catch (Failure failure) {
                throw remote ? failure.reworded(this::atPeer) : failure;
            }
        }

        /** The usual advice is about this node's service, which the environment names. */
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
            return new Finding(
                    finding.code(),
                    finding.severity(),
                    "At " + client.url() + ": " + finding.message(),
                    fix,
                    finding.where());
        }
    }
}
