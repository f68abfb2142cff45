#include "launcher.h"

#include "text.h"

#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__)
#define HOST_IS_AARCH64 true
#else
#define HOST_IS_AARCH64 false
#endif

enum value_use {
    VALUE_NONE,
    VALUE_OPTIONAL,
    VALUE_REQUIRED
};

static const struct option {
    const char *name;
    enum value_use use;
    const char *syntax;
    const char *summary;
} options[] = {
    {"--profile", VALUE_REQUIRED, " PROFILE", "the card to model"},
    {"--fault", VALUE_REQUIRED, " FAULT[@DEVICE]", "plant a fault; may be repeated"},
    {"--strict", VALUE_NONE, "", "check and count every store to a doorbell register"},
    {"--report", VALUE_REQUIRED, " FILE", "write what each queue did, as JSON"},
    {"--record-wqes", VALUE_REQUIRED, " N", "add each queue's first N WQEs to the report"},
    {"--seed", VALUE_REQUIRED, " N", "decides every random choice (default 1)"},
    {"--devices", VALUE_REQUIRED, " N", "how many cards (default 1)"},
    {"--link-layer", VALUE_REQUIRED, " LAYER[@DEVICE]", "infiniband (default) or roce"},
    {"--role", VALUE_REQUIRED, " ROLE[@DEVICE]",
     "adapter (default), virtual-function or switch-management"},
    {"--node", VALUE_REQUIRED, " N", "which node this is, and so its addresses (default 0)"},
    {"--subnet", VALUE_REQUIRED, " N[@DEVICE]", "ports reach only their own subnet (default 0)"},
    {"--mtu", VALUE_REQUIRED, " BYTES[@DEVICE]", "the port's MTU (default 4096, or 1024 on RoCE)"},
    {"--pkeys", VALUE_REQUIRED, " KEY,...[@DEVICE]", "the port's partitions (default 0xffff)"},
    {"--bond", VALUE_NONE, "", "each RoCE card is a bond of two ports"},
    {"--representors", VALUE_REQUIRED, " N", "each RoCE card has N more ports, with no RDMA"},
    {"--router", VALUE_NONE, "", "InfiniBand subnets reach each other by floating LIDs"},
    {"--relaxed-keys-only", VALUE_NONE, "", "the firmware refuses strictly ordered keys"},
    {"--without", VALUE_REQUIRED, " FEATURE,...", "take features out of the profile"},
    {"--combining", VALUE_REQUIRED, " PERCENT", "BlueFlame copies that arrive whole (default 100)"},
    {"--reorder", VALUE_OPTIONAL, "[=CONDITION,...]", "reorder whatever the fence flags allow"},
    {"--atomic-results", VALUE_REQUIRED, " ORDER", "host (default) or big-endian, for 8 bytes"},
    {"--loopback-only", VALUE_NONE, "", "hide the host's interfaces in /sys/class/net, but for lo"},
    {"--sysfs", VALUE_REQUIRED, " DIR", "keep the device's sysfs tree in DIR"},
    {"--arch", VALUE_REQUIRED, " ARCH", "native (default) or aarch64, under qemu if need be"},
    {"--aarch64-tree", VALUE_REQUIRED, " DIR", "where the AArch64 build is"},
    {"--page-size", VALUE_REQUIRED, " BYTES", "4096, 16384 or 65536; under qemu only"},
    {"--help", VALUE_NONE, "", "print this"},
};

static void print_help(void)
{
    (void)puts("Usage: belfry-simulate [OPTION]... -- COMMAND...\n"
               "Runs COMMAND over a simulated mlx5 card, and hides any real one from it.\n\n"
               "Options:");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        (void)printf("  %s%-*s%s\n", options[i].name, 29 - (int)strlen(options[i].name),
                     options[i].syntax, options[i].summary);
    }
    (void)puts("\nProfiles:");
    config_print_profiles(stdout);
    (void)puts("\nFaults:");
    config_print_faults(stdout);
}

static bool set_device_option(struct launch *launch, const char *name, const char *value)
{
    size_t used = strlen(launch->options);
    return config_set(&launch->config, name, value) &&
           (text_format(launch->options + used, sizeof launch->options - used, "%s=%s\n", name,
                        value) ||
            complain("the options may have %zu characters in all", sizeof launch->options - 1));
}

static bool set_option(struct launch *launch, const char *name, const char *value)
{
    static const char *const architectures[] = {"native", "aarch64"};
    static const char *const page_sizes[] = {"4096", "16384", "65536"};

    if (strcmp(name, "--help") == 0) {
        print_help();
        exit(EXIT_SUCCESS);
    }
    if (strcmp(name, "--arch") == 0) {
        int index = PARSE_CHOICE("architecture", value, architectures);
        launch->emulate = index == 1 && !HOST_IS_AARCH64;
        return index >= 0;
    }
    if (strcmp(name, "--page-size") == 0) {
        launch->page_size = value;
        return PARSE_CHOICE("page size", value, page_sizes) >= 0;
    }
    if (strcmp(name, "--report") == 0) {
        launch->report = value;
    } else if (strcmp(name, "--sysfs") == 0) {
        launch->sysfs = value;
    } else if (strcmp(name, "--aarch64-tree") == 0) {
        launch->aarch64_tree = value;
    } else {
        return set_device_option(launch, name + strlen("--"), value);
    }
    return true;
}

/* Consumes one option, and its value if that is a word of its own. */
static bool take_option(struct launch *launch, char ***cursor)
{
    const char *word = *(*cursor)++;
    const char *equals = strchr(word, '=');
    const char *value = equals != NULL ? equals + 1 : NULL;
    char name[64];
    text_format(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    int index = PARSE_CHOICE("option", strcmp(name, "-h") == 0 ? "--help" : name, options);
    if (index < 0) {
        return false;
    }
    const struct option *option = &options[index];
    if (option->use == VALUE_NONE && value != NULL) {
        return complain("%s takes no value", option->name);
    }
    if (option->use == VALUE_REQUIRED) {
        if (value == NULL && **cursor != NULL && strncmp(**cursor, "--", 2) != 0) {
            value = *(*cursor)++;
        }
        if (value == NULL || *value == '\0') {
            return complain("%s needs a value: %s%s", option->name, option->name, option->syntax);
        }
    }
    return set_option(launch, option->name, value != NULL ? value : "");
}

bool arguments_parse(struct launch *launch, int argc, char **argv)
{
    char **cursor = argv + (argc > 0);
    config_init(&launch->config);
    while (*cursor != NULL && **cursor == '-') {
        if (strcmp(*cursor, "--") == 0) {
            cursor++;
            break;
        }
        if (!take_option(launch, &cursor)) {
            return false;
        }
    }
    launch->command = cursor;
    launch->emulate |= (launch->config.profile->features & FEATURE_LS64) != 0 && !HOST_IS_AARCH64;

    if (*cursor == NULL) {
        return complain("no command to run. Try: belfry simulate -- ibv_devinfo, or --help");
    }
    if (!config_check(&launch->config)) {
        return false;
    }
    if (launch->config.recorded_wqes > 0 && launch->report == NULL) {
        return complain("--record-wqes adds to the report. Add --report FILE");
    }
    if (launch->page_size != NULL && !launch->emulate) {
        return complain("--page-size works only under qemu. Add --arch aarch64 on an x86 host");
    }
    return true;
}
