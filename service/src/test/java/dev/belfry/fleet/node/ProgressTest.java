package dev.belfry.fleet.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.Setback;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressTest {
    private static final Settings DB = new Settings(MmioMode.DB, null, Map.of());

    private static NodeTransport object(String members) {
        return Json.MAPPER.readValue("""
                {'metadata': {'uid': 'u', 'generation': 2},
                 'spec': {'policy': 'p', 'verify': 'quick', 'settingsDigest': '%s', %s}}""".formatted(DB.digest(), members).replace('\'', '"'), NodeTransport.class);
    }

    private static Progress begin(String members) {
        NodeTransport object = object(members);
        return Progress.begin(object, object.spec(), null, Settings.NONE);
    }

    @Test
    void anAssignmentFromTheFirstReleaseBeginsWithNoWitness() {
        Progress progress = begin("'settings': {'mmioMode': 'db'}");
        assertThat(progress.state()).isEqualTo(NodeState.APPLYING);
        assertThat(progress.target()).isEqualTo(DB);
        assertThat(progress.assignment().witness()).isFalse();
    }

    @Test
    void aNodeThatReplacesAFailedOneUnderItsNameDoesNotBeginItsAssignment() {
        NodeTransport object = object("'settings': {'mmioMode': 'db'}");
        Setback setback = new Setback(0, "node_lost", "The node stopped being ready after it took the settings.");
        object.getMetadata().setAnnotations(Map.of(NodeTransport.SETBACK, setback.annotation()));

        Progress progress = Progress.begin(object, object.spec(), null, Settings.NONE);

        assertThat(progress.state()).isEqualTo(NodeState.FAILED);
        assertThat(progress.findings()).extracting(Finding::code).containsExactly("node_lost");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'settings': {'mmioMode': 'db'}, 'requires': ['later']",
                "'settings': {}",
                "'settings': {'mmioMode': 'later'}",
                "'settings': {'mmioMode': 'db', 'later': 1}",
                "'settings': {'mmioMode': 'db', 'transports': {'later': {'mmioMode': 'db'}}}",
                "'settings': {'mmioMode': 'db', 'ucx': {'not a name': '1'}}"
            })
    void whatThisReleaseDoesNotUnderstandIsRefused(String members) {
        Progress progress = begin(members);
        assertThat(progress.state()).isEqualTo(NodeState.FAILED);
        assertThat(progress.findings()).extracting(Finding::code).containsExactly("unsupported_feature");
    }
}
