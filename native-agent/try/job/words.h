/* What is worth keeping of all that a rank prints: UCX's log, and the complaints of libibverbs,
 * libmlx5 and the loader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    SAYING_BYTES = 320,
    KEY_BYTES = 64,
};

struct words {
    char last_warning[SAYING_BYTES];
    char first_error[SAYING_BYTES];
    char last_error[SAYING_BYTES];
    char rejected_key[KEY_BYTES]; /* as UCX prints it, with no prefix */

    /* The first line of output, if any, that shows each of these causes. */
    char broken_install[SAYING_BYTES];
    char locked_memory[SAYING_BYTES];
    char shared_memory[SAYING_BYTES];
    char doorbell_pages[SAYING_BYTES];

    char line[1024];
    size_t line_length;
};

/* Reads the output that is waiting in a non-blocking descriptor. Returns false at end of file. */
bool words_read(struct words *words, int descriptor);

/* Takes in the line read so far, even if it has no newline. */
void words_finish(struct words *words);

/* The warning and the errors, in one line. Empty if there were none. */
void words_summarise(const struct words *words, char *out, size_t size);
