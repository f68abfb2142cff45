#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail_showing(const json_t *root, const char *what, const char *detail)
{
    json_dumpf(root, stderr, JSON_INDENT(1) | JSON_ENCODE_ANY);
    fail_msg("\n%s %s", what, detail);
    abort();
}

const json_t *json_at(const json_t *root, const char *path)
{
    const json_t *value = root;
    for (const char *step = path; *step != '\0' && value != NULL;) {
        size_t length = strcspn(step, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_getn(value, step, length);
        step += length + (step[length] == '.');
    }
    if (value == NULL) {
        fail_showing(root, "There is nothing at", path);
    }
    return value;
}

static const json_t *typed_at(const json_t *root, const char *path, json_type type)
{
    const json_t *value = json_at(root, path);
    if (json_typeof(value) != type) {
        fail_showing(root, "The type is wrong at", path);
    }
    return value;
}

long long number_at(const json_t *root, const char *path)
{
    return json_integer_value(typed_at(root, path, JSON_INTEGER));
}

double real_at(const json_t *root, const char *path)
{
    return json_real_value(typed_at(root, path, JSON_REAL));
}

const char *text_at(const json_t *root, const char *path)
{
    return json_string_value(typed_at(root, path, JSON_STRING));
}

json_t *parse_quoted(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    json_error_t error;
    json_t *value = json_loads(copy, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    free(copy);
    if (value == NULL) {
        fail_msg("%s in %s", error.text, text);
    }
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON that a test writes out */
static bool matches(const json_t *actual, json_t *expected)
{
    const char *name = NULL;
    size_t index = 0;
    json_t *part = NULL;
    bool same = true;
    if (json_is_object(actual) && json_is_object(expected)) {
        json_object_foreach (expected, name, part) {
            same = same && matches(json_object_get(actual, name), part);
        }
        return same;
    }
    if (json_is_array(actual) && json_is_array(expected)) {
        json_array_foreach (expected, index, part) {
            same = same && matches(json_array_get(actual, index), part);
        }
        return same && json_array_size(actual) == json_array_size(expected);
    }
    return json_equal(actual, expected);
}

void expect_json(const json_t *root, const char *expected, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, expected);
    text_vformat(text, sizeof text, expected, arguments);
    va_end(arguments);
    json_t *wanted = parse_quoted(text);
    bool same = matches(root, wanted);
    json_decref(wanted);
    if (!same) {
        fail_showing(root, "That does not match", text);
    }
}

void expect_contains(const char *text, const char *part)
{
    if (strstr(text, part) == NULL) {
        fail_msg("\"%s\" does not contain \"%s\"", text, part);
    }
}
