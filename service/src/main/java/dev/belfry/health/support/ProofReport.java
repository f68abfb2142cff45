package dev.belfry.health.support;

import dev.belfry.apply.Applier;
import dev.belfry.apply.ApplyRequest;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.health.doctor.Doctor;
import dev.belfry.http.security.Tokens;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.node.platform.Platform;
import dev.belfry.runs.Runs;
import dev.belfry.store.revisions.Verify;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/**
 * Goes through every proof that one node can make, and reports them in a form that can be sent to strangers. It has no
 * log, history or properties, since nobody can tell what a site has written in those. It changes no setting.
 */
@Component
class ProofReport {
    private final Platform platform;
    private final Applier applier;
    private final Runs runs;
    private final Doctor doctor;
    private final Tokens tokens;

    ProofReport(Platform platform, Applier applier, Runs runs, Doctor doctor, Tokens tokens) {
        this.platform = platform;
        this.applier = applier;
        this.runs = runs;
        this.doctor = doctor;
        this.tokens = tokens;
    }

    byte[] zip(String name, String author) {
        Node node = platform.readNow();
        Map<String, Callable<Object>> parts = new LinkedHashMap<>();
        parts.put("node.json", () -> node);
        parts.put("apply.json", () -> orRefusal(() -> applier.apply(fullDryRun(author))));
        Stream.of(MmioMode.values())
                .filter(mode -> mode != MmioMode.AUTO)
                .forEach(mode -> parts.put(
                        "doorbell-" + mode.word() + ".json",
                        () -> run(request("doorbell").put("mmioMode", mode.word()), author)));
        Stream.of("write_combining", "atomics", "all_to_all")
                .forEach(kind -> parts.put(kind + ".json", () -> run(request(kind), author)));
        // The doctor runs last, because it judges what write_combining has measured.
        parts.put("doctor.json", doctor::examine);
        Anonymity anonymity = new Anonymity(node.hostname());
        return Archive.zip(name, parts, text -> anonymity.apply(tokens.redact(text)));
    }

    /** The settings in force, with every message size and the trial job. */
    private static ApplyRequest fullDryRun(String author) {
        return new ApplyRequest(
                settings -> settings,
                new ApplyRequest.Origin(author, null, null),
                new ApplyRequest.Options(Verify.FULL, ApplyRequest.DryRun.PROBE, false, null),
                revision -> true);
    }

    private static ObjectNode request(String kind) {
        return Json.MAPPER.createObjectNode().put("kind", kind);
    }

    private Object run(ObjectNode request, String author) {
        return orRefusal(() -> runs.await(runs.start(request, author).id()));
    }

    /** A refusal is a result too, and its findings say why. */
    private static Object orRefusal(Supplier<Object> proof) {
        try {
            return proof.get();
        } catch (Refusal refusal) {
            return Map.of("refused", refusal.findings());
        }
    }
}
