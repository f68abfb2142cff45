package dev.belfry.model.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Digest;
import dev.belfry.common.text.LowerCaseEnum;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Node-wide modes and each transport's overrides. A null mode is not published; an explicit {@code auto} is.
 *
 * @param ucx any other UCX key, by its full name, with its value as it was typed
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Settings(
        @Nullable MmioMode mmioMode,
        @Nullable BfCopyMode bfCopyMode,
        Map<Transport, Modes> transports,
        Map<String, String> ucx) {
    public static final Settings NONE = new Settings(null, null, Map.of());

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Modes(
            @Nullable MmioMode mmioMode, @Nullable BfCopyMode bfCopyMode) {
        static final Modes UNSET = new Modes(null, null);

        @Nullable
        LowerCaseEnum get(Key key) {
            return key == Key.MMIO_MODE ? mmioMode : bfCopyMode;
        }

        Modes with(Key key, @Nullable LowerCaseEnum value) {
            return key == Key.MMIO_MODE
                    ? new Modes((MmioMode) value, bfCopyMode)
                    : new Modes(mmioMode, (BfCopyMode) value);
        }
    }

    /** Drops empty overrides and orders the rest, so that settings that mean the same are equal. Refuses what {@link UcxEntries} does. */
    public Settings {
        Map<Transport, Modes> overrides = new EnumMap<>(Transport.class);
        overrides.putAll(requireNonNullElse(transports, Map.of()));
        overrides.values().removeIf(Modes.UNSET::equals);
        transports = Collections.unmodifiableMap(overrides);
        ucx = Collections.unmodifiableMap(new TreeMap<>(requireNonNullElse(ucx, Map.<String, String>of())));
        if (ucx.size() > UcxEntries.COUNT_MAX) {
            throw Refusal.of(UcxEntries.tooMany());
        }
        Refusal.onError(ucx.entrySet().stream()
                .flatMap(entry -> UcxEntries.check(entry.getKey(), entry.getValue()).stream())
                .toList());
    }

    public Settings(@Nullable MmioMode mmioMode, @Nullable BfCopyMode bfCopyMode, Map<Transport, Modes> transports) {
        this(mmioMode, bfCopyMode, transports, Map.of());
    }

    /** A copy with another {@code ucx} map. */
    public Settings withUcx(Map<String, String> entries) {
        return new Settings(mmioMode, bfCopyMode, transports, entries);
    }

    public Optional<LowerCaseEnum> get(Slot slot) {
        return Optional.ofNullable(modes(slot.transport()).get(slot.key()));
    }

    /** A copy with the slot set, or unset if {@code value} is null. */
    public Settings with(Slot slot, @Nullable LowerCaseEnum value) {
        Transport transport = slot.transport();
        Modes modes = modes(transport).with(slot.key(), value);
        if (transport == null) {
            return new Settings(modes.mmioMode(), modes.bfCopyMode(), transports, ucx);
        }
        Map<Transport, Modes> overrides = new HashMap<>(transports);
        overrides.put(transport, modes);
        return new Settings(mmioMode, bfCopyMode, overrides, ucx);
    }

    /** A copy in which each node-wide value of {@code named} holds for every transport, as do its other keys. */
    public Settings overriddenBy(Settings named) {
        Map<String, String> entries = new HashMap<>(ucx);
        entries.putAll(named.ucx);
        Settings settings = withUcx(entries);
        for (Slot slot : Slot.ALL) {
            if (named.get(new Slot(null, slot.key())).isPresent()) {
                settings = settings.with(slot, named.get(slot).orElse(null));
            }
        }
        return settings;
    }

    /** The slot that gives a transport its value: its override, else the node-wide one, else none. */
    public Optional<Slot> deciding(Transport transport, Key key) {
        return Stream.of(new Slot(transport, key), new Slot(null, key))
                .filter(slot -> get(slot).isPresent())
                .findFirst();
    }

    /**
     * The UCX variables that publish these settings: never more names than were asked for, because a specific
     * name in a file would beat a job's own broad variable.
     */
    public Map<String, String> variables() {
        Map<String, String> variables = new LinkedHashMap<>();
        Slot.ALL.forEach(slot -> get(slot).ifPresent(value -> variables.put(slot.variable(), value.word())));
        variables.putAll(ucx);
        return variables;
    }

    public List<Change> changesTo(Settings next) {
        Stream<Change> modes = Slot.ALL.stream()
                .filter(slot -> !get(slot).equals(next.get(slot)))
                .map(slot -> new Change(
                        slot.path(),
                        get(slot).map(LowerCaseEnum::word).orElse(null),
                        next.get(slot).map(LowerCaseEnum::word).orElse(null)));
        Stream<Change> others = Stream.concat(ucx.keySet().stream(), next.ucx.keySet().stream())
                .sorted()
                .distinct()
                .filter(name -> !Objects.equals(ucx.get(name), next.ucx.get(name)))
                .map(name -> new Change("ucx." + name, ucx.get(name), next.ucx.get(name)));
        return Stream.concat(modes, others).toList();
    }

    /** The first 16 hex digits of the SHA-256 of the {@code env} export: equal on every node for equal settings. */
    public String digest() {
        return Digest.of(SettingsFormat.ENV.write(this).getBytes(UTF_8));
    }

    private Modes modes(@Nullable Transport transport) {
        return transport == null ? new Modes(mmioMode, bfCopyMode) : transports.getOrDefault(transport, Modes.UNSET);
    }
}
