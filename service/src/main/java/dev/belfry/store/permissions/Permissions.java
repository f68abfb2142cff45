package dev.belfry.store.permissions;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.http.security.Role;
import dev.belfry.http.security.Tokens;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.state.Access;
import dev.belfry.store.state.StateDirectory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;

/**
 * Finds who else can write the state or the published files, or read a token. One check costs a few dozen calls of
 * stat.
 */
@Component
public final class Permissions {
    private final StateDirectory state;
    private final PublishedFiles files;
    private final Tokens tokens;

    Permissions(StateDirectory state, PublishedFiles files, Tokens tokens) {
        this.state = state;
        this.files = files;
        this.tokens = tokens;
    }

    /** The {@code unsafe_permissions} errors that hold now. */
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(state.writableByOthers());
        for (Role role : Role.values()) {
            Path token = tokens.file(role);
            // A group may read the reader's token, and any token outside the state directory: root owns a Kubernetes
            // Secret's files, and the service reads them through its group.
            boolean groupMay = role == Role.READER || !token.startsWith(state.path());
            Access.readableByOthers(token, groupMay).ifPresent(findings::add);
            Access.entryWritableByOthers(token).ifPresent(findings::add);
        }
        for (Place place : files.places().inUse()) {
            Access.writableByOthers(place.directory()).ifPresent(findings::add);
            Access.entryWritableByOthers(place.conf()).ifPresent(findings::add);
            Access.entryWritableByOthers(place.env()).ifPresent(findings::add);
        }
        // A writable directory above several of these paths is reported once.
        Set<Where> reported = new HashSet<>();
        findings.removeIf(finding -> !reported.add(finding.where()));
        return findings;
    }
}
