/* Distinguishes a process that hangs from one that is only starved of CPU. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/*
 * How much of the last `interval_ns` the process could have used. That is all of it if its threads
 * are asleep by their own choice, none if one is stopped or waits for a disk, and otherwise the CPU
 * time that it has had since the last call. `cpu_ns` carries its total CPU time from call to call.
 */
uint64_t cpu_time_granted(pid_t process, uint64_t *cpu_ns, uint64_t interval_ns);
