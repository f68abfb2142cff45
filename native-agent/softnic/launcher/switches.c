/* The faults that last while a file exists. The launcher watches the files, so that the sysfs tree
 * changes even while no process has the device open.
 */
#include "launcher.h"

#include "sysfs.h"

#include <unistd.h>

bool switches_exist(const struct config *config)
{
    for (unsigned device = 0; device < config->devices; device++) {
        for (size_t i = 0; i < SWITCHES; i++) {
            if (config->faults[device].switch_files[i][0] != '\0') {
                return true;
            }
        }
    }
    return false;
}

/* The ledger changes first, so that the device already agrees with whatever sysfs shows. */
static void flip(const struct workspace *workspace, const struct config *config, unsigned device,
                 enum fault_switch which, bool on)
{
    struct port_record *port = &workspace->ledger->ports[device];
    port->switches[which] = on;
    if (which == SWITCH_ABSENT) {
        sysfs_publish_presence(workspace->root, device, !on);
        return;
    }
    tally_add(&port->counters[PORT_LINK_DOWNED], which == SWITCH_PORT_DOWN && on);
    sysfs_publish_counters(workspace->root, workspace->ledger, device);
    sysfs_publish_links(workspace->root, config, workspace->ledger, device);
}

void switches_follow(const struct workspace *workspace, const struct config *config)
{
    for (unsigned device = 0; device < config->devices; device++) {
        for (enum fault_switch which = 0; which < SWITCHES; which++) {
            const char *file = config->faults[device].switch_files[which];
            bool on = *file != '\0' && access(file, F_OK) == 0;
            if (on != workspace->ledger->ports[device].switches[which]) {
                flip(workspace, config, device, which, on);
            }
        }
    }
}
