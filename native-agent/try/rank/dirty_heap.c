#include "rank/dirty_heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    FILL = 1,
    POOL_BYTES = 1 << 20,
};

static bool filling;

void dirty_heap_begin(void)
{
    filling = true;
    mallopt(M_PERTURB, FILL);
}

/*
 * Replaces libc's function, so that large allocations are not filled. UCX allocates its pools of
 * tens of megabytes here. A real job gets those fresh from the kernel, and filling them would take
 * half of a trial's CPU time.
 */
int posix_memalign(void **memory, size_t alignment, size_t size)
{
    bool spared = filling && size >= POOL_BYTES;
    if (spared) {
        mallopt(M_PERTURB, 0);
    }
    void *allocated = memalign(alignment, size);
    if (spared) {
        mallopt(M_PERTURB, FILL);
    }
    if (allocated == NULL) {
        return ENOMEM;
    }
    *memory = allocated;
    return 0;
}
