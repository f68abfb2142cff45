/*
 * Preloaded into the service by WallClock.java, to set its time of day as an administrator or NTP
 * would. The file that CLOCK_OFFSET_FILE names holds the offset in seconds, as 8 bytes.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *offset_s;
static int (*real_clock_gettime)(clockid_t, struct timespec *);

__attribute__((constructor)) static void map_offset(void)
{
    const char *path = getenv("CLOCK_OFFSET_FILE");
    int fd = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0) {
        void *mapped = mmap(NULL, sizeof *offset_s, PROT_READ, MAP_SHARED, fd, 0);
        offset_s = mapped != MAP_FAILED ? mapped : NULL;
        close(fd);
    }
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (real_clock_gettime == NULL) {
        real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int status = real_clock_gettime(clock_id, tp);
    if (status == 0 && clock_id == CLOCK_REALTIME && offset_s != NULL) {
        tp->tv_sec += *offset_s;
    }
    return status;
}
