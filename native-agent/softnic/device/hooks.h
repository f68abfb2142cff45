/* For functions that stand in front of libc's. */
#ifndef SOFTNIC_HOOKS_H
#define SOFTNIC_HOOKS_H

#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>

/* The definition that ours hides. It is looked up at first use, which may precede constructors. */
#define REAL(name)                                                                                 \
    (__extension__({                                                                               \
        static void *_Atomic cache_;                                                               \
        (__typeof__(&(name)))next_definition(&cache_, #name);                                      \
    }))

static inline void *next_definition(void *_Atomic *cache, const char *name)
{
    if (*cache == NULL) {
        *cache = dlsym(RTLD_NEXT, name);
    }
    return *cache;
}

/* Makes a descriptor that has just been opened stand for a device, if its path is a device's.
 * Returns the descriptor, or -1 with errno set. */
int hooks_opened(const char *path, int fd);

#endif
