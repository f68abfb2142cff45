package dev.belfry.explain.keys;

import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.store.revisions.Revisions;
import io.swagger.v3.oas.annotations.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class KeysController {
    private final Revisions revisions;
    private final Platform platform;
    private final InstalledUcx installed;
    private final Resolvers resolvers;

    KeysController(Revisions revisions, Platform platform, InstalledUcx installed, Resolvers resolvers) {
        this.revisions = revisions;
        this.platform = platform;
        this.installed = installed;
        this.resolvers = resolvers;
    }

    @Operation(summary = "UCX's keys, with their syntax, default and help, and the value in force")
    @GetMapping("/api/v1/ucx/keys")
    KeyLookup keys(
            @RequestParam(defaultValue = "") String match,
            @RequestParam(required = false) @Nullable String ucxVersion) {
        if (ucxVersion != null) {
            return KeyLookup.inRelease(match, UcxVersion.typed(ucxVersion));
        }
        UcxInstallation ucx = installed.current();
        return KeyLookup.of(
                match,
                ucx,
                resolvers.files(ucx).publishing(revisions.current().settings(), ucx),
                platform.tryReadCached().map(Node::devices).orElse(List.of()));
    }
}
