package dev.belfry.shell.settings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.apply.OtherBuild;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.shell.terminal.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Tables that show how each build of UCX read the ucx.conf that an apply was about to publish. */
final class BuildTables {
    private BuildTables() {}

    /** Adds one row for the keys that were confirmed, and one for each reason why others were not. */
    static Table withReadBack(Table table, Map<String, ReadBack.Reading> keys) {
        Map<ReadBack.Reading, List<String>> alike = new LinkedHashMap<>();
        keys.forEach((name, reading) -> alike.computeIfAbsent(
                        isConfirmed(reading) ? new ReadBack.Reading(reading.status(), "") : reading,
                        absent -> new ArrayList<>())
                .add(name));
        alike.forEach((reading, names) -> table.row(
                "UCX read-back",
                reading.status(),
                String.join(", ", names) + (isConfirmed(reading) ? "" : ": " + reading.detail())));
        return table;
    }

    static Table others(List<OtherBuild> builds) {
        Table table = new Table("OTHER UCX", "VERSION", ">CONFIRMED", "ENDPOINT", "");
        for (OtherBuild build : builds) {
            long confirmed = Stream.concat(build.readBack().values().stream(), build.keyReadBack().values().stream())
                    .filter(BuildTables::isConfirmed)
                    .count();
            table.row(
                    build.path(),
                    build.version(),
                    confirmed,
                    build.ucxEndpoint().outcome(),
                    requireNonNullElse(build.ucxEndpoint().reason(), ""));
        }
        return table;
    }

    private static boolean isConfirmed(ReadBack.Reading reading) {
        return reading.status() == ReadBack.Status.CONFIRMED;
    }
}
