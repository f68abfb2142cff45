/* The small files through which ranks speak. Each is written whole, by a rename, in a directory
 * that other nodes share. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

/* Such as "7.plan". */
struct note_name {
    char text[96];
};

struct note_name note_name(const char *format, ...) PRINTF_LIKE(1);

/* False, with errno set, if it cannot be written. */
bool note_write(int directory, struct note_name name, const char *format, ...) PRINTF_LIKE(3);

/* Returns the note's text, which is valid until the next call, or NULL if there is no such note. */
char *note_read(int directory, struct note_name name);

void note_remove(int directory, struct note_name name);

/* A wait with a deadline. Its pauses grow, to spare the shared file system. */
struct vigil {
    uint64_t deadline_ns;
    unsigned pause_ms;
};

struct vigil vigil_for(uint64_t limit_ms);

/* Sleeps for a moment. False once the time is up. */
bool vigil_continue(struct vigil *vigil);

/* note_read, tried until the time is up. */
char *note_await(int directory, struct note_name name, struct vigil *vigil);
