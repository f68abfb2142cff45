package dev.belfry.explain;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.input.Requests;
import dev.belfry.http.web.Body;
import dev.belfry.http.web.OneAtATime;
import dev.belfry.http.web.Uploads;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.conf.Site;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.ucx.InstalledUcx;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ExplainController {
    private final OneAtATime oneAtATime = new OneAtATime();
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
        Node node = platform.tryReadCached().orElseGet(LocalNode::unseen);
        UcxInstallation installed = ucx.current();
        return oneAtATime.run(() -> {
            ExplainRequest request = Requests.bind(body, ExplainRequest.class);
            return request.job(installed).explain(node, requireNonNullElse(request.threadMode(), site.threadMode()));
        });
    }
}
