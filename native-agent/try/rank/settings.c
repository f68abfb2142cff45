/* UCX opens its ucx.conf files and its log with fopen while it loads. This program defines fopen,
 * so it learns from UCX itself which files a job reads, and where the log would go. */
#include "rank/settings.h"

#include "rank/rank.h"
#include "revision.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGED_DIRECTORY "/belfry-staged"
#define HANDLE_ERRORS "UCX_HANDLE_ERRORS"
#define PATCH_PAUSE "UCX_MEM_BISTRO_GRACE_DURATION"

static const struct trial *loading;
static bool shortened_pause;

static void note_conf_file(FILE *file)
{
    char line[512];
    while (fgets(line, sizeof line, file) != NULL) {
        revision_from_line(line, &report->revision);
        report->overrode_error_handling |= strncmp(line, HANDLE_ERRORS, strlen(HANDLE_ERRORS)) == 0;
        /*
         * The file's own value must win over the trial's variable. UCX reads its files before the
         * environment, so there is still time to remove it.
         */
        if (shortened_pause && strstr(line, PATCH_PAUSE) != NULL) {
            unsetenv(PATCH_PAUSE);
            shortened_pause = false;
        }
    }
    rewind(file);
}

static FILE *open_staged(void)
{
    report->read_staged = true;
    /* fmemopen takes no empty buffer. */
    FILE *file = loading->staged_bytes > 0
                     ? fmemopen((void *)loading->staged, loading->staged_bytes, "r")
                     : fmemopen("\n", 1, "r");
    if (file == NULL) {
        rank_fail(FAULT_NO_RESOURCES, "it is out of memory");
    }
    note_conf_file(file);
    return file;
}

/*
 * Whether a job could open this log file. The agent's permissions and working directory are not a
 * job's, so its trial checks only that the directory exists.
 */
static bool job_could_write(const char *path)
{
    char copy[PATH_MAX];
    struct stat status;
    snprintf(copy, sizeof copy, "%s", path);
    if (loading->for_others && path[0] != '/') {
        return true;
    }
    if (stat(path, &status) == 0) {
        return !S_ISDIR(status.st_mode) && (loading->for_others || access(path, W_OK) == 0);
    }
    const char *directory = dirname(copy);
    return stat(directory, &status) == 0 && S_ISDIR(status.st_mode) &&
           (loading->for_others || access(directory, W_OK | X_OK) == 0);
}

static FILE *divert_log(const char *path)
{
    text_format(report->diverted_log, sizeof report->diverted_log, "%s", path);
    FILE *output = fdopen(dup(STDERR_FILENO), "w");
    if (output != NULL) {
        setvbuf(output, NULL, _IOLBF, 0);
    }
    return output;
}

static FILE *open_watched(const char *function, const char *path, const char *mode)
{
    FILE *(*real_open)(const char *, const char *) = NULL;
    *(void **)&real_open = dlsym(RTLD_NEXT, function);
    if (loading == NULL) {
        return real_open(path, mode);
    }
    if (mode[0] == 'w' && job_could_write(path)) {
        return divert_log(path);
    }
    if (loading->staged != NULL && strcmp(path, STAGED_DIRECTORY "/ucx.conf") == 0) {
        return open_staged();
    }
    FILE *file = real_open(path, mode);
    const char *name = strrchr(path, '/');
    struct stat status;
    char resolved[PATH_MAX];
    if (file != NULL && name != NULL && strcmp(name, "/ucx.conf") == 0 &&
        fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
        paths_add(&report->conf_files, realpath(path, resolved) != NULL ? resolved : path);
        note_conf_file(file);
    }
    return file;
}

FILE *fopen(const char *path, const char *mode)
{
    return open_watched("fopen", path, mode);
}

FILE *fopen64(const char *path, const char *mode)
{
    return open_watched("fopen64", path, mode);
}

void settings_before_load(const struct trial *trial)
{
    report->overrode_error_handling = getenv(HANDLE_ERRORS) != NULL;
    setenv(HANDLE_ERRORS, "none", 1);
    shortened_pause = getenv(PATCH_PAUSE) == NULL;
    setenv(PATCH_PAUSE, "0", 0);
    if (trial->for_others) {
        unsetenv("HOME");
        if (chdir("/proc") != 0) { /* where nobody can put a ucx.conf */
            rank_fail(FAULT_NO_RESOURCES, "it cannot enter /proc");
        }
    }
    if (trial->staged != NULL) {
        setenv("UCX_CONFIG_DIR", STAGED_DIRECTORY, 1);
    }
    loading = trial;
}

/* UCX warns of variables that it has not used, which a site can make fatal. The trial's own must
 * not be among them. */
void settings_after_load(void)
{
    if (shortened_pause) {
        unsetenv(PATCH_PAUSE);
    }
    if (loading->staged != NULL) {
        unsetenv("UCX_CONFIG_DIR");
        if (!report->read_staged) {
            rank_fail(FAULT_NO_UCX, "this UCX does not read the ucx.conf in UCX_CONFIG_DIR");
        }
    }
    loading = NULL;
}
