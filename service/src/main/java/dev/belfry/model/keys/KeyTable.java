package dev.belfry.model.keys;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that one UCX reads. Nothing is parsed until the first question, so making a table costs nothing. */
public final class KeyTable {
    /** The parts of UCX that a build may lack, by the start of their keys. UCX lists a key only where its part loads. */
    private static final Pattern MODULE = Pattern.compile(
            "UCX_(CUDA|GDR_COPY|ROCM|ZE|GAUDI|UGNI|KNEM|XPMEM|CMA|STATS|RDMA_CM|SRD|EFA|GGA|RC_GDA|IB_GDA|IB_MLX5|IB_EFA"
                    + "|(?:RC|DC|UD)_(?:MLX5|VERBS)|IB)_");

    private static final Map<Integer, KeyTable> RELEASES = new ConcurrentHashMap<>();

    private record Index(
            List<UcxKey> keys,
            SortedMap<String, List<UcxKey>> readers,
            Map<String, List<UcxKey>> olderNames,
            Set<String> modules) {}

    private final int minor;
    private final Supplier<List<UcxKey>> source;
    private @Nullable Index index;

    private KeyTable(int minor, Supplier<List<UcxKey>> source) {
        this.minor = minor;
        this.source = source;
    }

    /** UCX 1.{@code minor} as it was released. */
    public static KeyTable ofRelease(int minor) {
        return RELEASES.computeIfAbsent(
                Math.min(minor, Releases.NEWEST), each -> new KeyTable(each, () -> Releases.keys(each)));
    }

    /**
     * The keys of an installed UCX, as it lists them. The table of its release adds only the keys of modules that did
     * not load here, such as CUDA's on a node with no GPU.
     *
     * @param listing what its {@code ucx_info -fa} printed
     * @param assigned the names that a file or the environment set, for which the listing shows that value and not the
     *     default
     */
    public static KeyTable ofInstalled(int minor, String listing, Set<String> assigned) {
        return new KeyTable(minor, () -> {
            KeyTable release = ofRelease(minor);
            List<UcxKey> keys = new ArrayList<>();
            for (UcxKey key : KeyListing.parse(listing)) {
                boolean set = Stream.concat(key.names().stream(), release.names(key).stream())
                        .anyMatch(assigned::contains);
                keys.add(set ? key.withDefault(release.byDefault(key.name()).orElse(null)) : key);
            }
            Set<String> listed = keys.stream().map(UcxKey::name).collect(Collectors.toSet());
            Set<String> modules = listed.stream().map(KeyTable::module).collect(Collectors.toSet());
            // If a site's file has a bad value, ucx_info leaves out all the keys of that component.
            boolean hidden = listing.contains("UCX  ERROR") || !listed.contains("UCX_TLS");
            release.keys().stream()
                    .filter(key -> !listed.contains(key.name()) && (hidden || !modules.contains(module(key.name()))))
                    .forEach(keys::add);
            return keys;
        });
    }

    /** The releases that read a name, such as "1.17 and later". */
    public static Optional<String> releasesReading(String name) {
        return Releases.reading(name);
    }

    /** The optional part of UCX that a name belongs to, such as ROCM; empty for the core. */
    public static String module(String name) {
        Matcher module = MODULE.matcher(name);
        return module.lookingAt() ? module.group(1) : "";
    }

    public int minor() {
        return minor;
    }

    public List<UcxKey> keys() {
        return index().keys();
    }

    /** Every name that it reads, inherited ones too, in order. */
    public Set<String> names() {
        return Collections.unmodifiableSet(index().readers().keySet());
    }

    /** Whether it has any key of the module that {@code name} belongs to. */
    public boolean knowsModuleOf(String name) {
        return index().modules().contains(module(name));
    }

    /** The keys that a name sets: UCX_IB_SL sets one for each transport. */
    public List<UcxKey> readers(String name) {
        return Collections.unmodifiableList(index().readers().getOrDefault(name, List.of()));
    }

    /** The key of that name, or else one that inherits it. */
    public Optional<UcxKey> find(String name) {
        List<UcxKey> readers = readers(name);
        return readers.stream()
                .filter(key -> key.name().equals(name))
                .findFirst()
                .or(() -> readers.stream().findFirst());
    }

    /** The key that an older name stands for, or else {@code key} itself. */
    public UcxKey current(UcxKey key) {
        return Optional.ofNullable(key.aliasOf()).flatMap(this::find).orElse(key);
    }

    /** Every name that sets a key, its older ones too, strongest first. */
    public List<String> names(UcxKey key) {
        List<List<String>> spellings = Stream.concat(
                        Stream.of(key), index().olderNames().getOrDefault(key.name(), List.of()).stream())
                .sorted(Comparator.comparing(each -> !each.aliasWins()))
                .map(UcxKey::names)
                .toList();
        return IntStream.range(0, spellings.stream().mapToInt(List::size).max().orElse(0))
                .boxed()
                .flatMap(level -> spellings.stream()
                        .flatMap(names -> names.stream().skip(level).limit(1)))
                .toList();
    }

    /** A name's default. Empty if it is not known, or if the keys that the name sets have different defaults. */
    public Optional<String> byDefault(String name) {
        List<Optional<String>> defaults = readers(name).stream()
                .map(key -> Optional.ofNullable(key.byDefault()))
                .distinct()
                .toList();
        return defaults.size() == 1 ? defaults.get(0) : Optional.empty();
    }

    public Reading read(UcxKey key, String value) {
        return new ValueReader(minor).read(key.syntax(), value);
    }

    private synchronized Index index() {
        if (index == null) {
            List<UcxKey> keys = List.copyOf(source.get());
            SortedMap<String, List<UcxKey>> readers = new TreeMap<>();
            keys.forEach(key -> key.names()
                    .forEach(name -> readers.computeIfAbsent(name, absent -> new ArrayList<>())
                            .add(key)));
            index = new Index(
                    keys,
                    readers,
                    keys.stream()
                            .filter(key -> key.aliasOf() != null)
                            .collect(Collectors.groupingBy(key -> requireNonNull(key.aliasOf()))),
                    keys.stream().map(key -> module(key.name())).collect(Collectors.toSet()));
        }
        return index;
    }
}
