package dev.belfry.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.http.web.Body;
import dev.belfry.http.web.IfMatch;
import dev.belfry.http.web.OneAtATime;
import dev.belfry.http.web.Uploads;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Verify;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.util.UriUtils;

@RestController
@RequestMapping(path = "/api/v1", produces = MediaType.APPLICATION_JSON_VALUE)
class ApplyController {
    /** Who the caller says they are, percent-encoded. The shell sends the login name. */
    static final String USER_HEADER = "X-Belfry-User";

    /** The query parameters that every kind of apply takes. */
    record Query(
            @Nullable Verify verify,
            ApplyRequest.@Nullable DryRun dryRun,
            @Nullable String comment) {
        ApplyRequest.Options options(boolean force, @Nullable Long restoredFrom) {
            return new ApplyRequest.Options(requireNonNullElse(verify, Verify.QUICK), dryRun, force, restoredFrom);
        }
    }

    /**
     * The reader's token is enough for a plan, so plans are parsed one at a time, to limit the memory that readers can
     * take.
     */
    private final OneAtATime plans = new OneAtATime();

    private final Uploads uploads;
    private final Applier applier;
    private final Revisions revisions;
    private final Ledger ledger;

    ApplyController(Uploads uploads, Applier applier, Revisions revisions, Ledger ledger) {
        this.uploads = uploads;
        this.applier = applier;
        this.revisions = revisions;
        this.ledger = ledger;
    }

    @Operation(summary = "Apply whole settings, in YAML or JSON")
    @Body(value = Settings.class, yaml = true)
    @IfMatch
    @PutMapping("/config")
    ResponseEntity<ApplyResult> put(@ParameterObject Query query, HttpServletRequest http) throws IOException {
        Settings settings = read(query, http).whole();
        return apply(current -> settings, query, query.options(false, null), http);
    }

    @Operation(summary = "Apply a merge patch, in which null unsets")
    @Body(value = Settings.class, yaml = true)
    @IfMatch
    @PatchMapping("/config")
    ResponseEntity<ApplyResult> patch(@ParameterObject Query query, HttpServletRequest http) throws IOException {
        SettingsPatch patch = read(query, http);
        UnaryOperator<Settings> edit = current -> {
            ledger.refuseIfLost();
            return patch.applyTo(current);
        };
        return apply(edit, query, query.options(false, null), http);
    }

    @Operation(summary = "Apply an earlier revision's settings; force skips the probe and any policy")
    @IfMatch
    @PostMapping("/revisions/{n}/restore")
    ResponseEntity<ApplyResult> restore(
            @PathVariable long n,
            @RequestParam(defaultValue = "false") boolean force,
            @ParameterObject Query query,
            HttpServletRequest http) {
        Settings settings = revisions.get(n).settings();
        return apply(current -> settings, query, query.options(force, n), http);
    }

    static String etag(long revision) {
        return "\"" + revision + "\"";
    }

    private SettingsPatch read(Query query, HttpServletRequest http) throws IOException {
        boolean plan = query.dryRun() == ApplyRequest.DryRun.PLAN;
        return uploads.read(
                http.getInputStream(),
                text -> plan ? plans.run(() -> SettingsPatch.read(text)) : SettingsPatch.read(text));
    }

    private ResponseEntity<ApplyResult> apply(
            UnaryOperator<Settings> edit, Query query, ApplyRequest.Options options, HttpServletRequest http) {
        var origin = new ApplyRequest.Origin(http.getRemoteUser(), user(http), query.comment());
        ApplyResult result = applier.apply(new ApplyRequest(edit, origin, options, ifMatch(http)));
        return ResponseEntity.ok().eTag(etag(result.revision())).body(result);
    }

    private static @Nullable String user(HttpServletRequest http) {
        String header = http.getHeader(USER_HEADER);
        try {
            return header == null ? null : UriUtils.decode(header, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return header;
        }
    }

    /** A tag that cannot be read matches nothing, so that a garbled header never becomes an unconditional write. */
    private static LongPredicate ifMatch(HttpServletRequest http) {
        List<String> tags = Collections.list(http.getHeaders(HttpHeaders.IF_MATCH)).stream()
                .flatMap(header -> Stream.of(header.split(",", -1)))
                .map(String::strip)
                .toList();
        return revision -> tags.isEmpty()
                || Stream.of("*", etag(revision), Long.toString(revision)).anyMatch(tags::contains);
    }
}
