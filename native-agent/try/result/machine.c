#include "result/machine.h"

#include "base/text.h"
#include "device/memlock.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/statvfs.h>

#define CARDS "/sys/class/infiniband"

enum {
    MAX_PORTS = 4
};

static bool attribute_starts_with(const char *card, const char *attribute, const char *start)
{
    char path[PATH_MAX];
    char line[64] = "";
    snprintf(path, sizeof path, CARDS "/%s/%s", card, attribute);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    bool matches =
        fgets(line, sizeof line, file) != NULL && strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    return matches;
}

static void read_cards(struct machine *machine)
{
    DIR *cards = opendir(CARDS);
    for (const struct dirent *card = NULL; cards != NULL && (card = readdir(cards)) != NULL;) {
        if (card->d_name[0] == '.') {
            continue;
        }
        machine->cards++;
        machine->simulated |= attribute_starts_with(card->d_name, "board_id", "SOFTWARE_MODEL");
        for (unsigned port = 1; port <= MAX_PORTS; port++) {
            char state[32];
            snprintf(state, sizeof state, "ports/%u/state", port);
            machine->active_ports += attribute_starts_with(card->d_name, state, "4: ACTIVE");
        }
    }
    if (cards != NULL) {
        closedir(cards);
    }
}

static long long free_segments(void)
{
    struct shminfo limits;
    struct shm_info usage;
    if (shmctl(0, IPC_INFO, (void *)&limits) < 0 || shmctl(0, SHM_INFO, (void *)&usage) < 0) {
        return -1;
    }
    long long left = (long long)limits.shmmni - usage.used_ids;
    return left > 0 ? left : 0;
}

struct machine machine_read(void)
{
    cpu_set_t cpus;
    struct statvfs shm;
    struct machine machine = {
        .cores = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 1,
        .memlock_bytes = memlock_limit_bytes(),
        /* A tmpfs with no limit has no blocks. */
        .shm_free_bytes = statvfs("/dev/shm", &shm) == 0 && shm.f_blocks > 0
                              ? (long long)(shm.f_bavail * shm.f_frsize)
                              : -1,
        .free_segments = free_segments(),
    };
    read_cards(&machine);
    return machine;
}

static long number_in(const char *variable, long fallback)
{
    const char *value = getenv(variable);
    return value != NULL ? strtol(value, NULL, 10) : fallback;
}

/* The limits are those of providers/mlx5/mlx5.c and verbs.c in rdma-core. */
bool machine_bad_mlx5_variable(char *out, size_t size)
{
    enum {
        DEFAULT_REGISTERS = 16,
        MOST_REGISTERS = 512,
        DEFAULT_LOW_LATENCY = 4,
    };
    long registers = number_in("MLX5_TOTAL_UUARS", DEFAULT_REGISTERS);
    long low_latency = number_in("MLX5_NUM_LOW_LAT_UUARS", DEFAULT_LOW_LATENCY);
    long cqe_bytes = number_in("MLX5_CQE_SIZE", 64);
    out[0] = '\0';
    if (registers < 1 || registers > MOST_REGISTERS) {
        text_format(out, size,
                    "MLX5_TOTAL_UUARS is %ld, and libmlx5 opens a card only with 1 to %d",
                    registers, MOST_REGISTERS);
    } else if (low_latency < 0 || low_latency >= registers + registers % 2) {
        text_format(
            out, size,
            "MLX5_NUM_LOW_LAT_UUARS is %ld and MLX5_TOTAL_UUARS is %ld, and libmlx5 opens a "
            "card only if the first is from 0 to less than the second",
            low_latency, registers);
    } else if (cqe_bytes != 64 && cqe_bytes != 128) {
        text_format(out, size, "MLX5_CQE_SIZE is %ld, and libmlx5 takes only 64 or 128", cqe_bytes);
    } else if (getenv("MLX5_QP_SIGNATURE") != NULL) {
        text_format(out, size,
                    "MLX5_QP_SIGNATURE is set, and with any value it makes queues that UCX cannot "
                    "use");
    }
    return out[0] != '\0';
}
