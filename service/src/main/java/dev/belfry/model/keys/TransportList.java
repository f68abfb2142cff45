package dev.belfry.model.keys;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A value of UCX_TLS, and what it lets jobs use. Transports have UCX's own names, such as rc_mlx5.
 *
 * @param excludes whether it starts with ^, and so names what jobs may not use
 */
public record TransportList(List<String> items, boolean excludes, int minor) {
    /** Marks a transport that is only used to connect another. */
    private static final String AUX = ":aux";

    private static final List<String> SHARED_MEMORY = List.of("posix", "sysv", "xpmem", "knem", "cma");
    private static final List<String> DC = List.of("dc_mlx5", "ud_mlx5:aux");
    private static final Map<String, List<String>> ALIASES = Map.ofEntries(
            entry("mm", List.of("posix", "sysv", "xpmem")),
            entry("sm", SHARED_MEMORY),
            entry("shm", SHARED_MEMORY),
            entry(
                    "ib",
                    List.of(
                            "rc_verbs",
                            "ud_verbs",
                            "rc_mlx5",
                            "ud_mlx5",
                            "dc_mlx5",
                            "gga_mlx5",
                            "srd",
                            "rc_gda",
                            "ud_mlx5:aux",
                            "ud_verbs:aux")),
            entry("ud_v", List.of("ud_verbs")),
            entry("ud_x", List.of("ud_mlx5")),
            entry("ud", List.of("ud_mlx5", "ud_verbs")),
            entry("rc_v", List.of("rc_verbs", "ud_verbs:aux")),
            entry("rc_x", List.of("rc_mlx5", "ud_mlx5:aux")),
            entry("rc", List.of("rc_mlx5", "ud_mlx5:aux", "rc_verbs", "ud_verbs:aux")),
            entry("dc", DC),
            entry("dc_x", DC),
            entry("ugni", List.of("ugni_smsg", "ugni_udt:aux", "ugni_rdma")),
            entry("cuda", List.of("cuda_copy", "cuda_ipc", "gdr_copy")),
            entry("rocm", List.of("rocm_copy", "rocm_ipc", "rocm_gdr")),
            entry("ze", List.of("ze_copy", "ze_ipc", "ze_gdr")),
            entry("gaudi", List.of("gaudi_gdr")),
            entry("gga", List.of("gga_mlx5")));

    /** Every transport and alias that a release has had. */
    public static final List<String> NAMES = Stream.of(
                    ALIASES.keySet().stream(),
                    ALIASES.values().stream().flatMap(List::stream).map(TransportList::bare),
                    Stream.of("self", "tcp"))
            .flatMap(names -> names)
            .distinct()
            .sorted()
            .toList();

    /** These connect queue to queue, so another transport must carry their addresses. */
    private static final List<String> CONNECTED = List.of("rc_mlx5", "rc_verbs");

    private static final List<String> CONNECTIONLESS_RDMA = List.of("dc_mlx5", "ud_mlx5", "ud_verbs", "srd");
    private static final List<String> OTHER_NETWORKS = List.of("tcp", "ugni_smsg", "ugni_udt");

    public static TransportList parse(String text) {
        return parse(text, Releases.NEWEST);
    }

    /** As UCX 1.{@code minor} reads it. */
    public static TransportList parse(String text, int minor) {
        List<String> items = ValueReader.nonEmpty(text.replaceFirst("^\\^", ""), ",");
        return items.equals(List.of("all"))
                ? new TransportList(List.of(), true, minor)
                : new TransportList(items, text.startsWith("^"), minor);
    }

    /** An item without the backslash that turns aliases off, and without :aux. */
    public static String bare(String item) {
        return item.replaceFirst("^\\\\", "").replaceFirst(AUX + "$", "");
    }

    /** Whether every item is a transport or an alias, so that what the list allows is known. */
    public boolean isUnderstood() {
        return items.stream().map(TransportList::bare).allMatch(NAMES::contains);
    }

    /** Whether jobs may send their data on it. */
    public boolean carries(String transport) {
        return excludes ? !names(transport) && (minor >= 15 || !bringsToConnect(transport)) : names(transport);
    }

    /** Whether jobs open it, if only to connect another transport. */
    public boolean opens(String transport) {
        if (!excludes) {
            return names(transport) || namesAsAux(transport) || bringsToConnect(transport);
        } else if (carries(transport) || minor < 15 || !transport.matches("ud_.*|ugni_udt")) {
            return carries(transport);
        }
        // Since 1.15, excluding UD leaves it to connect rc, unless its auxiliary use is excluded too.
        return !namesAsAux(transport) && !(items.contains("ib") && transport.startsWith("ud_"));
    }

    public boolean allowsRdma() {
        return Stream.concat(CONNECTED.stream(), CONNECTIONLESS_RDMA.stream()).anyMatch(this::carries);
    }

    /** Whether it has rc, and nothing that can carry rc's addresses to a peer. */
    public boolean cannotConnectRc() {
        return CONNECTED.stream().anyMatch(this::carries) && connectors().noneMatch(this::opens);
    }

    public boolean leavesNode() {
        return connectors().anyMatch(this::carries) || (allowsRdma() && !cannotConnectRc());
    }

    private static Stream<String> connectors() {
        return Stream.concat(CONNECTIONLESS_RDMA.stream(), OTHER_NETWORKS.stream());
    }

    private boolean names(String transport) {
        return items.stream().anyMatch(item -> covers(item, transport));
    }

    private boolean namesAsAux(String transport) {
        return items.stream()
                .anyMatch(item ->
                        item.endsWith(AUX) && covers(item.substring(0, item.length() - AUX.length()), transport));
    }

    /** Whether an item also enables this transport for connecting. In 1.12, dc does not enable UD. */
    private boolean bringsToConnect(String transport) {
        return items.stream()
                .filter(item -> minor > 12 || !item.startsWith("dc"))
                .anyMatch(item -> ALIASES.getOrDefault(item, List.of()).contains(transport + AUX));
    }

    private static boolean covers(String item, String transport) {
        return item.equals(transport)
                || item.equals("\\" + transport)
                || ALIASES.getOrDefault(item, List.of()).contains(transport);
    }
}
