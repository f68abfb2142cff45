/* Finds the library, and starts the command over it: natively, or under qemu. */
#include "launcher.h"

#include "text.h"

#include <elf.h>
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIBRARY "libbelfry-softnic.so"

static bool find(char found[PATH_MAX], const char *directory, const char *name)
{
    char path[PATH_MAX];
    return text_format(path, sizeof path, "%s/%s", directory, name) &&
           realpath(path, found) != NULL;
}

static bool find_in_tree(char found[PATH_MAX], const char *tree, const char *name)
{
    return find(found, tree, name) ||
           complain("an AArch64 simulation on this CPU needs %s/%s, which is missing. Use a "
                    "distribution built with the AArch64 cross compiler (make dist), or name the "
                    "tree with --aarch64-tree",
                    tree, name);
}

static bool is_aarch64_program(const char *path)
{
    Elf64_Ehdr header = {0};
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    bool whole = fread(&header, sizeof header, 1, file) == 1;
    (void)fclose(file);
    return whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

static bool locate_emulated(struct launch *launch, const char *tree)
{
    if (!find_in_tree(launch->library, tree, "lib/" LIBRARY) ||
        !find_in_tree(launch->sysroot, tree, "sysroot")) {
        return false;
    }
    const char *program = launch->command[0];
    if (is_aarch64_program(program)) {
        return true;
    }
    if (strcmp(basename(program), "belfry-agent") != 0) {
        return complain("'%s' is not an AArch64 program. Under " QEMU " the command must be "
                        "belfry-agent, or the path of an AArch64 executable",
                        program);
    }
    launch->command[0] = launch->agent;
    return find_in_tree(launch->agent, tree, "bin/belfry-agent");
}

bool command_locate(struct launch *launch)
{
    char home[PATH_MAX];
    if (realpath("/proc/self/exe", home) == NULL) {
        return complain("cannot find my own directory through /proc: %s", strerror(errno));
    }
    *strrchr(home, '/') = '\0';
    if (launch->emulate) {
        char tree[PATH_MAX];
        text_format(tree, sizeof tree, "%s/aarch64", home);
        return locate_emulated(launch, launch->aarch64_tree != NULL ? launch->aarch64_tree : tree);
    }
    /* Beside the launcher in a build tree, and in ../lib once installed. */
    return find(launch->library, home, LIBRARY) || find(launch->library, home, "../lib/" LIBRARY) ||
           complain("%s/../lib/" LIBRARY " is missing. Install Belfry again", home);
}

/* LD_PRELOAD and qemu's -E cannot quote, so an awkward path is reached through a link. */
static bool preload_path(char path[PATH_MAX], const char *library, const char *root)
{
    static const char separators[] = " :,";
    if (strpbrk(library, separators) == NULL) {
        return text_format(path, PATH_MAX, "%s", library);
    }
    if (text_format(path, PATH_MAX, "%s/" LIBRARY, root) && strpbrk(path, separators) == NULL) {
        (void)unlink(path);
        if (symlink(library, path) == 0) {
            return true;
        }
    }
    return complain("cannot preload %s, since its path has a space, colon or comma, and cannot "
                    "link to it from %s. Give TMPDIR or --sysfs a plain path",
                    library, root);
}

static bool prepend_variable(const char *name, const char *value)
{
    const char *old = getenv(name);
    char *joined = NULL;
    if (old == NULL || *old == '\0') {
        return setenv(name, value, 1) == 0;
    }
    bool set = asprintf(&joined, "%s:%s", value, old) >= 0 && setenv(name, joined, 1) == 0;
    free(joined);
    return set;
}

/*
 * The device enforces the low-memlock fault itself. The real limit is lowered too, and root's
 * exemption removed, so that programs that read the limit see the same figure.
 */
static void lower_memlock(const struct config *config)
{
    for (unsigned device = 0; device < config->devices; device++) {
        const struct allowance *bytes = &config->faults[device].memlock_bytes;
        struct rlimit limit;
        if (bytes->limited && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
            bytes->amount < limit.rlim_cur) {
            limit.rlim_cur = limit.rlim_max = bytes->amount;
            (void)setrlimit(RLIMIT_MEMLOCK, &limit);
        }
        if (bytes->limited) {
            (void)prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK);
        }
    }
}

static int exec_or_explain(char *const *argv, const char *advice)
{
    execvp(argv[0], argv);
    int error = errno;
    complain("cannot run '%s': %s%s", argv[0], strerror(error), advice);
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int exec_emulated(const struct launch *launch, const char *library)
{
    char preload[PATH_MAX + 16];
    text_format(preload, sizeof preload, "LD_PRELOAD=%s", library);
    /*
     * The caller's LD_PRELOAD would load into qemu itself. A sanitizer there takes the guest's
     * addresses, and qemu then sometimes finds no range that is aligned for large pages.
     */
    (void)unsetenv("LD_PRELOAD");
    /* As variables and not options, so that they also reach the programs that the guest starts. */
    if (setenv(ENV_SYSROOT, launch->sysroot, 1) != 0 || setenv("QEMU_SET_ENV", preload, 1) != 0 ||
        setenv("QEMU_PAGESIZE", launch->page_size != NULL ? launch->page_size : "4096", 1) != 0) {
        return EXIT_CANNOT_RUN;
    }
    const char *const prefix[] = {QEMU};
    size_t words = 0;
    while (launch->command[words] != NULL) {
        words++;
    }
    char **argv = calloc(COUNT_OF(prefix) + words + 1, sizeof *argv);
    if (argv == NULL) {
        return EXIT_CANNOT_RUN;
    }
    memcpy(argv, prefix, sizeof prefix);
    memcpy(argv + COUNT_OF(prefix), launch->command, words * sizeof *argv);
    int status = exec_or_explain(argv, ". Install the package qemu-user");
    free(argv);
    return status;
}

int command_exec(const struct launch *launch, const char *root)
{
    char library[PATH_MAX];
    if (!preload_path(library, launch->library, root)) {
        return EXIT_CANNOT_RUN;
    }
    lower_memlock(&launch->config);
    /* SYSFS_PATH would lead libibverbs past the redirection. AddressSanitizer would refuse to run
     * behind a preloaded library, though it works there. */
    if (setenv(ENV_ROOT, root, 1) != 0 || setenv(ENV_OPTIONS, launch->options, 1) != 0 ||
        unsetenv("SYSFS_PATH") != 0 ||
        !prepend_variable("ASAN_OPTIONS", "verify_asan_link_order=0") ||
        (!launch->emulate && !prepend_variable("LD_PRELOAD", library))) {
        complain("cannot set the environment: %s", strerror(errno));
        return EXIT_CANNOT_RUN;
    }
    return launch->emulate ? exec_emulated(launch, library) : exec_or_explain(launch->command, "");
}
