#include "config.h"

#include "text.h"

#include <string.h>

enum {
    CONNECTX7 = FEATURE_BLUEFLAME | FEATURE_THREAD_DOMAIN | FEATURE_DEVX | FEATURE_DC |
                FEATURE_ATOMICS | FEATURE_MASKED_ATOMICS | FEATURE_UMR | FEATURE_TRANSPOSE |
                FEATURE_WAIT_ON_DATA | FEATURE_DEVX_EVENTS | FEATURE_COMPACT_AV | FEATURE_LAG_DCT,
    BLUEFIELD3 = CONNECTX7 | FEATURE_DMA_COPY | FEATURE_DPA | FEATURE_EXPORTED_KEYS,
};

static const struct profile profiles[] = {
    {"connectx7", "BlueFlame, DC, masked atomics, UMR, transpose, wait-on-data (the default)",
     0x1021, 28, CONNECTX7},
    {"no-blueflame", "connectx7 in a VM with no write-combining: BlueFlame size 0", 0x1021, 28,
     CONNECTX7 & ~FEATURE_BLUEFLAME},
    {"bluefield3", "connectx7, with DMA copy, exported keys and DPA", 0xa2dc, 32, BLUEFIELD3},
    {"ls64", "bluefield3, beside an AArch64 CPU that has ST64B", 0xa2dc, 32,
     BLUEFIELD3 | FEATURE_LS64},
};

/* In the order of their bits. */
static const char *const feature_names[] = {
    "blueflame", "thread-domain", "devx",     "dc",  "atomics", "masked-atomics", "umr",
    "transpose", "wait-on-data",  "dma-copy", "dpa", "ls64",    "devx-events",    "compact-av",
    "lag-dct",   "exported-keys",
};
static const char *const condition_names[] = {"relaxed-ordering", "adaptive-routing",
                                              "pcie-atomics"};

static bool parse_bits(const char *what, const char *value, const char *const *names, size_t count,
                       unsigned *bits)
{
    char list[MAX_VALUE];
    if (!text_format(list, sizeof list, "%s", value)) {
        return complain("a list of %ss may have %d characters at most", what, MAX_VALUE - 1);
    }
    for (char *name = list, *rest = NULL; name != NULL; name = rest) {
        rest = split_at(name, ',');
        int bit = parse_choice(what, name, names, count, sizeof *names);
        if (bit < 0) {
            return false;
        }
        *bits |= 1U << bit;
    }
    return true;
}

static bool set_profile(struct config *config, const char *value)
{
    int index = PARSE_CHOICE("profile", value, profiles);
    if (index >= 0) {
        config->profile = &profiles[index];
    }
    return index >= 0;
}

static bool set_strict(struct config *config, const char *value)
{
    (void)value;
    config->strict = true;
    return true;
}

static bool set_seed(struct config *config, const char *value)
{
    return parse_number("--seed", value, 0, UINT64_MAX, &config->seed);
}

static bool set_count(const char *name, const char *value, unsigned max, unsigned *count)
{
    uint64_t number = 0;
    bool valid = parse_number(name, value, 0, max, &number);
    *count = (unsigned)number;
    return valid;
}

static bool set_devices(struct config *config, const char *value)
{
    return set_count("--devices", value, MAX_DEVICES, &config->devices);
}

static bool set_combining(struct config *config, const char *value)
{
    return set_count("--combining", value, 100, &config->combining_percent);
}

static bool set_node(struct config *config, const char *value)
{
    return set_count("--node", value, MAX_NODE, &config->node);
}

static bool set_representors(struct config *config, const char *value)
{
    return set_count("--representors", value, MAX_REPRESENTORS, &config->representors);
}

static bool set_record_wqes(struct config *config, const char *value)
{
    return set_count("--record-wqes", value, MAX_RECORDED_WQES, &config->recorded_wqes);
}

static bool set_loopback_only(struct config *config, const char *value)
{
    (void)value;
    config->loopback_only = true;
    return true;
}

static bool set_bond(struct config *config, const char *value)
{
    (void)value;
    config->bond = true;
    return true;
}

static bool set_router(struct config *config, const char *value)
{
    (void)value;
    config->router = true;
    return true;
}

static bool set_relaxed_keys_only(struct config *config, const char *value)
{
    (void)value;
    config->relaxed_keys_only = true;
    return true;
}

static bool set_atomic_results(struct config *config, const char *value)
{
    static const char *const names[] = {"host", "big-endian"};
    int index = PARSE_CHOICE("byte order", value, names);
    config->big_endian_atomics = index == 1;
    return index >= 0;
}

static bool set_without(struct config *config, const char *value)
{
    return parse_bits("feature", value, feature_names, COUNT_OF(feature_names), &config->without);
}

static bool set_reorder(struct config *config, const char *value)
{
    /*
     * Reordering turns strict mode on: a seed replays only if the device sees each doorbell
     * separately.
     */
    config->strict = true;
    config->reorder = true;
    return *value == '\0' || parse_bits("condition", value, condition_names,
                                        COUNT_OF(condition_names), &config->conditions);
}

void config_init(struct config *config)
{
    *config = (struct config){
        .profile = &profiles[0],
        .devices = 1,
        .seed = 1,
        .combining_percent = 100,
    };
    for (size_t device = 0; device < MAX_DEVICES; device++) {
        config->links[device] = (struct link){.pkey_count = 1, .pkeys = {DEFAULT_PKEY}};
    }
}

bool config_set(struct config *config, const char *name, const char *value)
{
    static const struct {
        const char *name;
        bool (*set)(struct config *, const char *);
    } options[] = {
        {"profile", set_profile},
        {"fault", config_add_fault},
        {"strict", set_strict},
        {"seed", set_seed},
        {"devices", set_devices},
        {"combining", set_combining},
        {"link-layer", config_set_link_layer},
        {"role", config_set_role},
        {"router", set_router},
        {"relaxed-keys-only", set_relaxed_keys_only},
        {"atomic-results", set_atomic_results},
        {"without", set_without},
        {"reorder", set_reorder},
        {"node", set_node},
        {"subnet", config_set_subnet},
        {"mtu", config_set_mtu},
        {"pkeys", config_set_pkeys},
        {"bond", set_bond},
        {"representors", set_representors},
        {"record-wqes", set_record_wqes},
        {"loopback-only", set_loopback_only},
    };
    int index = PARSE_CHOICE("option", name, options);
    return index >= 0 && options[index].set(config, value);
}

bool config_set_lines(struct config *config, const char *lines)
{
    while (*lines != '\0') {
        char line[2 * MAX_VALUE];
        size_t length = strcspn(lines, "\n");
        if (!text_format(line, sizeof line, "%.*s", (int)length, lines)) {
            return complain("a line of " ENV_OPTIONS " is too long");
        }
        const char *value = split_at(line, '=');
        if (!config_set(config, line, value != NULL ? value : "")) {
            return false;
        }
        lines += length + (lines[length] == '\n');
    }
    return true;
}

bool config_has(const struct config *config, unsigned features)
{
    return (config->profile->features & ~config->without & features) == features;
}

void config_print_profiles(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        (void)fprintf(out, "  %-14s%s\n", profiles[i].name, profiles[i].summary);
    }
    (void)fputs("\nFeatures:", out);
    for (size_t i = 0; i < COUNT_OF(feature_names); i++) {
        (void)fprintf(out, "%s%s", i % 6 == 0 ? "\n  " : " ", feature_names[i]);
    }
    (void)fputs("\n\nConditions:\n ", out);
    for (size_t i = 0; i < COUNT_OF(condition_names); i++) {
        (void)fprintf(out, " %s", condition_names[i]);
    }
    (void)fputs("\n", out);
}
