package dev.belfry.cxl;

import dev.belfry.state.Sysfs;
import io.swagger.v3.oas.annotations.Operation;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CxlController {
    private static final Duration FRESH_FOR = Duration.ofSeconds(5);

    private final Path sysfsRoot;
    private @Nullable Inventory last;
    private long lastNs;

    CxlController(Sysfs sysfs) {
        this.sysfsRoot = sysfs.root();
    }

    /** One scan at a time and at most one in 5 s, which bounds what readers can cost the PCI bus. */
    @Operation(summary = "The CXL inventory, as far as the service may read it")
    @GetMapping("/api/v1/cxl")
    synchronized Inventory cxl() {
        if (last == null || System.nanoTime() - lastNs > FRESH_FOR.toNanos()) {
            last = Inventory.read(sysfsRoot);
            lastNs = System.nanoTime();
        }
        return last;
    }
}
