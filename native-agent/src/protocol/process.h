/* Child processes that cannot outlive their parent. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As fork. The kernel kills the child when the caller dies, even of SIGKILL. */
pid_t process_fork(void);

/*
 * Gives a child a moment to end, and collects its status. Returns false if it does not end, as when
 * it is stuck in the driver.
 */
bool process_collect(pid_t child, int *status);
