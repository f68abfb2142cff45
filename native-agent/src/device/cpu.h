/* What this CPU is, and whether it has ST64B. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cpu {
    const char *arch;
    bool ls64;
    uint64_t hwcap3;
    char ls64_reason[160]; /* why it has LS64, or why not */
};

struct cpu cpu_detect(void);
