#pragma once

#include <limits.h>
#include <stdbool.h>

/* What to give dlopen for a libucp, a prefix or a ucx_info. With NULL, the loader chooses, as it
 * would for the caller's own programs. */
bool library_find(const char *ucx, char found[PATH_MAX]);
