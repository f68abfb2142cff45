#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

void text_vformat(char *out, size_t size, const char *format, va_list arguments)
{
    if (vsnprintf(out, size, format, arguments) < 0) {
        out[0] = '\0';
    }
    for (char *at = out; *at != '\0'; at++) {
        if (*at < ' ' || *at > '~') {
            *at = '?';
        }
    }
}

void text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(out, size, format, arguments);
    va_end(arguments);
}

int words_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i] != NULL; i++) {
        if (strcasecmp(words[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

void words_join(const char *const *words, char *out, size_t size)
{
    out[0] = '\0';
    for (int i = 0; words[i] != NULL; i++) {
        size_t used = strlen(out);
        text_format(out + used, size - used, "%s%s", i == 0 ? "" : ", ", words[i]);
    }
}
