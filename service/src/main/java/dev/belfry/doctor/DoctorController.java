package dev.belfry.doctor;

import dev.belfry.platform.Node;
import dev.belfry.platform.Platform;
import dev.belfry.web.Turnstile;
import io.swagger.v3.oas.annotations.Operation;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class DoctorController {
    private final Turnstile turnstile = new Turnstile();
    private final Doctor doctor;
    private final Platform platform;

    DoctorController(Doctor doctor, Platform platform) {
        this.doctor = doctor;
        this.platform = platform;
    }

    @Operation(summary = "What is wrong with this node, each with a cause and a fix")
    @GetMapping("/api/v1/doctor")
    Diagnosis doctor() {
        return new Diagnosis(
                turnstile.pass(doctor::examine),
                platform.lastKnown().map(Node::simulated).orElse(false));
    }
}
