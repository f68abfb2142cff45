/* cmocka, and assertions on JSON by paths such as "findings.0.code". */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Each fails the test, printing the whole document, when the path leads nowhere or to another type.
 */
const json_t *json_at(const json_t *root, const char *path);
long long number_at(const json_t *root, const char *path);
double real_at(const json_t *root, const char *path);
const char *text_at(const json_t *root, const char *path);

/* `expected` is JSON, with ' standing for ". An object in it may leave members out. */
void expect_json(const json_t *root, const char *expected, ...) PRINTF_LIKE(2);

void expect_contains(const char *text, const char *part);

/* JSON with ' standing for ". */
json_t *parse_quoted(const char *text);
