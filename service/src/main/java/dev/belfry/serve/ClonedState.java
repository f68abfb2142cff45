package dev.belfry.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Digest;
import dev.belfry.common.text.Text;
import dev.belfry.http.security.Tokens;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.platform.Sysfs;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Notices a state directory that came from another machine, as one that is baked into an image does. Such a clone gets
 * tokens of its own and forgets the first machine's rails; the history stays. It does that straight after Flyway's
 * migrations, because every reader of the database waits for those.
 */
@Component
class ClonedState implements FlywayMigrationStrategy {
    private static final Logger LOG = LoggerFactory.getLogger(ClonedState.class);

    /** The tables that describe one machine's hardware. */
    private static final List<String> HARDWARE_TABLES = List.of("expected_rail", "rail_history");

    /** Where the machine id is. */
    @ConfigurationProperties("belfry")
    record Properties(@DefaultValue("/etc/machine-id") String machineIdFile) {}

    /**
     * What tells one machine from another.
     *
     * @param id a digest, since machine-id(5) asks that the id itself be kept private, and backups leave the node
     * @param cards the node GUIDs, in order
     */
    private record Machine(String id, List<String> cards) {
        /** Whether both the id and the cards differ. A new id alone means a reinstall, and new cards alone a repair. */
        boolean isAnother(Machine other) {
            return !id.equals(other.id) && Collections.disjoint(cards, other.cards);
        }
    }

    private final Properties properties;
    private final Tokens tokens;
    private final Simulation simulation;
    private final Agent agent;
    private final Path devices;

    ClonedState(
            Properties properties,
            Tokens tokens,
            Simulation simulation,
            Agent agent,
            Sysfs sysfs,
            StateDirectory state) {
        this.properties = properties;
        this.tokens = tokens;
        this.simulation = simulation;
        this.agent = agent;
        this.devices = sysfs.rdmaRoot(simulation, state).resolve("class/infiniband");
    }

    @Override
    public void migrate(Flyway flyway) {
        flyway.migrate();
        claim(JdbcClient.create(flyway.getConfiguration().getDataSource()));
    }

    /** The machine is recorded last, so that a start that is cut short does all of this again. */
    private void claim(JdbcClient jdbc) {
        Machine now =
                new Machine(Digest.of(read(Path.of(properties.machineIdFile())).getBytes(ISO_8859_1)), cards());
        Machine before = jdbc.sql("SELECT machine_id, cards FROM machine")
                .query((row, number) -> new Machine(row.getString(1), words(row.getString(2))))
                .optional()
                .orElse(null);
        if (before != null && before.isAnother(now)) {
            tokens.renewOwn();
            HARDWARE_TABLES.forEach(table -> jdbc.sql("DELETE FROM " + table).update());
            LOG.warn("This state directory was made on another machine. The history is kept, the tokens in it are new,"
                    + " and the expected rails will be learnt again.");
        } else if (before != null && now.cards().isEmpty()) {
            // The driver may not have loaded yet.
            now = new Machine(now.id(), before.cards());
        }
        try {
            if (!now.equals(before)) {
                jdbc.sql("INSERT OR REPLACE INTO machine VALUES (1, ?, ?)")
                        .params(now.id(), String.join(" ", now.cards()))
                        .update();
            }
        } catch (DataAccessException diskFull) {
            LOG.warn("Cannot record which machine this is: {}", Text.cause(diskFull));
        }
    }

    private List<String> cards() {
        if (simulation.enabled()) {
            awaitSoftwareNic();
        }
        try (Stream<Path> all = Files.list(devices)) {
            // A virtual function has a GUID of zeros until it is given one.
            return all.map(device -> read(device.resolve("node_guid")))
                    .filter(guid -> !guid.matches("[0:]*"))
                    .sorted()
                    .toList();
        } catch (IOException noRdma) {
            return List.of();
        }
    }

    /** The software NIC's sysfs tree is there once its agent has answered. */
    private void awaitSoftwareNic() {
        try {
            agent.info();
        } catch (Refusal away) {
            LOG.debug("The simulated cards are unknown.", away);
        }
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1).strip();
        } catch (IOException absent) {
            return "";
        }
    }
}
