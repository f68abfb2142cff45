/* The names and arguments of faults. */
#include "config.h"

#include "text.h"

#include <signal.h>
#include <string.h>

static bool set_lost_doorbell(struct faults *faults, char *args)
{
    enum {
        MULTI_BLOCK = POST_KINDS,
        ALWAYS,
        EVERY
    };
    static const char *const cases[] = {"doorbell",    "blueflame", "st64b",
                                        "multi-block", "always",    "every:N"};
    static const char every[] = "every:";
    if (strncmp(args, every, strlen(every)) == 0) {
        return parse_number("N in lost-doorbell=every:N", args + strlen(every), 1, UINT32_MAX,
                            &faults->lose_every);
    }
    int which = PARSE_CHOICE("case of lost-doorbell", args, cases);
    if (which == EVERY) {
        return complain("lost-doorbell=every:N needs a number, such as every:100");
    }
    faults->lose_multi_block |= which == MULTI_BLOCK;
    for (int kind = 0; kind < POST_KINDS; kind++) {
        faults->lose_kind[kind] |= which == kind || which == ALWAYS;
    }
    return which >= 0;
}

static bool set_corrupt_payload(struct faults *faults, char *args)
{
    const char *max = split_at(args, '-');
    return parse_number("MIN in corrupt-payload=MIN-MAX", args, 1, UINT32_MAX,
                        &faults->corrupt_min_bytes) &&
           parse_number("MAX in corrupt-payload=MIN-MAX", max != NULL ? max : args,
                        faults->corrupt_min_bytes, UINT32_MAX, &faults->corrupt_max_bytes);
}

static bool set_error_cqe(struct faults *faults, char *args)
{
    return parse_number("N in error-cqe=N", args, 1, UINT32_MAX, &faults->error_at_wqe);
}

static bool set_allowance(const char *what, const char *args, struct allowance *allowance)
{
    allowance->limited = true;
    return parse_number(what, args, 0, INT64_MAX, &allowance->amount);
}

static bool set_port_down(struct faults *faults, char *args)
{
    return set_allowance("N in port-down=N", args, &faults->wqes_before_port_down);
}

static bool set_uar_exhausted(struct faults *faults, char *args)
{
    return set_allowance("N in uar-exhausted=N", args, &faults->uar_pages);
}

static bool set_low_memlock(struct faults *faults, char *args)
{
    return set_allowance("BYTES in low-memlock=BYTES", args, &faults->memlock_bytes);
}

static bool set_crash(struct faults *faults, char *args)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"SIGBUS", SIGBUS},   {"SIGSEGV", SIGSEGV}, {"SIGILL", SIGILL},
                   {"SIGABRT", SIGABRT}, {"SIGKILL", SIGKILL}, {"SIGSTOP", SIGSTOP}};
    int index = PARSE_CHOICE("signal", args, signals);
    if (index >= 0) {
        faults->crash_signal = signals[index].number;
    }
    return index >= 0;
}

static bool set_slow_store(struct faults *faults, char *args)
{
    static const char *const kinds[POST_KINDS] = {"doorbell", "blueflame", "st64b"};
    const char *delay = split_at(args, ':');
    int kind = PARSE_CHOICE("kind of store", args, kinds);
    return kind >= 0 &&
           parse_number("MICROSECONDS in slow-store=KIND:MICROSECONDS",
                        delay != NULL ? delay : "1000", 1, 10000000, &faults->delay_us[kind]);
}

static bool set_late_error(struct faults *faults, char *args)
{
    return parse_number("MILLISECONDS in late-error=MILLISECONDS", args, 1, 600000,
                        &faults->late_error_ms);
}

static bool set_late_data(struct faults *faults, char *args)
{
    return parse_number("MICROSECONDS in late-data=MICROSECONDS", args, 1, 10000000,
                        &faults->late_data_us);
}

static bool set_unreachable(struct faults *faults, char *args)
{
    faults->unreachable = true;
    return *args == '\0' || complain("unreachable takes no value, not '%.64s'", args);
}

static bool set_loopback_routed(struct faults *faults, char *args)
{
    faults->loopback_routed = true;
    return *args == '\0' || complain("loopback-routed takes no value, not '%.64s'", args);
}

static bool set_dc_atomic_mode(struct faults *faults, char *args)
{
    faults->dc_needs_atomic_mode = true;
    return *args == '\0' || complain("dc-atomic-mode takes no value, not '%.64s'", args);
}

static bool set_file(const char *name, const char *args, char path[MAX_VALUE])
{
    return (*args != '\0' && text_format(path, MAX_VALUE, "%s", args)) ||
           complain("%s needs a file to watch, such as %s=/tmp/switch", name, name);
}

static bool set_dead_leg(struct faults *faults, char *args)
{
    return parse_number("N in dead-leg=N", args, 1, BOND_LEGS, &faults->dead_leg);
}

static bool set_port_down_while(struct faults *faults, char *args)
{
    return set_file("port-down-while", args, faults->switch_files[SWITCH_PORT_DOWN]);
}

static bool set_absent_while(struct faults *faults, char *args)
{
    return set_file("absent-while", args, faults->switch_files[SWITCH_ABSENT]);
}

static bool set_no_subnet_manager_while(struct faults *faults, char *args)
{
    return set_file("no-subnet-manager-while", args,
                    faults->switch_files[SWITCH_NO_SUBNET_MANAGER]);
}

static bool set_half_rate_while(struct faults *faults, char *args)
{
    return set_file("half-rate-while", args, faults->switch_files[SWITCH_HALF_RATE]);
}

static bool set_narrow_pcie_while(struct faults *faults, char *args)
{
    return set_file("narrow-pcie-while", args, faults->switch_files[SWITCH_NARROW_PCIE]);
}

static const struct fault_type {
    const char *name;
    const char *syntax;
    const char *default_args;
    const char *summary;
    bool (*set)(struct faults *, char *args);
} types[] = {
    {"lost-doorbell", "always|every:N|multi-block|doorbell|blueflame|st64b", "always",
     "the device ignores those posts, until a later one covers them", set_lost_doorbell},
    {"corrupt-payload", "MIN-MAX", "1-4294967295", "one bit flips in payloads of MIN to MAX bytes",
     set_corrupt_payload},
    {"error-cqe", "N", "100", "the Nth WQE of each queue fails", set_error_cqe},
    {"port-down", "N", "0", "the port goes down after N WQEs", set_port_down},
    {"uar-exhausted", "N", "0", "a process gets N BlueFlame pages, then ENOMEM", set_uar_exhausted},
    {"low-memlock", "BYTES", "65536", "a process can pin BYTES, then gets ENOMEM", set_low_memlock},
    {"crash", "SIGBUS|SIGSEGV|SIGILL|SIGABRT|SIGKILL|SIGSTOP", "SIGBUS",
     "a process gets that signal at its first doorbell", set_crash},
    {"slow-store", "doorbell|blueflame|st64b:MICROSECONDS", "blueflame:1000",
     "each post of that kind stalls its thread", set_slow_store},
    {"late-error", "MILLISECONDS", "1600", "a WQE that fails gets its CQE that late",
     set_late_error},
    {"late-data", "MICROSECONDS", "2000", "a write within a process lands that long after its CQE",
     set_late_data},
    {"unreachable", "", "", "nothing passes to or from another node", set_unreachable},
    {"loopback-routed", "", "", "the port's own IPv4 address resolves to a router",
     set_loopback_routed},
    {"dc-atomic-mode", "", "", "a DC initiator from verbs needs atomic_mode for masked atomics",
     set_dc_atomic_mode},
    {"dead-leg", "N", "2", "nothing that leaves by that leg of a bond reaches another node",
     set_dead_leg},
    {"port-down-while", "FILE", "", "the port is down while FILE exists", set_port_down_while},
    {"absent-while", "FILE", "", "the card is gone while FILE exists", set_absent_while},
    {"no-subnet-manager-while", "FILE", "",
     "the link is up, and the port in INIT, while FILE exists", set_no_subnet_manager_while},
    {"half-rate-while", "FILE", "", "the link has half its width while FILE exists",
     set_half_rate_while},
    {"narrow-pcie-while", "FILE", "", "the card's PCIe link has half its width while FILE exists",
     set_narrow_pcie_while},
};

/*
 * Whether a fault needs every store trapped, because it counts posts or tells their kinds apart.
 * Polling can do neither.
 */
static bool needs_every_store(const struct faults *faults)
{
    bool needs = faults->lose_multi_block || faults->lose_every != 0;
    for (int kind = 0; kind < POST_KINDS; kind++) {
        needs |= faults->lose_kind[kind] != faults->lose_kind[0] || faults->delay_us[kind] != 0;
    }
    return needs;
}

bool config_add_fault(struct config *config, const char *text)
{
    struct choice choice;
    if (!config_choose_devices(config, text, &choice)) {
        return false;
    }
    const char *given = split_at(choice.text, '=');
    int type = PARSE_CHOICE("fault", choice.text, types);
    for (uint64_t i = choice.first; type >= 0 && i < choice.end; i++) {
        char args[MAX_VALUE];
        text_format(args, sizeof args, "%s", given != NULL ? given : types[type].default_args);
        if (!types[type].set(&config->faults[i], args)) {
            return false;
        }
        config->strict |= needs_every_store(&config->faults[i]);
    }
    return type >= 0;
}

void config_print_faults(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const struct fault_type *type = &types[i];
        if (*type->default_args != '\0') {
            (void)fprintf(out, "  %s[=%s]\n      %s (default %s)\n", type->name, type->syntax,
                          type->summary, type->default_args);
        } else {
            (void)fprintf(out, "  %s%s%s\n      %s\n", type->name, *type->syntax != '\0' ? "=" : "",
                          type->syntax, type->summary);
        }
    }
}
