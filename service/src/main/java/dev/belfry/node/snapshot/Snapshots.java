package dev.belfry.node.snapshot;

import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.node.links.LinkWatch;
import dev.belfry.store.publish.Draft;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/**
 * Holds the {@link Snapshot}, and replaces it on each event: a look at the files, new evidence, or an apply. Each new
 * snapshot is published as an event, in order. Nothing here waits for the agent or for UCX, and no listener may.
 */
@Component
public final class Snapshots {
    private final SnapshotReader reader;
    private final ApplicationEventPublisher events;
    private Evidence evidence = Evidence.NONE;
    private @Nullable Snapshot current;

    Snapshots(SnapshotReader reader, ApplicationEventPublisher events) {
        this.reader = reader;
        this.events = events;
    }

    /** Reads the files and the ports again, and gives the snapshot as it is now. */
    public synchronized Snapshot look() {
        return replace(read());
    }

    @EventListener({Node.class, LinkWatch.Changed.class})
    void nodeChanged() {
        look();
    }

    /** Takes in the evidence that an earlier run of the service saved. It counts only where it still applies. */
    public synchronized void restore(Evidence saved) {
        evidence = saved.with(evidence.probes().values(), evidence.jobs().values());
    }

    public synchronized void add(List<ProbeEvidence> probes) {
        evidence = Evidence.afterProbes(read(), probes);
        look();
    }

    public synchronized void add(JobEvidence job) {
        Snapshot now = read();
        replace(now.with(Evidence.afterJob(now, job)));
    }

    /**
     * Runs {@code write}, which changes the files or the revision, and takes in {@code proof} if it succeeds. No
     * snapshot has the new revision without its proof, or sees the files half written.
     */
    public synchronized <T> T changing(Supplier<T> write, Evidence proof) {
        try {
            T result = write.get();
            evidence =
                    read().evidence().with(proof.probes().values(), proof.jobs().values());
            return result;
        } finally {
            look();
        }
    }

    /** What {@code now} would become if {@code draft} were published. It changes nothing. */
    public Snapshot afterPublishing(Snapshot now, Settings settings, Draft draft) {
        return pruned(reader.afterPublishing(now, settings, draft));
    }

    /** Most looks find nothing new, and the evidence of the current snapshot has been pruned already. */
    private Snapshot read() {
        Snapshot read = reader.read(evidence);
        return current != null && read.equals(current) ? current : pruned(read);
    }

    private static Snapshot pruned(Snapshot snapshot) {
        return snapshot.with(Evidence.stillApplying(snapshot));
    }

    private Snapshot replace(Snapshot next) {
        evidence = next.evidence();
        if (!next.equals(current)) {
            current = next;
            events.publishEvent(next);
        }
        return next;
    }
}
