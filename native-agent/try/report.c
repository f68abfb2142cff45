#include "report.h"

#include <stdio.h>
#include <string.h>

void rails_add(struct rails *rails, const char *name)
{
    for (unsigned i = 0; i < rails->count; i++) {
        if (strcmp(rails->names[i], name) == 0) {
            return;
        }
    }
    if (rails->count < MAX_RAILS) {
        text_format(rails->names[rails->count++], NAME_BYTES, "%s", name);
    }
}

void paths_add(struct paths *paths, const char *name)
{
    for (unsigned i = 0; i < paths->count; i++) {
        if (strcmp(paths->names[i], name) == 0) {
            return;
        }
    }
    if (paths->count < MAX_PATHS && strlen(name) < PATH_BYTES) {
        memcpy(paths->names[paths->count++], name, strlen(name) + 1);
    }
}

/* Also true of the aliases that UCX_TLS takes, such as rc_x and ib. */
bool transport_is_rdma(const char *transport)
{
    static const char *const FAMILIES[] = {"rc", "dc", "ud", "gga", "srd", "ib"};
    size_t length = strcspn(transport, "_:");
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (strlen(FAMILIES[i]) == length && strncmp(transport, FAMILIES[i], length) == 0) {
            return true;
        }
    }
    return false;
}
