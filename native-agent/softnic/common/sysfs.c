#include "sysfs.h"

#include "identity.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const counter_files[PORT_COUNTERS] = {
    [PORT_XMIT_BYTES] = "counters/port_xmit_data",
    [PORT_RCV_BYTES] = "counters/port_rcv_data",
    [PORT_XMIT_PACKETS] = "counters/port_xmit_packets",
    [PORT_RCV_PACKETS] = "counters/port_rcv_packets",
    [PORT_LINK_DOWNED] = "counters/link_downed",
    [PORT_RX_WRITES] = "hw_counters/rx_write_requests",
    [PORT_RX_READS] = "hw_counters/rx_read_requests",
    [PORT_RX_ATOMICS] = "hw_counters/rx_atomic_requests",
    [PORT_OUT_OF_BUFFER] = "hw_counters/out_of_buffer",
    [PORT_RNR_RETRY_ERRORS] = "hw_counters/rnr_nak_retry_err",
    [PORT_ACK_TIMEOUTS] = "hw_counters/local_ack_timeout_err",
    [PORT_REQ_ERRORS] = "hw_counters/req_cqe_error",
    [PORT_REQ_FLUSHES] = "hw_counters/req_cqe_flush_error",
    [PORT_REQ_ACCESS_ERRORS] = "hw_counters/req_remote_access_errors",
    [PORT_REQ_INVALID] = "hw_counters/req_remote_invalid_request",
    [PORT_RESP_ERRORS] = "hw_counters/resp_cqe_error",
    [PORT_RESP_FLUSHES] = "hw_counters/resp_cqe_flush_error",
    [PORT_RESP_ACCESS_ERRORS] = "hw_counters/resp_remote_access_errors",
};

/* Events of a physical link, which the model does not have. */
static const char *const idle_counter_files[] = {
    "counters/symbol_error",       "counters/link_error_recovery", "counters/port_rcv_errors",
    "counters/port_xmit_discards", "counters/port_xmit_wait",      "hw_counters/packet_seq_err",
    "hw_counters/out_of_sequence", "hw_counters/roce_adp_retrans", "hw_counters/np_cnp_sent",
    "hw_counters/rp_cnp_handled",
};

/* A place to write files. It remembers the first error, so that callers need not check each. */
struct writer {
    const char *root;
    char directory[128];
    int error;
};

static void note(struct writer *writer, bool succeeded)
{
    if (!succeeded && writer->error == 0) {
        writer->error = errno;
    }
}

static void make_parents(char *path, size_t known)
{
    for (char *slash = strchr(path + known, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0755);
        *slash = '/';
    }
}

static void put(struct writer *writer, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void put(struct writer *writer, const char *name, const char *format, ...)
{
    char path[PATH_MAX];
    note(writer, text_format(path, sizeof path, "%s/%s/%s", writer->root, writer->directory, name));
    if (writer->error != 0) {
        return;
    }
    FILE *file = fopen(path, "we");
    if (file == NULL && errno == ENOENT) {
        make_parents(path, strlen(writer->root) + 1);
        file = fopen(path, "we");
    }
    note(writer, file != NULL);
    if (file != NULL) {
        va_list args;
        va_start(args, format);
        (void)vfprintf(file, format, args);
        va_end(args);
        (void)fputc('\n', file);
        note(writer, fclose(file) == 0);
    }
}

static void put_link(struct writer *writer, const char *name, const char *target)
{
    char path[PATH_MAX];
    note(writer, text_format(path, sizeof path, "%s/%s/%s", writer->root, writer->directory, name));
    if (writer->error == 0) {
        make_parents(path, strlen(writer->root) + 1);
        note(writer, symlink(target, path) == 0);
    }
}

#define ENTER(writer, ...) text_format((writer)->directory, sizeof(writer)->directory, __VA_ARGS__)

/* A device's place under its PCI function, which stays while the device is absent. */
#define ADDRESS "0000:f0:%02x.%u"
#define ADDRESS_OF(device) (device) % 32, (device) / 32
#define FUNCTION "devices/pci0000:f0/" ADDRESS

static void enter_port(struct writer *writer, unsigned device, unsigned port)
{
    ENTER(writer, FUNCTION "/infiniband/mlx5_%u/ports/%u", ADDRESS_OF(device), device, port);
}

static void move(const char *root, const char *from, const char *to)
{
    char paths[2][PATH_MAX];
    if (text_format(paths[0], PATH_MAX, "%s/%s", root, from) &&
        text_format(paths[1], PATH_MAX, "%s/%s", root, to)) {
        make_parents(paths[1], strlen(root) + 1);
        (void)rename(paths[0], paths[1]);
    }
}

/* Replaces a file in one step, so that a program that reads it meanwhile never finds it empty. */
static void replace(struct writer *writer, const char *name, const char *text)
{
    char from[2 * sizeof writer->directory];
    char to[sizeof from];
    put(writer, ".new", "%s", text);
    text_format(from, sizeof from, "%s/.new", writer->directory);
    text_format(to, sizeof to, "%s/%s", writer->directory, name);
    move(writer->root, from, to);
}

static void put_link_state(struct writer *writer, struct link_state link)
{
    static const char *const states[] = {[PORT_STATE_DOWN] = "1: DOWN",
                                         [PORT_STATE_INIT] = "2: INIT",
                                         [PORT_STATE_ACTIVE] = "4: ACTIVE"};
    bool down = link.state == PORT_STATE_DOWN;
    char rate[32];
    text_format(rate, sizeof rate, "%u Gb/sec (%uX %s)", link.lanes * link.lane_gigabits,
                link.lanes, link.lane_gigabits == 100 ? "NDR" : "HDR");
    /* A card shows its lowest rate on a port with no link. */
    replace(writer, "rate", down ? "10 Gb/sec (4X SDR)" : rate);
    replace(writer, "phys_state", down ? "2: Polling" : "5: LinkUp");
    replace(writer, "state", states[link.state]);
}

/* A virtual function has no PCIe link of its own. */
static unsigned full_pcie_lanes(const struct config *config, unsigned device)
{
    static const unsigned lanes[] = {
        [ROLE_ADAPTER] = 16, [ROLE_VIRTUAL_FUNCTION] = 0, [ROLE_SWITCH_MANAGEMENT] = 2};
    return lanes[config->links[device].role];
}

static void put_links(struct writer *writer, const struct config *config,
                      const struct ledger *ledger, unsigned device)
{
    char lanes[8];
    text_format(lanes, sizeof lanes, "%u",
                full_pcie_lanes(config, device) /
                    (ledger->ports[device].switches[SWITCH_NARROW_PCIE] ? 2 : 1));
    ENTER(writer, FUNCTION, ADDRESS_OF(device));
    replace(writer, "current_link_width", lanes);
    enter_port(writer, device, 1);
    put_link_state(writer, ledger_link_state(ledger, config, device));
}

static void put_gid(struct writer *writer, const struct config *config, unsigned device,
                    unsigned index)
{
    struct gid gid;
    enum gid_type type = identity_gid(config, device, index, &gid);
    char text[48];
    for (size_t i = 0; i < GID_BYTES / 2; i++) {
        text_format(text + 5 * i, 6, "%02x%02x:", gid.bytes[2 * i], gid.bytes[2 * i + 1]);
    }
    char name[32];
    text_format(name, sizeof name, "gids/%u", index);
    put(writer, name, "%.39s", text);
    text_format(name, sizeof name, "gid_attrs/types/%u", index);
    put(writer, name, "%s", type == GID_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
    if (config->links[device].roce && type != GID_EMPTY) {
        text_format(name, sizeof name, "gid_attrs/ndevs/%u", index);
        put(writer, name, INTERFACE_PREFIX "%u", device);
    }
}

static void put_port(struct writer *writer, const struct config *config,
                     const struct ledger *ledger, unsigned device)
{
    for (unsigned i = 0; i < config_representors(config, device); i++) {
        enter_port(writer, device, 2 + i);
        put_link_state(writer, (struct link_state){PORT_STATE_ACTIVE, 4, 100});
        put(writer, "link_layer", "Ethernet");
        put(writer, "lid", "0x0");
    }
    put_links(writer, config, ledger, device);
    enter_port(writer, device, 1);
    put(writer, "link_layer", "%s", config->links[device].roce ? "Ethernet" : "InfiniBand");
    put(writer, "lid", "0x%x", identity_lid(config, device));
    for (unsigned index = 0; index < config->links[device].pkey_count; index++) {
        char name[32];
        text_format(name, sizeof name, "pkeys/%u", index);
        put(writer, name, "0x%04x", config->links[device].pkeys[index]);
    }
    for (unsigned index = 0; index < GID_TABLE_LENGTH; index++) {
        put_gid(writer, config, device, index);
    }
    for (size_t i = 0; i < COUNT_OF(counter_files); i++) {
        put(writer, counter_files[i], "0");
    }
    for (size_t i = 0; i < COUNT_OF(idle_counter_files); i++) {
        put(writer, idle_counter_files[i], "0");
    }
    put(writer, "hw_counters/lifespan", "10");
}

static void put_guid(struct writer *writer, const char *name, uint64_t guid)
{
    put(writer, name, "%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
        (uint16_t)(guid >> 16), (uint16_t)guid);
}

/* Vital product data: a name, then a read-only section with one field of the vendor's. Lengths are
 * two bytes for a section and one for a field, so the file holds NULs, as a card's does. */
static void put_bridge_vpd(struct writer *writer)
{
    static const char name[] = "Software model of a management bridge";
    static const char field[] = "MLX:MN=MLNX:SMDL=SW_MNG";
    put(writer, "vpd", "\x82%c%c%s\x90%c%cVA%c%s\x78", (int)strlen(name), 0, name,
        (int)strlen(field) + 3, 0, (int)strlen(field), field);
}

/* UCX finds the PCI ids by resolving the device's path, so the nesting has to be the kernel's. */
static void put_function(struct writer *writer, const struct config *config, unsigned device)
{
    const struct profile *profile = config->profile;
    enum role role = config->links[device].role;
    uint16_t pci_id = identity_pci_id(config, device);
    char address[16];
    char text[128];
    char name[16];
    text_format(address, sizeof address, ADDRESS, ADDRESS_OF(device));

    ENTER(writer, "devices/pci0000:f0/%s", address);
    put(writer, "vendor", "0x15b3");
    put(writer, "device", "0x%04x", pci_id);
    put(writer, "class", "0x020700");
    put(writer, "modalias", "pci:v000015B3d0000%04Xsv000015B3sd00000001bc02sc07i00", pci_id);
    put(writer, "uevent", "DRIVER=mlx5_core\nPCI_SLOT_NAME=%s", address);
    put(writer, "numa_node", "0");
    put(writer, "local_cpulist", "0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
    put(writer, "current_link_speed", "%s",
        role == ROLE_VIRTUAL_FUNCTION ? "Unknown" : "32.0 GT/s PCIe");
    put(writer, "max_link_speed", "32.0 GT/s PCIe");
    put(writer, "max_link_width", "%u", full_pcie_lanes(config, device));
    if (role == ROLE_VIRTUAL_FUNCTION) {
        put_link(writer, "physfn", "../0000:f0:1f.7");
    } else if (role == ROLE_SWITCH_MANAGEMENT) {
        put_bridge_vpd(writer);
    }

    ENTER(writer, "devices/pci0000:f0/%s/infiniband/mlx5_%u", address, device);
    put(writer, "node_type", "1: CA");
    put(writer, "board_id", "SOFTWARE_MODEL");
    put(writer, "hca_type", "MT%u", pci_id);
    put(writer, "fw_ver", "%u.%u.0000", profile->firmware_major, FIRMWARE_MINOR);
    put_guid(writer, "node_guid", identity_guid(config, device));
    put_guid(writer, "sys_image_guid", identity_guid(config, device));
    text_format(text, sizeof text, "../../../%s", address);
    put_link(writer, "device", text);

    text_format(text, sizeof text, "../../%s", writer->directory);
    text_format(name, sizeof name, "mlx5_%u", device);
    ENTER(writer, "class/infiniband");
    put_link(writer, name, text);
}

static void put_interface(struct writer *writer, const struct config *config, unsigned device)
{
    enum {
        HEADER_ROOM = 476 /* 1,024 bytes plus this is Ethernet's usual 1,500 */
    };
    char name[32];
    char target[sizeof writer->directory + 8];
    const struct mac mac = identity_mac(config, device);
    text_format(name, sizeof name, INTERFACE_PREFIX "%u", device);
    ENTER(writer, FUNCTION "/net/%s", ADDRESS_OF(device), name);
    put(writer, "address", "%02x:%02x:%02x:%02x:%02x:%02x", mac.bytes[0], mac.bytes[1],
        mac.bytes[2], mac.bytes[3], mac.bytes[4], mac.bytes[5]);
    put(writer, "ifindex", "%u", FIRST_INTERFACE_INDEX + device);
    put(writer, "mtu", "%u", identity_mtu_bytes(config, device) + HEADER_ROOM);
    text_format(target, sizeof target, "../../%s", writer->directory);
    ENTER(writer, "class/net");
    put_link(writer, name, target);
}

/* The device node is /dev/null, which passes libibverbs' checks and needs no privilege. */
static void put_verbs_node(struct writer *writer, unsigned device)
{
    char text[64];
    ENTER(writer, "class/infiniband_verbs/uverbs%u", device);
    put(writer, "ibdev", "mlx5_%u", device);
    put(writer, "dev", "1:3");
    put(writer, "abi_version", "1");
    text_format(text, sizeof text, "../../infiniband/mlx5_%u/device", device);
    put_link(writer, "device", text);

    ENTER(writer, "dev/infiniband");
    text_format(text, sizeof text, "uverbs%u", device);
    put_link(writer, text, "/dev/null");
}

bool sysfs_generate(const char *root, const struct config *config, const struct ledger *ledger)
{
    struct writer writer = {.root = root, .directory = "class/infiniband_verbs"};
    put(&writer, "abi_version", "6");
    if (config->loopback_only) {
        ENTER(&writer, "class/net");
        put_link(&writer, "lo", "/sys/class/net/lo");
    }
    /* The parent of every virtual function, which is bound to no RDMA driver here. */
    ENTER(&writer, "devices/pci0000:f0/0000:f0:1f.7");
    put(&writer, "vendor", "0x15b3");
    for (unsigned device = 0; device < config->devices; device++) {
        put_function(&writer, config, device);
        put_port(&writer, config, ledger, device);
        put_verbs_node(&writer, device);
        if (config->links[device].roce) {
            put_interface(&writer, config, device);
        }
    }
    errno = writer.error;
    return writer.error == 0;
}

/* A counter only grows, so it is overwritten in place and a reader never sees an empty file. */
static void publish_counter(const char *path, struct port_record *port, size_t counter)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0) {
        return;
    }
    (void)flock(fd, LOCK_EX);
    uint64_t value = port->counters[counter];
    bool in_words = counter == PORT_XMIT_BYTES || counter == PORT_RCV_BYTES;
    if (dprintf(fd, "%" PRIu64 "\n", in_words ? value / 4 : value) > 0) {
        port->published[counter] = value;
    }
    close(fd);
}

void sysfs_publish_counters(const char *root, struct ledger *ledger, unsigned device)
{
    struct port_record *port = &ledger->ports[device];
    for (size_t i = 0; i < PORT_COUNTERS; i++) {
        char path[PATH_MAX];
        if (port->counters[i] != port->published[i] &&
            text_format(path, sizeof path, "%s/class/infiniband/mlx5_%u/ports/1/%s", root, device,
                        counter_files[i])) {
            publish_counter(path, port, i);
        }
    }
}

void sysfs_publish_links(const char *root, const struct config *config, const struct ledger *ledger,
                         unsigned device)
{
    put_links(&(struct writer){.root = root}, config, ledger, device);
}

void sysfs_publish_presence(const char *root, unsigned device, bool present)
{
    /* class/infiniband changes last, so a program that watches it finds the rest done. */
    static const char *const entries[] = {"dev/infiniband/uverbs", "class/infiniband_verbs/uverbs",
                                          "class/infiniband/mlx5_"};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        char shown[64];
        char hidden[sizeof shown + 8];
        text_format(shown, sizeof shown, "%s%u", entries[i], device);
        text_format(hidden, sizeof hidden, "absent/%s", shown);
        move(root, present ? hidden : shown, present ? shown : hidden);
    }
}
