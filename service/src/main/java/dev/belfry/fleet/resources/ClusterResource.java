package dev.belfry.fleet.resources;

import io.fabric8.kubernetes.client.CustomResource;
import java.util.List;

/** A Kubernetes object, of which Belfry reads only the fields that {@code S} and {@code T} declare. */
@SuppressWarnings("serial")
public abstract class ClusterResource<S, T> extends CustomResource<S, T> {
    public String name() {
        return getMetadata().getName();
    }

    public String uid() {
        return getMetadata().getUid();
    }

    /** Drops what a cache need not hold. */
    public void trim() {
        getMetadata().setManagedFields(List.of());
    }

    public long generation() {
        return getMetadata().getGeneration();
    }
}
