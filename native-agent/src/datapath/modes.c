#include "datapath/modes.h"

#include <stddef.h>

const char *const MMIO_MODE_NAMES[] = {"auto", "bf_post", "bf_post_mt", "db", "db_lock", NULL};
const char *const COPY_MODE_NAMES[] = {"auto", "generic", "st64b", NULL};
