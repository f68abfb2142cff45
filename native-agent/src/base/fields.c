#include "base/fields.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct fields fields_open(const json_t *message, struct request_error *error)
{
    *error = (struct request_error){0};
    struct fields fields = {json_deep_copy(message), json_array(), error};
    json_array_append_new(fields.taken, fields.object);
    return fields;
}

bool fields_close(struct fields fields)
{
    json_decref(fields.taken);
    return fields.error->field == NULL;
}

const char *fields_unread(struct fields fields)
{
    size_t index = 0;
    json_t *object = NULL;
    json_array_foreach (fields.taken, index, object) {
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (object, name, value) {
            if (!json_is_null(value)) {
                return name;
            }
        }
    }
    return NULL;
}

void fields_refuse(struct fields fields, const char *name, const char *format, ...)
{
    if (fields.error->field != NULL) {
        return;
    }
    fields.error->field = name;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(fields.error->problem, sizeof fields.error->problem, format, arguments);
    va_end(arguments);
}

json_t *read_bytes(struct fields fields, const char *name)
{
    json_t *value = json_object_get(fields.object, name);
    if (json_is_null(value) || json_array_append(fields.taken, value) != 0) {
        return NULL;
    }
    json_object_del(fields.object, name);
    return value;
}

json_t *read_member(struct fields fields, const char *name)
{
    json_t *value = read_bytes(fields, name);
    if (json_is_string(value) && strlen(json_string_value(value)) != json_string_length(value)) {
        fields_refuse(fields, name, "must not hold a NUL");
    }
    return value;
}

struct fields read_object(struct fields fields, const char *name)
{
    fields.object = read_member(fields, name);
    if (fields.object != NULL && !json_is_object(fields.object)) {
        fields_refuse(fields, name, "must be an object");
    }
    return fields;
}

struct fields read_element(struct fields fields, json_t *element)
{
    json_array_append(fields.taken, element);
    fields.object = element;
    return fields;
}

uint32_t read_number(struct fields fields, const char *name, uint32_t least, uint32_t most,
                     int64_t fallback)
{
    const json_t *value = read_member(fields, name);
    if (value == NULL && fallback != REQUIRED) {
        return (uint32_t)fallback;
    }
    json_int_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < least || number > most) {
        fields_refuse(fields, name, "must be a whole number from %u to %u", least, most);
        return least;
    }
    return (uint32_t)number;
}

unsigned read_word(struct fields fields, const char *name, const char *const *words, int fallback)
{
    const json_t *value = read_member(fields, name);
    const char *word = json_string_value(value);
    int found = word != NULL ? words_find(words, word) : REQUIRED;
    found = value != NULL ? found : fallback;
    if (found >= 0) {
        return (unsigned)found;
    }
    char accepted[128];
    words_join(words, accepted, sizeof accepted);
    if (word != NULL) {
        fields_refuse(fields, name, "must be one of %s, not '%.40s'", accepted, word);
    } else {
        fields_refuse(fields, name, "must be one of %s", accepted);
    }
    return 0;
}

uint64_t read_wide_number(struct fields fields, const char *name)
{
    const json_t *value = read_member(fields, name);
    if (value == NULL) {
        return 0;
    }
    const char *text = json_string_value(value);
    if (text != NULL && isdigit((unsigned char)text[0])) {
        char *end = NULL;
        errno = 0;
        uint64_t number = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
        if (errno == 0 && *end == '\0') {
            return number;
        }
    }
    fields_refuse(fields, name,
                  "must be text for an unsigned 64-bit number, in decimal or as 0x and hex");
    return 0;
}
