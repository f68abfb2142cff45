package dev.belfry.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.conf.Site;
import dev.belfry.node.platform.Platform;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import io.swagger.v3.oas.annotations.Operation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/config")
class ConfigController {
    private final Revisions revisions;
    private final Platform platform;
    private final Site site;
    private final Resolvers resolvers;
    private final PublishedFiles files;

    ConfigController(Revisions revisions, Platform platform, Site site, Resolvers resolvers, PublishedFiles files) {
        this.revisions = revisions;
        this.platform = platform;
        this.site = site;
        this.resolvers = resolvers;
        this.files = files;
    }

    @Operation(summary = "The settings in force, with an ETag")
    @GetMapping
    ResponseEntity<Config> get() {
        Revision current = revisions.current();
        return ResponseEntity.ok()
                .eTag(ApplyController.etag(current.revision()))
                .body(new Config(
                        current.revision(),
                        current.settingsDigest(),
                        current.settings(),
                        files.conf().toString()));
    }

    @Operation(summary = "What the settings resolve to on this node")
    @GetMapping("/effective")
    Effective effective(@RequestParam(required = false) @Nullable ThreadMode threadMode) {
        ThreadMode threads = requireNonNullElse(threadMode, site.threadMode());
        return resolvers
                .of(revisions.current().settings(), platform.readCached(), threads)
                .effective();
    }

    @Operation(summary = "The settings as a file")
    @GetMapping("/export")
    ResponseEntity<byte[]> export(@RequestParam(defaultValue = "yaml") SettingsFormat format) {
        MediaType type = switch (format) {
            case JSON -> MediaType.APPLICATION_JSON;
            case YAML -> MediaType.APPLICATION_YAML;
            case UCX_CONF, ENV -> MediaType.TEXT_PLAIN;
        };
        return ResponseEntity.ok()
                .contentType(type)
                .body(format.write(revisions.current().settings()).getBytes(UTF_8));
    }
}
