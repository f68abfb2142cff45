package dev.belfry.shell.tables;

import dev.belfry.model.effective.Effective;
import dev.belfry.shell.terminal.Table;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What settings resolve to, as tables. */
public final class EffectiveTables {
    private EffectiveTables() {}

    /** Shows the modes of each transport, one row for each. */
    public static Table summary(Effective effective) {
        Table table = new Table("TRANSPORT", "MMIO", "COPY");
        effective
                .transports()
                .forEach((transport, modes) -> table.row(transport, cell(modes.mmioMode()), cell(modes.bfCopyMode())));
        return table;
    }

    /** Shows why a setting such as {@code auto} resolved to each mode. A mode that was set explicitly needs no row. */
    public static Table reasons(Effective effective) {
        Table table = new Table("MODE", "WHY");
        effective.transports().values().stream()
                .flatMap(modes -> Stream.of(modes.mmioMode(), modes.bfCopyMode()))
                .flatMap(setting ->
                        setting.resolved().stream().filter(each -> !each.value().equals(setting.value())))
                .map(each -> Map.entry(each.value(), each.reason()))
                .distinct()
                .forEach(why -> table.row(why.getKey(), why.getValue()));
        return table;
    }

    /** Such as {@code db}, or {@code auto -> bf_post or bf_post_mt}. */
    static String cell(Effective.Setting setting) {
        String resolved = setting.resolved().stream()
                .map(Effective.Resolved::value)
                .distinct()
                .sorted(Comparator.comparing(value -> !value.equals(setting.value())))
                .collect(Collectors.joining(" or "));
        return resolved.isEmpty() || resolved.equals(setting.value())
                ? setting.value()
                : setting.value() + " -> " + resolved;
    }
}
