/* Writes JSON on one line to the standard output. The program links no library but libc, so that it
 * runs wherever it is copied. `name` is NULL for an element of a list, and for the whole. */
#pragma once

#include <stdbool.h>

void json_open(const char *name, char bracket);
void json_close(char bracket);

/* NULL and the empty text are both written as null. */
void json_text(const char *name, const char *text);
void json_number(const char *name, long long number);
void json_boolean(const char *name, bool value);
