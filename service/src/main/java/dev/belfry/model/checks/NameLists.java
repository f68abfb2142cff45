package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.Reading;
import dev.belfry.model.ucxconf.Assignment;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys that UCX parses as any text, and later looks up among names of its own. */
final class NameLists {
    private static final List<String> MEMORY_TYPES = List.of(
            "host",
            "cuda",
            "cuda-managed",
            "rocm",
            "rocm-managed",
            "rdma",
            "ze-host",
            "ze-device",
            "ze-managed",
            "gaudi");

    /** How many of a list's items UCX must recognise for jobs to run. */
    private enum Needs {
        EVERY_ITEM,
        ONE_ITEM
    }

    /**
     * @param keys a pattern for the keys' names
     * @param items a pattern for the items that UCX knows
     * @param example a value under which jobs run, for the fix
     * @param effect what happens if UCX knows less of the list than it needs
     * @param stopsEveryJob false where that depends on the program or on the release
     */
    private record NameList(
            String keys, String items, String example, Needs needs, String effect, boolean stopsEveryJob) {}

    private static final List<NameList> LISTS = List.of(
            new NameList(
                    "UCX_SOCKADDR_TLS_PRIORITY",
                    "rdmacm|tcp|\\*",
                    "rdmacm,tcp",
                    Needs.ONE_ITEM,
                    "no program can listen or connect by IP address",
                    false),
            new NameList(
                    "UCX_ALLOC_PRIO",
                    "thp|heap|mmap|huge|(?i:md:).*",
                    "md:sysv,md:posix,huge,thp,md:*,mmap,heap",
                    Needs.EVERY_ITEM,
                    "UCX does not start",
                    true),
            byMemoryType("UCX_RNDV_FRAG_SIZE", "host:512K,cuda:4M"),
            byMemoryType("UCX_RNDV_FRAG_ALLOC_COUNT", "host:128,cuda:128"),
            new NameList(
                    "UCX_TCP_AF_PRIO",
                    "(?i)inet6?",
                    "inet,inet6",
                    Needs.EVERY_ITEM,
                    "UCX logs an error and drops tcp",
                    false),
            new NameList(
                    "UCX_\\w+_SRQ_TOPO",
                    "(?i)list|cyclic|cyclic_emulated",
                    "cyclic,cyclic_emulated,list",
                    Needs.ONE_ITEM,
                    "UCX fails to open the transports that read it",
                    true),
            new NameList(
                    "UCX_TOPO_PRIO",
                    "sysfs|default",
                    "sysfs,default",
                    Needs.ONE_ITEM,
                    "UCX has no topology, and recent releases crash",
                    false),
            new NameList(
                    "UCX_IB_REG_METHODS",
                    "(?i)rcache|odp|direct",
                    "rcache,direct",
                    Needs.ONE_ITEM,
                    "UCX drops the cards, so jobs run on tcp or not at all",
                    true));

    /** UCX's own default still names this connection manager, which it no longer has. */
    private static final String RETIRED = "sockcm";

    private NameLists() {}

    private static NameList byMemoryType(String key, String example) {
        String item = "(?i)(?:" + String.join("|", MEMORY_TYPES) + "):(?:\\d+[kmgt]?b?|inf|auto)";
        return new NameList(key, item, example, Needs.EVERY_ITEM, "UCX does not start", true);
    }

    static Optional<Finding> check(Assignment line, Reading reading) {
        return LISTS.stream()
                .filter(list -> line.name().matches(list.keys()))
                .findFirst()
                .flatMap(list -> check(list, line, reading));
    }

    private static Optional<Finding> check(NameList list, Assignment line, Reading reading) {
        List<String> items = Stream.of(reading.readAs().split(","))
                .filter(item -> !item.isEmpty())
                .toList();
        List<String> unknown =
                items.stream().filter(item -> !item.matches(list.items())).toList();
        boolean fails = list.needs() == Needs.EVERY_ITEM ? !unknown.isEmpty() : unknown.size() == items.size();
        Optional<String> culprit =
                unknown.stream().filter(item -> fails || !item.equals(RETIRED)).findFirst();
        if (!fails && culprit.isEmpty()) {
            return Optional.empty();
        }
        String message = line.label()
                + culprit.map(item -> " names " + Text.quote(item) + ", which means nothing to UCX, so ")
                        .orElse(" is empty, so ")
                + (fails ? list.effect() : "UCX passes over it") + ".";
        String fix = culprit.flatMap(
                        item -> UnknownNames.near(item, List.of(list.example().split(","))))
                .map(near -> "Did you mean " + near + "?")
                .orElse("Remove it, or write a list such as " + list.example() + ".");
        Severity severity =
                !fails ? Severity.WARNING : list.stopsEveryJob() ? Severity.ERROR : KeyCheck.strictness(line);
        return Optional.of(Finding.warning(Code.BAD_VALUE, message, fix).as(severity));
    }
}
