package dev.belfry.shell.settings;

import dev.belfry.apply.ApplyRequest;
import dev.belfry.shell.command.Fields;
import dev.belfry.store.revisions.Verify;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The options that every kind of apply takes. Each is null if it was not given. */
record ApplyOptions(
        @Nullable String comment,
        @Nullable Verify verify,
        ApplyRequest.@Nullable DryRun dryRun,
        @Nullable Long ifRevision) {
    ObjectNode query() {
        return new Fields()
                .with("comment", comment)
                .with("verify", verify)
                .with("dryRun", dryRun)
                .json();
    }
}
