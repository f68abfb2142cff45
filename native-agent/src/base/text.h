/* Bounded formatting, and the lists of words behind the protocol's enums. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Truncates to fit, and replaces all but printable ASCII with '?': a caller's text may be quoted,
 * and the result goes to terminals and into JSON. */
void text_format(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_vformat(char *out, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* The position of a word, in any letter case, in a NULL-terminated list; -1 if it is absent. */
int words_find(const char *const *words, const char *word);
void words_join(const char *const *words, char *out, size_t size);
