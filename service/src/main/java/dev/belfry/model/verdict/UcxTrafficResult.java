package dev.belfry.model.verdict;

import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import org.jspecify.annotations.Nullable;

/**
 * The trial job's traffic over one mlx5 transport on one device.
 *
 * @param reason why it did not pass
 */
public record UcxTrafficResult(
        Transport transport,
        String device,
        Outcome outcome,
        @Nullable String reason,
        boolean simulated,
        int messages) {}
