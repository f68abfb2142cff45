package dev.belfry.explain;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.effective.Site;
import dev.belfry.input.Requests;
import dev.belfry.platform.Node;
import dev.belfry.platform.Platform;
import dev.belfry.ucx.InstalledUcx;
import dev.belfry.ucx.UcxInstallation;
import dev.belfry.web.Body;
import dev.belfry.web.Turnstile;
import dev.belfry.web.Uploads;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ExplainController {
    private final Turnstile turnstile = new Turnstile();
    private final Uploads uploads;
    private final Platform platform;
    private final InstalledUcx ucx;
    private final Site site;

    ExplainController(Uploads uploads, Platform platform, InstalledUcx ucx, Site site) {
        this.uploads = uploads;
        this.platform = platform;
        this.ucx = ucx;
        this.site = site;
    }

    @Operation(summary = "What UCX would do, given an environment and ucx.conf files")
    @Body(ExplainRequest.class)
    @PostMapping("/api/v1/explain")
    Explanation explain(HttpServletRequest http) throws IOException {
        return uploads.read(http.getInputStream(), this::explain);
    }

    private Explanation explain(byte[] body) {
        Node node = platform.ifKnown().orElseGet(LocalNode::unseen);
        UcxInstallation installed = ucx.current();
        return turnstile.pass(() -> {
            ExplainRequest request = Requests.bind(body, ExplainRequest.class);
            return request.job(installed).explain(node, requireNonNullElse(request.threadMode(), site.threadMode()));
        });
    }
}
