package dev.belfry.effective;

import dev.belfry.agent.Device;
import dev.belfry.platform.Node;
import dev.belfry.settings.BfCopyMode;
import dev.belfry.settings.Key;
import dev.belfry.settings.MmioMode;
import dev.belfry.settings.Settings;
import dev.belfry.settings.Transport;
import dev.belfry.text.Word;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Works out what {@code settings} do on {@code node} for jobs that use {@code threads}. */
public record Resolver(Settings settings, Node node, ThreadMode threads) {
    private static final String EXPLICIT = "set explicitly";

    public Effective effective() {
        Map<Transport, Effective.Modes> transports = new EnumMap<>(Transport.class);
        for (Transport transport : Transport.values()) {
            Auto.Choice<BfCopyMode> copy = copy(transport);
            var everywhere =
                    new Effective.Resolved(null, null, null, copy.mode().word(), copy.reason());
            transports.put(
                    transport,
                    new Effective.Modes(
                            setting(transport, Key.MMIO_MODE, resolveMmio(transport)),
                            setting(transport, Key.BF_COPY_MODE, List.of(everywhere))));
        }
        return new Effective(transports, new Validation(this).findings());
    }

    /** Every MMIO mode that the transport's own value can resolve to on the device. */
    public Set<MmioMode> mmioModes(Transport transport, Device device) {
        Set<MmioMode> modes = EnumSet.noneOf(MmioMode.class);
        for (SetupPath path : SetupPath.possible(transport, device)) {
            threads.covered()
                    .forEach(
                            each -> modes.add(own(transport, device, path, each).mode()));
        }
        return modes;
    }

    public BfCopyMode copyMode(Transport transport) {
        return copy(transport).mode();
    }

    Auto.Choice<MmioMode> own(Transport transport, Device device, SetupPath path, ThreadMode each) {
        if (transport == Transport.RC_GDA) {
            return new Auto.Choice<>(MmioMode.DB, "rc_gda always uses db");
        }
        return configured(transport, Key.MMIO_MODE).orElse(null) instanceof MmioMode mode && mode != MmioMode.AUTO
                ? new Auto.Choice<>(mode, EXPLICIT)
                : Auto.mmio(device, path, each, node.ucx());
    }

    /** On the verbs path a worker's transports share one register, and UCP creates ud_mlx5's queue first. */
    Auto.Choice<MmioMode> inEffect(Transport transport, Device device, SetupPath path, ThreadMode each) {
        Auto.Choice<MmioMode> own = own(transport, device, path, each);
        if (path != SetupPath.VERBS || device.lacks(Transport.UD_MLX5)) {
            return own;
        }
        MmioMode winner = own(Transport.UD_MLX5, device, path, each).mode();
        return winner == own.mode()
                ? own
                : new Auto.Choice<>(
                        winner,
                        "ud_mlx5 sets up the shared register first, so its mode wins over "
                                + own.mode().word());
    }

    private Auto.Choice<BfCopyMode> copy(Transport transport) {
        if (transport == Transport.RC_GDA) {
            return new Auto.Choice<>(BfCopyMode.GENERIC, "rc_gda always uses generic");
        }
        return configured(transport, Key.BF_COPY_MODE).orElse(null) instanceof BfCopyMode mode
                        && mode != BfCopyMode.AUTO
                ? new Auto.Choice<>(mode, EXPLICIT)
                : Auto.copy(node.cpu());
    }

    private List<Effective.Resolved> resolveMmio(Transport transport) {
        List<Effective.Resolved> resolved = new ArrayList<>();
        for (Device device : node.devices()) {
            for (SetupPath path : SetupPath.possible(transport, device)) {
                for (ThreadMode each : threads.covered()) {
                    Auto.Choice<MmioMode> choice = inEffect(transport, device, path, each);
                    resolved.add(new Effective.Resolved(
                            device.name(), path, each, choice.mode().word(), choice.reason()));
                }
            }
        }
        return resolved;
    }

    private Effective.Setting setting(Transport transport, Key key, List<Effective.Resolved> resolved) {
        Effective.Source source = settings.deciding(transport, key)
                .map(slot -> new Effective.Source(
                        slot.transport() == null ? Effective.Source.Kind.NODE : Effective.Source.Kind.TRANSPORT,
                        slot.variable()))
                .orElse(new Effective.Source(Effective.Source.Kind.DEFAULT, null));
        String value = configured(transport, key).map(Word::word).orElse("auto");
        return new Effective.Setting(value, source, resolved, node.ucx().honours(key));
    }

    private Optional<Word> configured(Transport transport, Key key) {
        return settings.deciding(transport, key).flatMap(settings::get);
    }
}
