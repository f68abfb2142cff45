package dev.belfry.runs.peer;

import dev.belfry.common.input.Requests;
import dev.belfry.common.text.Json;
import dev.belfry.http.web.Body;
import dev.belfry.http.web.Uploads;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.runs.Run;
import dev.belfry.runs.Runs;
import io.swagger.v3.oas.annotations.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@RestController
@RequestMapping(path = "/api/v1/peer/offers", produces = MediaType.APPLICATION_JSON_VALUE)
class PeerController {
    private final Uploads uploads;
    private final Peers peers;
    private final Runs runs;

    PeerController(Uploads uploads, Peers peers, Runs runs) {
        this.uploads = uploads;
        this.peers = peers;
        this.runs = runs;
    }

    @Operation(summary = "Start this node's side of a peer run, and give the addresses for the other side")
    @Body(OfferRequest.class)
    @PostMapping
    Offer offer(InputStream body, Principal caller) throws IOException {
        return peers.offer(uploads.read(body, PeerController::request), caller.getName());
    }

    @Operation(summary = "Connect an offer to the other node's; with wait=true, give this side's end result")
    @Body(Offer.class)
    @PostMapping("/{run}/connect")
    Run connect(
            @PathVariable long run,
            InputStream body,
            @RequestParam(required = false) @Nullable Integer round,
            @RequestParam(defaultValue = "false") boolean wait)
            throws IOException {
        Run connected = peers.connect(run, uploads.read(body, text -> Offer.read(Requests.object(text))), round);
        return wait ? runs.await(run) : connected;
    }

    @Operation(summary = "Whether a run's candidate settings broke anything that worked in a run under those in force")
    @GetMapping("/{run}/against/{inForce}")
    Regression compare(@PathVariable long run, @PathVariable long inForce) {
        return peers.compare(run, inForce);
    }

    /** The candidate goes through the reader of settings, so that it is judged as an apply would judge it. */
    private static OfferRequest request(byte[] text) {
        ObjectNode fields = Requests.object(text).removeNulls();
        JsonNode typed = fields.remove("settings");
        Settings candidate = typed == null ? null : SettingsPatch.readSettings(Json.MAPPER.writeValueAsBytes(typed));
        OfferRequest rest = Requests.bind(fields, OfferRequest.class);
        return new OfferRequest(
                candidate, rest.device(), rest.transport(), rest.expiresInSeconds(), rest.waitSeconds());
    }
}
