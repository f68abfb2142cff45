#include "job/words.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const NOISE[] = {"unused env",
                                    "invalid configuration",
                                    "were not flushed",
                                    "were not destroyed",
                                    "WARN_UNUSED_",
                                    "==== backtrace",
                                    "=====",
                                    NULL};
static const char *const BROKEN_INSTALL[] = {"couldn't load driver",
                                             "no userspace device-specific driver",
                                             "couldn't open config directory",
                                             "symbol lookup error",
                                             "undefined symbol",
                                             "API level is incompatible",
                                             NULL};
static const char *const LOCKED_MEMORY[] = {"ulimit -l", "RLIMIT_MEMLOCK", "locked memory", NULL};
static const char *const SHARED_MEMORY[] = {"shmget", "shm_open", "/dev/shm", "shared memory",
                                            NULL};

static bool contains_any(const char *text, const char *const *parts)
{
    for (; *parts != NULL; parts++) {
        if (strstr(text, *parts) != NULL) {
            return true;
        }
    }
    return false;
}

static void keep_first(char kept[SAYING_BYTES], const char *message, bool applies)
{
    if (applies && kept[0] == '\0') {
        text_format(kept, SAYING_BYTES, "%s", message);
    }
}

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/*
 * Returns the message in a warning or an error, or NULL for any other line. UCX logs "[time]
 * [host:pid:thread] file.c:line UCX  LEVEL message", and dies with "[host:pid:thread] file.c:line
 * message". A line from another library counts as a warning.
 */
static const char *complaint_in(const char *line, bool *is_warning)
{
    char level[8] = "";
    int start = 0;
    const char *log = strstr(line, " UCX  ");
    if (line[0] == '[' && log != NULL && sscanf(log, " UCX %7s %n", level, &start) == 1) {
        *is_warning = strcmp(level, "WARN") == 0;
        bool is_error = strcmp(level, "ERROR") == 0 || strcmp(level, "FATAL") == 0;
        return *is_warning || is_error ? log + start : NULL;
    }
    if (line[0] == '[' && strchr(line, ']') != NULL) {
        return after_spaces(strchr(line, ']') + 1);
    }
    *is_warning = true;
    return line[0] == '#' || line[0] == ' ' ? NULL : line;
}

static void take_line(struct words *words, const char *line)
{
    bool is_warning = false;
    const char *message = complaint_in(line, &is_warning);
    if (message == NULL || message[0] == '\0' || contains_any(message, NOISE)) {
        return;
    }
    keep_first(words->first_error, message, !is_warning);
    text_format(is_warning ? words->last_warning : words->last_error, SAYING_BYTES, "%s", message);
    keep_first(words->broken_install, message, contains_any(message, BROKEN_INSTALL));
    keep_first(words->locked_memory, message, contains_any(message, LOCKED_MEMORY));
    keep_first(words->shared_memory, message, !is_warning && contains_any(message, SHARED_MEMORY));
    keep_first(words->doorbell_pages, message, strstr(message, "PF_LOG_BAR_SIZE") != NULL);
    const char *rejection = strstr(message, "Invalid value for ");
    if (rejection != NULL) {
        (void)sscanf(rejection, "Invalid value for %63[A-Z0-9_]", words->rejected_key);
    }
}

void words_finish(struct words *words)
{
    words->line[words->line_length] = '\0';
    words->line_length = 0;
    take_line(words, words->line);
}

bool words_read(struct words *words, int descriptor)
{
    static char chunk[1 << 16]; /* as much as a pipe holds */
    ssize_t length = read(descriptor, chunk, sizeof chunk);
    for (ssize_t i = 0; i < length; i++) {
        if (chunk[i] == '\n') {
            words_finish(words);
        } else if (words->line_length < sizeof words->line - 1) {
            words->line[words->line_length++] = chunk[i];
        }
    }
    return length != 0;
}

void words_summarise(const struct words *words, char *out, size_t size)
{
    bool one_error = strcmp(words->first_error, words->last_error) == 0;
    const char *const parts[] = {words->last_warning, words->first_error,
                                 one_error ? "" : words->last_error};
    out[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t used = strlen(out);
        if (parts[i][0] != '\0') {
            text_format(out + used, size - used, "%s%s", used > 0 ? " / " : "", parts[i]);
        }
    }
}
