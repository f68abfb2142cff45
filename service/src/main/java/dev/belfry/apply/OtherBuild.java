package dev.belfry.apply;

import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.node.ucx.ReadBack;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one of the builds in {@code belfry.ucx.also} made of the staged file.
 *
 * @param version null if it could not be asked
 */
public record OtherBuild(
        String path,
        @Nullable String version,
        Map<Transport, ReadBack.Reading> readBack,
        Map<String, ReadBack.Reading> keyReadBack,
        UcxEndpoint ucxEndpoint) {}
