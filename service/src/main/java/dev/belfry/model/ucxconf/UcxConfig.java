package dev.belfry.model.ucxconf;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.keys.TransportList;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The assignments that a process reads from its files and environment, and which of them wins. */
public final class UcxConfig {
    /** Each name's assignments, with the one that counts first. */
    private final Map<String, Deque<Assignment>> byName = new HashMap<>();

    private final Dialect dialect;

    /** {@code assignments} are in the order that UCX reads them: the files, then the environment. */
    public UcxConfig(Dialect dialect, List<Assignment> assignments) {
        this.dialect = dialect;
        for (Assignment assignment : assignments) {
            Deque<Assignment> named = byName.computeIfAbsent(assignment.name(), name -> new ArrayDeque<>());
            if (dialect.version().mergesFiles() || assignment.origin() == Assignment.Origin.ENVIRONMENT) {
                named.addFirst(assignment);
            } else {
                named.addLast(assignment);
            }
        }
    }

    public static UcxConfig of(Dialect dialect, Host host, List<ConfFile> files, Map<String, String> environment) {
        List<Assignment> assignments = new ArrayList<>();
        files.forEach(file -> assignments.addAll(file.assignments(dialect.version(), host)));
        assignments.addAll(assignments(environment, Assignment.Origin.ENVIRONMENT));
        return new UcxConfig(dialect, assignments);
    }

    public static List<Assignment> assignments(Map<String, String> variables, Assignment.Origin origin) {
        return new TreeMap<>(variables)
                .entrySet().stream()
                        .map(variable -> new Assignment(variable.getKey(), variable.getValue(), origin, null, null))
                        .toList();
    }

    /** The same, with {@code environment} on top. */
    public UcxConfig with(Map<String, String> environment) {
        UcxConfig next = new UcxConfig(dialect, assignments(environment, Assignment.Origin.ENVIRONMENT));
        byName.forEach((name, named) ->
                next.byName.computeIfAbsent(name, absent -> new ArrayDeque<>()).addAll(named));
        return next;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** The assignment that counts for one name: the environment's, else the last in the files. */
    public Optional<Assignment> get(String name) {
        return all(name).findFirst();
    }

    /** Every assignment to a transport's key, strongest first. A specific name anywhere beats a broad one anywhere. */
    public Stream<Assignment> candidates(Transport transport, Key key) {
        return Variable.chain(transport, key).stream().flatMap(variable -> all(variable.name()));
    }

    public Optional<Assignment> deciding(Transport transport, Key key) {
        return Variable.chain(transport, key).stream()
                .flatMap(variable -> get(variable.name()).stream())
                .findFirst();
    }

    /** The mode that the transport is given, unless it is unset or is no mode at all. */
    public Optional<LowerCaseEnum> mode(Transport transport, Key key) {
        return deciding(transport, key).flatMap(assignment -> assignment.mode(key));
    }

    /** The value that fails the transport. UCX parses every name in the chain, even under a stronger one that is valid. */
    public Optional<Assignment> failing(Transport transport) {
        return Stream.of(Key.values())
                .filter(key -> dialect.version().has(transport))
                .flatMap(key -> Variable.chain(transport, key).stream())
                .flatMap(variable -> get(variable.name()).filter(value -> dialect.rejects(variable, value)).stream())
                .findFirst();
    }

    /** The assignment that counts for each name that has one, in the order of the names. */
    public List<Assignment> assignments() {
        return byName.keySet().stream()
                .sorted()
                .flatMap(name -> get(name).stream())
                .toList();
    }

    /** Every assignment to any key, under its inherited and older names too, strongest first. */
    public Stream<Assignment> candidates(UcxKey key) {
        return dialect.keys().names(dialect.keys().current(key)).stream().flatMap(this::all);
    }

    /**
     * Every assignment that bears on a name, strongest first. For a broad name, which several keys inherit, those are
     * its own and those of still broader names.
     */
    public Stream<Assignment> candidates(String name) {
        return dialect.keys().find(name).stream()
                .flatMap(key -> key.name().equals(name)
                        ? candidates(key)
                        : key.names().stream()
                                .dropWhile(each -> !each.equals(name))
                                .flatMap(this::all));
    }

    public Optional<Assignment> deciding(UcxKey key) {
        return candidates(key).findFirst();
    }

    /** The value that UCX takes for a key, in UCX's own spelling. Empty if it is unset, or this UCX has no such key. */
    public Optional<String> value(String name) {
        return dialect.keys()
                .find(name)
                .flatMap(key -> deciding(key)
                        .map(line -> dialect.keys().read(key, line.value()).readAs()));
    }

    /** The number that UCX takes for a key. Empty if it is unset, rejected, or a word such as auto. */
    public Optional<Long> number(String name) {
        return value(name)
                .filter(readAs -> readAs.matches("\\d{1,18}|0x\\p{XDigit}{1,8}"))
                .map(Long::decode);
    }

    public TransportList transports() {
        return TransportList.parse(
                get("UCX_TLS").map(Assignment::value).orElse("all"),
                dialect.keys().minor());
    }

    public DeviceList netDevices() {
        return DeviceList.parse(
                get("UCX_NET_DEVICES").map(Assignment::value).orElse("all"),
                dialect.keys().minor());
    }

    /** Whether UCX_TLS lets jobs send their data on it. */
    public boolean uses(Transport transport) {
        return transports().carries(transport.word());
    }

    /** Whether jobs open it, if only to connect another transport. */
    public boolean opens(Transport transport) {
        return transports().opens(transport.word());
    }

    private Stream<Assignment> all(String name) {
        Deque<Assignment> named = byName.get(name);
        return named == null ? Stream.empty() : named.stream();
    }
}
