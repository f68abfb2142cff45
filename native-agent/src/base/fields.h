/* Reads the members of a client's message. The readers keep the first error and return something
 * harmless, so that a message is checked once, at the end. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    REQUIRED = -1 /* as a fallback: the member must be present */
};

struct request_error {
    const char *field;
    char problem[256]; /* follows the field's name in the message */
};

/* One object of a message. Each member can be read once, so that those left over are known. */
struct fields {
    json_t *object;
    json_t *taken; /* the message's copy, and all that has been taken out of it */
    struct request_error *error;
};

struct fields fields_open(const json_t *message, struct request_error *error);

/*
 * Returns whether the message was good, and frees it. Strings and objects that were read from it
 * are invalid afterwards.
 */
bool fields_close(struct fields fields);

/* The name of a member, at any depth, that is not null and was never read. NULL if none is. */
const char *fields_unread(struct fields fields);

void fields_refuse(struct fields fields, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* NULL for a member that is absent or null. */
json_t *read_member(struct fields fields, const char *name);

/* The same, for text that may hold NUL. */
json_t *read_bytes(struct fields fields, const char *name);

/* Reads a member that is an object. The result's `object` is NULL if the member is absent. */
struct fields read_object(struct fields fields, const char *name);

/* Reads an element of a list, which must be an object. */
struct fields read_element(struct fields fields, json_t *element);

uint32_t read_number(struct fields fields, const char *name, uint32_t least, uint32_t most,
                     int64_t fallback);

/* The word's position in a NULL-terminated list. */
unsigned read_word(struct fields fields, const char *name, const char *const *words, int fallback);

/*
 * Reads a 64-bit number from a string, since many JSON parsers keep only 53 bits of a number.
 * Returns 0 if the member is absent.
 */
uint64_t read_wide_number(struct fields fields, const char *name);
