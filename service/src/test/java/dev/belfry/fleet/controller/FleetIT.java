package dev.belfry.fleet.controller;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The chart on one real API server. Each test begins with a healthy fleet under no policy, so they run in any order. */
class FleetIT {
    @TempDir
    static Path directory;

    @BeforeAll
    static void install() throws Exception {
        SmallFleet.install(directory);
    }

    @BeforeEach
    void beginAfresh() throws IOException {
        SmallFleet.reset();
    }

    @AfterAll
    static void stop() throws IOException {
        SmallFleet.stop();
    }

    @Nested
    class Rollouts extends RolloutCases {}

    @Nested
    class Stops extends StopCases {}

    @Nested
    class Jobs extends JobCases {}

    @Nested
    class Outages extends OutageCases {}
}
