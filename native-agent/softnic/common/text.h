/* Reading option values, and complaining about them. */
#ifndef SOFTNIC_TEXT_H
#define SOFTNIC_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prints one line on stderr with control characters masked. Returns false, for the caller's use. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like snprintf, but returns whether it all fitted. */
bool text_format(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool parse_number(const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *out);

/* Finds text in a table whose rows each start with a name, and returns the row's index. Where it
 * is absent, lists the accepted names and returns -1. */
int parse_choice(const char *what, const char *text, const void *rows, size_t count, size_t stride);

#define PARSE_CHOICE(what, text, table)                                                            \
    parse_choice(what, text, table, sizeof(table) / sizeof((table)[0]), sizeof((table)[0]))

/* Ends text at the first separator, and returns what followed it, or NULL. */
char *split_at(char *text, char separator);

#endif
