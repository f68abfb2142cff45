/*
 * Preloaded into belfry-try, this stands in for a driver that is slow at the point that the
 * variable SLOW_DRIVER names:
 *
 *     exit     a rank never finishes exiting
 *     reopen   a rank takes 6 s to open the card for its second context
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_slow_at(const char *point)
{
    const char *chosen = getenv("SLOW_DRIVER");
    return chosen != NULL && strcmp(chosen, point) == 0 &&
           strcmp(program_invocation_short_name, "belfry-try") == 0;
}

void _exit(int status)
{
    for (;;) {
        if (is_slow_at("exit")) {
            pause();
        } else {
            syscall(SYS_exit_group, status);
        }
    }
}

void *ibv_alloc_pd(void *context);

/* UCX 1.13 allocates one protection domain on each card for each context. */
void *ibv_alloc_pd(void *context)
{
    static unsigned calls;
    void *(*allocate)(void *) = NULL;
    *(void **)&allocate = dlsym(dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), "ibv_alloc_pd");
    if (++calls == 2 && is_slow_at("reopen")) {
        sleep(6);
    }
    return allocate(context);
}
