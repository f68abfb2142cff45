/* A real job's heap has been used before UCX gets it. The trial has glibc fill what it allocates,
 * so that memory which UCX forgets to initialise never works by luck. */
#pragma once

void dirty_heap_begin(void);
