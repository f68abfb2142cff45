/* What srun, mpirun or an indexed Job tells each process that it starts. */
#pragma once

#include "options.h"

struct seat {
    unsigned rank;
    unsigned ranks;
    char job[64]; /* keeps two jobs that share a directory apart; may be empty */
};

/* --rank and --ranks outrank the launcher. Refuses the call if either stays unknown. */
struct seat launcher_seat(const struct options *options);
