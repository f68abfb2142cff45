package dev.belfry.fleet.resources;

import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A Kubernetes status condition. */
public record Condition(
        @Required String type,
        @Required String status,
        @Required String reason,
        String message,
        long observedGeneration,
        @Required String lastTransitionTime) {
    /** Makes the conditions of one status, keeping the time of each that has not changed. */
    public record Since(List<Condition> earlier, long generation, Instant now) {
        public Condition of(String type, boolean holds, String reason, String message) {
            String status = holds ? "True" : "False";
            String time = earlier.stream()
                    .filter(old -> old.type.equals(type) && old.status.equals(status))
                    .map(Condition::lastTransitionTime)
                    .findFirst()
                    .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
            return new Condition(type, status, reason, message, generation, time);
        }
    }
}
