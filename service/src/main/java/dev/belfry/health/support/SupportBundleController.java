package dev.belfry.health.support;

import dev.belfry.http.web.OneAtATime;
import io.swagger.v3.oas.annotations.Operation;
import java.security.Principal;
import java.time.Clock;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Function;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class SupportBundleController {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    private final OneAtATime oneAtATime = new OneAtATime();
    private final SupportBundle bundle;
    private final ProofReport report;
    private final Clock clock;

    SupportBundleController(SupportBundle bundle, ProofReport report, Clock clock) {
        this.report = report;
        this.bundle = bundle;
        this.clock = clock;
    }

    @Operation(summary = "One archive for diagnosing this node, with no token in it")
    @GetMapping("/api/v1/support-bundle")
    ResponseEntity<byte[]> get() {
        return zip("belfry-support-", name -> oneAtATime.run(() -> bundle.zip(name)));
    }

    @Operation(summary = "Run every proof, and report them with no host name or address")
    @PostMapping("/api/v1/support-bundle/proofs")
    ResponseEntity<byte[]> prove(Principal caller) {
        return zip("belfry-proofs-", name -> report.zip(name, caller.getName()));
    }

    private ResponseEntity<byte[]> zip(String prefix, Function<String, byte[]> archive) {
        String name = prefix + STAMP.format(clock.instant());
        return ResponseEntity.ok()
                .contentType(MediaType.parseMediaType("application/zip"))
                .header(
                        HttpHeaders.CONTENT_DISPOSITION,
                        ContentDisposition.attachment()
                                .filename(name + ".zip")
                                .build()
                                .toString())
                .body(archive.apply(name));
    }
}
