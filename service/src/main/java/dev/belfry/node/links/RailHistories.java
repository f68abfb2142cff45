package dev.belfry.node.links;

import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.links.RailHistory;
import dev.belfry.model.machine.Rail;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Each rail's history, in the database. It writes only what has changed, so a steady node writes nothing. */
@Component
class RailHistories {
    private static final Logger LOG = LoggerFactory.getLogger(RailHistories.class);

    private final JdbcClient jdbc;
    private final Map<Rail, RailHistory> saved = new HashMap<>();
    private final Map<Rail, RailHistory> latest = new HashMap<>();

    RailHistories(JdbcClient jdbc) {
        this.jdbc = jdbc;
        jdbc.sql("SELECT device, port, document FROM rail_history").query(row -> {
            saved.put(
                    new Rail(row.getString(1), row.getInt(2)),
                    Json.MAPPER.readValue(row.getString(3), RailHistory.class));
        });
        latest.putAll(saved);
    }

    synchronized RailHistory of(Rail rail) {
        return latest.getOrDefault(rail, RailHistory.NONE);
    }

    /** Stores a rail's history. If it cannot be saved, as on a full disk, it stays in memory until a later call can. */
    synchronized void put(Rail rail, RailHistory history) {
        latest.put(rail, history);
        if (history.equals(saved.get(rail))) {
            return;
        }
        try {
            jdbc.sql("INSERT OR REPLACE INTO rail_history (device, port, document) VALUES (?, ?, ?)")
                    .params(rail.device(), rail.port(), Json.MAPPER.writeValueAsString(history))
                    .update();
            saved.put(rail, history);
        } catch (DataAccessException e) {
            LOG.debug("Cannot record the history of {}: {}", rail, Text.cause(e));
        }
    }

    synchronized void forget() {
        jdbc.sql("DELETE FROM rail_history").update();
        saved.clear();
        latest.clear();
    }
}
