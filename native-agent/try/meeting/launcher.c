#include "meeting/launcher.h"

#include <ctype.h>
#include <stdlib.h>

/*
 * The first launcher whose rank is set wins. Slurm comes after the MPI launchers, since under
 * mpirun its variables describe mpirun's daemon and not this process.
 */
static const struct launcher {
    const char *rank;
    const char *ranks[2];
    const char *job;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"}, "PMIX_NAMESPACE"},
    {"PMIX_RANK", {"SLURM_STEP_NUM_TASKS"}, "PMIX_NAMESPACE"},
    {"PMI_RANK", {"PMI_SIZE"}, "SLURM_JOB_ID"},
    {"SLURM_PROCID", {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}, "SLURM_JOB_ID"},
    {"JOB_COMPLETION_INDEX", {NULL}, NULL},
};

static long read_variable(const struct options *options, const char *name)
{
    const char *value = name != NULL ? getenv(name) : NULL;
    if (value == NULL) {
        return NOT_GIVEN;
    }
    char *end = NULL;
    long number = strtol(value, &end, 10);
    if (end == value || *end != '\0' || number < 0 || number > MAX_RANKS) {
        options_refuse(options, "%s must be a whole number, not '%.40s'.", name, value);
    }
    return number;
}

static void name_job(struct seat *seat, const char *variable)
{
    const char *value = variable != NULL ? getenv(variable) : NULL;
    text_format(seat->job, sizeof seat->job, "%s", value != NULL ? value : "");
    for (char *at = seat->job; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at)) {
            *at = '-';
        }
    }
}

struct seat launcher_seat(const struct options *options)
{
    struct seat seat = {0};
    long rank = options->rank;
    long ranks = options->ranks;
    for (size_t i = 0; i < COUNT_OF(LAUNCHERS); i++) {
        const struct launcher *launcher = &LAUNCHERS[i];
        if (getenv(launcher->rank) == NULL) {
            continue;
        }
        if (rank == NOT_GIVEN) {
            rank = read_variable(options, launcher->rank);
            name_job(&seat, launcher->job);
        }
        for (size_t n = 0; n < COUNT_OF(launcher->ranks) && ranks == NOT_GIVEN; n++) {
            ranks = read_variable(options, launcher->ranks[n]);
        }
        break;
    }
    if (rank == NOT_GIVEN) {
        options_refuse(options, "No launcher has given this process a rank. Start it with srun, "
                                "mpirun or an indexed Job, or give --rank and --ranks.");
    }
    if (ranks == NOT_GIVEN) {
        options_refuse(options,
                       "The launcher does not say how many ranks there are. Give --ranks.");
    }
    if (rank >= ranks) {
        options_refuse(options, "Rank %ld is not one of %ld, which count from 0.", rank, ranks);
    }
    seat.rank = (unsigned)rank;
    seat.ranks = (unsigned)ranks;
    return seat;
}
