package dev.belfry.model.effective;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.Optional;
import java.util.Set;

/** Whether UCX registers memory with PCIe relaxed ordering, as {@code uct_ib_md_parse_relaxed_order} decides. */
final class RelaxedOrdering {
    private static final String KEY = "PCI_RELAXED_ORDERING";

    /**
     * The AMD models on which UCX relaxes ordering. A UCX prints only the model names that it knows, so one list serves
     * for every release.
     */
    private static final Set<String> EPYC = Set.of("Naples", "Rome", "Milan", "Genoa", "Turin");

    private RelaxedOrdering() {}

    static boolean used(Transport transport, Device device, SetupPath path, UcxConfig config, Host host) {
        UcxVersion ucx = config.dialect().version();
        String value = config.value(DomainKeys.name(transport, KEY, config)).orElse("auto");
        if (Boolean.TRUE.equals(device.relaxedKeysOnly()) || (value.equals("y") && ucx.newerThanKnown())) {
            return true;
        }
        boolean wanted = value.equals("auto")
                ? preferredOn(host, ucx)
                : Set.of("y", "on", "try").contains(value);
        // From 1.15, UCX needs DEVX for the strictly ordered key that it keeps beside each relaxed one.
        return wanted && (!ucx.since(15) || SetupPath.opensWithDevx(transport, device, path, config));
    }

    /**
     * A warning for firmware that accepts only relaxed keys, since UCX also registers strict ones. It only names the
     * cause: the trial job decides whether jobs fail.
     */
    static Optional<Finding> unsupported(Device device, UcxConfig config) {
        UcxVersion ucx = config.dialect().version();
        if (!Boolean.TRUE.equals(device.relaxedKeysOnly()) || ucx.newerThanKnown()) {
            return Optional.empty();
        }
        return Optional.of(Finding.warning(
                        Code.UNSUPPORTED_BY_UCX,
                        "The firmware of %s allows only relaxed-ordering keys, and UCX %s also registers strict ones."
                                .formatted(device.name(), ucx),
                        "Use a UCX newer than " + UcxVersion.NEWEST + ", or leave the card out of UCX_NET_DEVICES.")
                .onDevice(device.name()));
    }

    /** On Emerald Rapids, 1.22 relaxes only GPU memory. That is the weaker order, so it is the one to prove. */
    private static boolean preferredOn(Host host, UcxVersion ucx) {
        String model = String.valueOf(host.cpuModel());
        return (EPYC.contains(model) && ucx.since(13))
                || (model.equals("Emerald Rapids") && ucx.since(21))
                || ("Fujitsu ARM".equals(host.cpuVendor()) && !ucx.since(18));
    }
}
