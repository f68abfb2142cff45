/* What this process can see of the node, without loading UCX or libibverbs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct machine {
    unsigned cards;
    unsigned active_ports;
    bool simulated;
    unsigned cores; /* that this process may run on */

    long long memlock_bytes;  /* negative for no limit */
    long long shm_free_bytes; /* in /dev/shm; negative if that is unknown */
    long long free_segments;  /* under kernel.shmmni; negative if that is unknown */
};

struct machine machine_read(void);

/* Names the first of libmlx5's own variables that stops UCX, and says why. False if none does. */
bool machine_bad_mlx5_variable(char *out, size_t size);
