/* The options that set up a port's link, and the suffix that limits an option to one device. */
#include "config.h"

#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool config_choose_devices(struct config *config, const char *text, struct choice *choice)
{
    static const char prefix[] = "mlx5_";
    if (!text_format(choice->text, sizeof choice->text, "%s", text) || strchr(text, '\n') != NULL) {
        return complain("a value is one line of %d characters at most", MAX_VALUE - 1);
    }
    char *suffix = strrchr(choice->text, '@');
    choice->first = 0;
    choice->end = MAX_DEVICES;
    if (suffix == NULL || strchr(suffix, '/') != NULL) {
        return true;
    }
    *suffix++ = '\0';
    if (strncmp(suffix, prefix, strlen(prefix)) != 0) {
        return complain("a device is written like @mlx5_1, not '@%.64s'", suffix);
    }
    if (!parse_number("N in @mlx5_N", suffix + strlen(prefix), 0, MAX_DEVICES - 1,
                      &choice->first)) {
        return false;
    }
    choice->end = choice->first + 1;
    if (choice->end > config->devices_named) {
        config->devices_named = (unsigned)choice->end;
    }
    return true;
}

static bool set_links(struct config *config, const char *text,
                      bool (*set)(struct link *, const char *))
{
    struct choice choice;
    bool valid = config_choose_devices(config, text, &choice);
    for (; valid && choice.first < choice.end; choice.first++) {
        valid = set(&config->links[choice.first], choice.text);
    }
    return valid;
}

static bool set_link_layer(struct link *link, const char *value)
{
    static const char *const names[] = {"infiniband", "roce"};
    int index = PARSE_CHOICE("link layer", value, names);
    link->roce = index == 1;
    return index >= 0;
}

static bool set_role(struct link *link, const char *value)
{
    static const char *const names[] = {"adapter", "virtual-function", "switch-management"};
    int index = PARSE_CHOICE("role", value, names);
    link->role = index >= 0 ? (enum role)index : ROLE_ADAPTER;
    return index >= 0;
}

static bool set_subnet(struct link *link, const char *value)
{
    uint64_t subnet = 0;
    bool valid = parse_number("--subnet", value, 0, UINT8_MAX, &subnet);
    link->subnet = (unsigned)subnet;
    return valid;
}

static bool set_mtu(struct link *link, const char *value)
{
    static const char *const sizes[] = {"256", "512", "1024", "2048", "4096"};
    int index = PARSE_CHOICE("MTU", value, sizes);
    link->mtu_bytes = index >= 0 ? 256U << index : 0;
    return index >= 0;
}

static bool set_pkeys(struct link *link, const char *value)
{
    link->pkey_count = 0;
    for (const char *cursor = value;;) {
        char *end = NULL;
        unsigned long pkey = strtoul(cursor, &end, 16);
        if (!isxdigit((unsigned char)*cursor) || (*end != ',' && *end != '\0') ||
            pkey > UINT16_MAX || link->pkey_count == MAX_PKEYS) {
            return complain("--pkeys takes up to %d keys such as 0xffff,0x8001, not '%.64s'",
                            MAX_PKEYS, value);
        }
        link->pkeys[link->pkey_count++] = (uint16_t)pkey;
        if (*end == '\0') {
            return true;
        }
        cursor = end + 1;
    }
}

bool config_set_link_layer(struct config *config, const char *text)
{
    return set_links(config, text, set_link_layer);
}

bool config_set_role(struct config *config, const char *text)
{
    return set_links(config, text, set_role);
}

bool config_set_subnet(struct config *config, const char *text)
{
    return set_links(config, text, set_subnet);
}

bool config_set_mtu(struct config *config, const char *text)
{
    return set_links(config, text, set_mtu);
}

bool config_set_pkeys(struct config *config, const char *text)
{
    return set_links(config, text, set_pkeys);
}

bool config_check(const struct config *config)
{
    if (config->devices_named > config->devices) {
        return complain("an option names mlx5_%u, which does not exist. Add --devices %u",
                        config->devices_named - 1, config->devices_named);
    }
    bool any_roce = config->devices == 0;
    bool needs_roce = config->bond || config->representors > 0;
    for (unsigned device = 0; device < config->devices; device++) {
        const struct link *link = &config->links[device];
        if (link->roce && (link->pkey_count != 1 || link->pkeys[0] != DEFAULT_PKEY)) {
            return complain("mlx5_%u is RoCE, which has no partitions. Leave out --pkeys, or give "
                            "it an InfiniBand card with @DEVICE",
                            device);
        }
        if (config->faults[device].dead_leg != 0 && !config->bond) {
            return complain("dead-leg needs --bond");
        }
        any_roce |= link->roce;
        needs_roce |= config->faults[device].loopback_routed;
    }
    return any_roce || !needs_roce ||
           complain("--bond, --representors and loopback-routed need --link-layer roce");
}
