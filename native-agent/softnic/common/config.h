/* What a simulation is: a profile, its faults and its modes.
 *
 * The launcher and the library parse the same options with the same code. The launcher checks them
 * and hands them on in the environment, as lines of NAME=VALUE.
 */
#ifndef SOFTNIC_CONFIG_H
#define SOFTNIC_CONFIG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define ENV_OPTIONS "BELFRY_SOFTNIC_OPTIONS"
#define ENV_ROOT "BELFRY_SOFTNIC_ROOT"
#define ENV_SYSROOT "QEMU_LD_PREFIX"
#define QEMU "qemu-aarch64"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MAX_DEVICES = 64,
    MAX_NODE = 253,
    MAX_PKEYS = 8,
    DEFAULT_PKEY = 0xffff,
    MAX_REPRESENTORS = 16,
    BOND_LEGS = 2,
    MAX_RECORDED_WQES = 65536,
    MAX_VALUE = 256, /* the bytes of an option's value */
};

enum feature {
    FEATURE_BLUEFLAME = 1 << 0,
    FEATURE_THREAD_DOMAIN = 1 << 1,
    FEATURE_DEVX = 1 << 2,
    FEATURE_DC = 1 << 3,
    FEATURE_ATOMICS = 1 << 4,
    FEATURE_MASKED_ATOMICS = 1 << 5,
    FEATURE_UMR = 1 << 6,
    FEATURE_TRANSPOSE = 1 << 7,
    FEATURE_WAIT_ON_DATA = 1 << 8,
    FEATURE_DMA_COPY = 1 << 9,
    FEATURE_DPA = 1 << 10,
    FEATURE_LS64 = 1 << 11,
    FEATURE_DEVX_EVENTS = 1 << 12,
    FEATURE_COMPACT_AV = 1 << 13,
    FEATURE_LAG_DCT = 1 << 14,
    FEATURE_EXPORTED_KEYS = 1 << 15,
};

/* Circumstances under which a card orders less than the InfiniBand table promises. */
enum condition {
    CONDITION_RELAXED_ORDERING = 1 << 0, /* every key is relaxed */
    CONDITION_ADAPTIVE_ROUTING = 1 << 1,
    CONDITION_PCIE_ATOMICS = 1 << 2,
};

/* The ways in which a WQE is announced to the register. */
enum post_kind {
    POST_DOORBELL,
    POST_BLUEFLAME,
    POST_ST64B,
    POST_KINDS
};

struct profile {
    const char *name;
    const char *summary;
    uint16_t pci_id;
    uint16_t firmware_major;
    unsigned features;
};

/* What a card is for. */
enum role {
    ROLE_ADAPTER,
    ROLE_VIRTUAL_FUNCTION,
    ROLE_SWITCH_MANAGEMENT /* an HGX board's NVSwitch bridge; it reaches no other node */
};

/* The faults that last for as long as a file exists. */
enum fault_switch {
    SWITCH_PORT_DOWN,
    SWITCH_ABSENT,
    SWITCH_NO_SUBNET_MANAGER,
    SWITCH_HALF_RATE,
    SWITCH_NARROW_PCIE,
    SWITCHES
};

/* The budget of a fault that strikes when something has been used up. */
struct allowance {
    bool limited;
    uint64_t amount;
};

struct faults {
    bool lose_kind[POST_KINDS];
    bool lose_multi_block;
    uint64_t lose_every;
    uint64_t corrupt_min_bytes;
    uint64_t corrupt_max_bytes;
    uint64_t error_at_wqe;
    struct allowance wqes_before_port_down;
    struct allowance uar_pages;
    struct allowance memlock_bytes;
    int crash_signal;
    uint64_t delay_us[POST_KINDS];
    uint64_t late_error_ms;
    uint64_t late_data_us;
    bool unreachable;
    bool loopback_routed;
    bool dc_needs_atomic_mode;
    uint64_t dead_leg;                      /* of a bond, from 1; 0 for none */
    char switch_files[SWITCHES][MAX_VALUE]; /* each the path of a file, or "" */
};

/* What a card is plugged into, and what that network has given its port. */
struct link {
    enum role role;
    bool roce;
    unsigned subnet;
    unsigned mtu_bytes; /* 0 for the link layer's usual */
    unsigned pkey_count;
    uint16_t pkeys[MAX_PKEYS];
};

struct config {
    const struct profile *profile;
    unsigned without;
    unsigned devices;
    unsigned devices_named; /* one more than the highest device that an option names */
    unsigned node;
    unsigned representors;
    unsigned recorded_wqes;
    uint64_t seed;
    unsigned combining_percent;
    unsigned conditions;
    bool strict;
    bool reorder;
    bool bond;
    bool router;
    bool relaxed_keys_only;
    bool loopback_only;
    bool big_endian_atomics;
    struct faults faults[MAX_DEVICES];
    struct link links[MAX_DEVICES];
};

void config_init(struct config *config);

/* Applies one option. On a bad value it says why on stderr, and returns false. */
bool config_set(struct config *config, const char *name, const char *value);

/* Applies lines of NAME=VALUE. */
bool config_set_lines(struct config *config, const char *lines);

/* Whether the options agree with each other. If not, it says why on stderr. */
bool config_check(const struct config *config);

bool config_has(const struct config *config, unsigned features);
void config_print_profiles(FILE *out);

/* --bond and --representors apply to the RoCE cards, and --router to the InfiniBand ones. */
static inline bool config_is_bonded(const struct config *config, unsigned device)
{
    return config->bond && config->links[device].roce;
}

static inline unsigned config_representors(const struct config *config, unsigned device)
{
    return config->links[device].roce ? config->representors : 0;
}

static inline bool config_is_routed(const struct config *config, unsigned device)
{
    return config->router && !config->links[device].roce;
}

/* A value without its @DEVICE, and the devices that it is for. */
struct choice {
    char text[MAX_VALUE];
    uint64_t first;
    uint64_t end;
};

bool config_choose_devices(struct config *config, const char *text, struct choice *choice);

/* Each applies VALUE[@DEVICE]. */
bool config_set_link_layer(struct config *config, const char *text);
bool config_set_role(struct config *config, const char *text);
bool config_set_subnet(struct config *config, const char *text);
bool config_set_mtu(struct config *config, const char *text);
bool config_set_pkeys(struct config *config, const char *text);

/* Applies NAME[=ARGS][@DEVICE]. */
bool config_add_fault(struct config *config, const char *text);
void config_print_faults(FILE *out);

#endif
