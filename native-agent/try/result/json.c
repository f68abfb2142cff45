#include "result/json.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

static bool follows_a_value;

static void begin_value(const char *name)
{
    if (follows_a_value) {
        putchar(',');
    }
    if (name != NULL) {
        printf("\"%s\":", name);
    }
    follows_a_value = true;
}

void json_open(const char *name, char bracket)
{
    begin_value(name);
    putchar(bracket);
    follows_a_value = false;
}

void json_close(char bracket)
{
    putchar(bracket);
    follows_a_value = true;
}

/*
 * Writes one non-ASCII character, which only a path can hold, and returns what follows it. A byte
 * that is not UTF-8 becomes '?'.
 */
static const char *put_wide_character(const char *at)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    size_t length = 0;
    if (utf8 != NULL) {
        locale_t before = uselocale(utf8);
        length = mbrlen(at, strlen(at), &(mbstate_t){0});
        uselocale(before);
        freelocale(utf8);
    }
    if (length < 2 || length > 4) {
        putchar('?');
        return at + 1;
    }
    fwrite(at, 1, length, stdout);
    return at + length;
}

void json_text(const char *name, const char *text)
{
    begin_value(name);
    if (text == NULL || text[0] == '\0') {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    for (const char *at = text; *at != '\0';) {
        unsigned char byte = (unsigned char)*at;
        if (byte > 0x7f) {
            at = put_wide_character(at);
            continue;
        }
        if (byte < ' ') {
            printf("\\u%04x", byte);
        } else {
            printf("%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
        }
        at++;
    }
    putchar('"');
}

void json_number(const char *name, long long number)
{
    begin_value(name);
    printf("%lld", number);
}

void json_boolean(const char *name, bool value)
{
    begin_value(name);
    fputs(value ? "true" : "false", stdout);
}
