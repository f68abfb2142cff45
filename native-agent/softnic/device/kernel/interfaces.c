/* The network interfaces that RoCE GIDs belong to. They exist only by name, index and in sysfs. */
#include "base/real.h"
#include "base/simulation.h"
#include "identity.h"
#include "text.h"

#include <net/if.h>
#include <string.h>

static bool has_interface(unsigned device)
{
    return softnic_enabled() && device < simulation.config.devices &&
           simulation.config.links[device].roce;
}

EXPORT char *if_indextoname(unsigned index, char name[IF_NAMESIZE])
{
    unsigned device = index - FIRST_INTERFACE_INDEX;
    if (!has_interface(device)) {
        return REAL(if_indextoname)(index, name);
    }
    text_format(name, IF_NAMESIZE, INTERFACE_PREFIX "%u", device);
    return name;
}

EXPORT unsigned if_nametoindex(const char *name)
{
    for (unsigned device = 0; device < MAX_DEVICES; device++) {
        char own[IF_NAMESIZE];
        if (has_interface(device) && text_format(own, sizeof own, INTERFACE_PREFIX "%u", device) &&
            strcmp(own, name) == 0) {
            return FIRST_INTERFACE_INDEX + device;
        }
    }
    return REAL(if_nametoindex)(name);
}
