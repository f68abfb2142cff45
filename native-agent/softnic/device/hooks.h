/* For functions that stand in front of libc's. */
#ifndef SOFTNIC_HOOKS_H
#define SOFTNIC_HOOKS_H

#include <dlfcn.h>
#include <limits.h>

/* The definition that ours hides. It is looked up at first use, which may precede constructors. */
#define REAL(name)                                                                                 \
    (__extension__({                                                                               \
        static __typeof__(&(name)) _Atomic real_;                                                  \
        if (real_ == NULL) {                                                                       \
            real_ = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name);                                  \
        }                                                                                          \
        real_;                                                                                     \
    }))

/* Makes a descriptor that has just been opened stand for a device, if its path is a device's.
 * Returns the descriptor, or -1 with errno set. */
int hooks_opened(const char *path, int fd);

#endif
