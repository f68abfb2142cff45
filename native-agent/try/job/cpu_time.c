#include "job/cpu_time.h"

#include "base/wait.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The letter that ps shows. A thread that has gone counts as asleep. */
static char thread_state(int tasks, const char *thread)
{
    char path[NAME_MAX + sizeof "/stat"];
    char line[128] = "";
    snprintf(path, sizeof path, "%s/stat", thread);
    int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 'S';
    }
    const char *after_name = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(file);
    if (after_name == NULL || strlen(after_name) < 3) {
        return 'S';
    }
    return after_name[2];
}

static uint64_t gained_ns(pid_t process, uint64_t *cpu_ns)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        return 0;
    }
    uint64_t before_ns = *cpu_ns;
    *cpu_ns = (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
    return *cpu_ns - before_ns;
}

uint64_t cpu_time_granted(pid_t process, uint64_t *cpu_ns, uint64_t interval_ns)
{
    uint64_t used_ns = gained_ns(process, cpu_ns);
    uint64_t granted_ns = interval_ns;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int)process);
    DIR *tasks = opendir(path);
    for (const struct dirent *task = NULL; tasks != NULL && (task = readdir(tasks)) != NULL;) {
        if (task->d_name[0] == '.') {
            continue;
        }
        char state = thread_state(dirfd(tasks), task->d_name);
        if (state == 'R' && used_ns < granted_ns) {
            granted_ns = used_ns;
        } else if (state != 'R' && state != 'S') {
            granted_ns = 0;
        }
    }
    if (tasks != NULL) {
        closedir(tasks);
    }
    return granted_ns;
}
