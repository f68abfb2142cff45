#include "runs/request.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    MAX_TIMEOUT_MS = 3600000,
    QUICK_MESSAGES = 2048,
    FULL_MESSAGES = 70000, /* enough to wrap the 16-bit index on the main queue */
    MAX_MESSAGES = 100000000,
    MAX_BLOCK_BYTES = 8192, /* the most that one WQE can transpose */
    REQUIRED = -1,
};

const char *const RUN_KIND_NAMES[] = {"doorbell",   "write_combining", "atomics",
                                      "all_to_all", "measure",         NULL};
const char *const COVERAGE_NAMES[] = {"quick", "full", NULL};
const char *const OBJECTIVE_NAMES[] = {"latency", "rate", NULL};
const char *const ATOMIC_OPERATION_NAMES[] = {"compare_swap", "fetch_add", NULL};

/* The readers below keep the first error and return something harmless, so that a request is
 * checked once, at the end. */
struct fields {
    const json_t *object;
    struct request_error *error;
};

static PRINTF_LIKE(3) void refuse(struct fields fields, const char *name, const char *format, ...)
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

/* NULL for a member that is absent or null. */
static const json_t *member(struct fields fields, const char *name)
{
    const json_t *value = json_object_get(fields.object, name);
    return json_is_null(value) ? NULL : value;
}

static struct fields read_object(struct fields fields, const char *name)
{
    const json_t *value = member(fields, name);
    if (value != NULL && !json_is_object(value)) {
        refuse(fields, name, "must be an object");
    }
    return (struct fields){value, fields.error};
}

static uint32_t read_number(struct fields fields, const char *name, uint32_t least, uint32_t most,
                            uint32_t fallback)
{
    const json_t *value = member(fields, name);
    if (value == NULL) {
        return fallback;
    }
    json_int_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < least || number > most) {
        refuse(fields, name, "must be a whole number from %u to %u", least, most);
        return fallback;
    }
    return (uint32_t)number;
}

static unsigned read_word(struct fields fields, const char *name, const char *const *words,
                          int fallback)
{
    const json_t *value = member(fields, name);
    const char *word = json_string_value(value);
    int found = word != NULL ? words_find(words, word) : REQUIRED;
    found = value != NULL ? found : fallback;
    if (found >= 0) {
        return (unsigned)found;
    }
    char accepted[128];
    words_join(words, accepted, sizeof accepted);
    if (word != NULL) {
        refuse(fields, name, "must be one of %s, not '%.40s'", accepted, word);
    } else {
        refuse(fields, name, "must be one of %s", accepted);
    }
    return 0;
}

/* A string, since JSON numbers do not reach 64 bits everywhere. */
static uint64_t read_operand(struct fields fields, const char *name)
{
    const json_t *value = member(fields, name);
    if (value == NULL) {
        return 0;
    }
    const char *text = json_string_value(value);
    if (text != NULL && isdigit((unsigned char)text[0])) {
        char *end = NULL;
        errno = 0;
        uint64_t operand = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
        if (errno == 0 && *end == '\0') {
            return operand;
        }
    }
    refuse(fields, name, "must be text for an unsigned 64-bit number, in decimal or as 0x and hex");
    return 0;
}

static struct modes read_modes(struct fields fields)
{
    struct modes modes;
    modes.mmio = read_word(fields, "mmioMode", MMIO_MODE_NAMES, MMIO_AUTO);
    modes.copy = read_word(fields, "bfCopyMode", COPY_MODE_NAMES, COPY_AUTO);
    return modes;
}

static void read_doorbell(struct fields fields, struct request *request)
{
    request->coverage = read_word(fields, "coverage", COVERAGE_NAMES, COVERAGE_QUICK);
    request->messages =
        read_number(fields, "messages", 1, MAX_MESSAGES,
                    request->coverage == COVERAGE_FULL ? FULL_MESSAGES : QUICK_MESSAGES);
}

static void read_write_combining(struct fields fields, struct request *request)
{
    request->messages = read_number(fields, "posts", 1, 1000000, 1016);
}

static void read_atomics(struct fields fields, struct request *request)
{
    if (request->transport != TRANSPORT_RC && request->transport != TRANSPORT_DC) {
        refuse(fields, "transport", "must be rc_mlx5 or dc_mlx5, since only they have atomics");
    }
    struct fields operation = read_object(fields, "operation");
    if (operation.object == NULL) {
        return;
    }
    struct given_atomic *given = &request->operation;
    given->present = true;
    given->atomic.kind = read_word(operation, "op", ATOMIC_OPERATION_NAMES, REQUIRED);
    given->offset = read_number(operation, "offset", 0, ATOMIC_BUFFER_BYTES - sizeof(uint64_t), 0);
    given->initial = read_operand(operation, "initial");
    if (given->atomic.kind == ATOMIC_FETCH_ADD) {
        given->atomic.value = read_operand(operation, "add");
    } else {
        given->atomic.compare = read_operand(operation, "compare");
        given->atomic.value = read_operand(operation, "swap");
    }
}

static uint8_t read_flags(struct fields fields, const char *name, uint8_t fallback)
{
    return (uint8_t)read_number(fields, name, 0, UINT8_MAX, fallback);
}

static void read_all_to_all(struct fields fields, struct request *request)
{
    request->ranks = read_number(fields, "ranks", 2, MAX_RANKS, 4);
    request->block_bytes = read_number(fields, "blockBytes", BLOCK_BYTES, MAX_BLOCK_BYTES, 512);
    if (request->block_bytes % BLOCK_BYTES != 0) {
        refuse(fields, "blockBytes", "must be a multiple of %d", BLOCK_BYTES);
    }
    request->iterations = read_number(fields, "iterations", 1, 100000, 16);
    /* The defaults are UCC's. */
    struct fields flags = read_object(fields, "flags");
    request->flags.umr = read_flags(flags, "umr", WQE_SIGNALLED);
    request->flags.transpose = read_flags(flags, "transpose", 0);
    request->flags.write = read_flags(flags, "write", MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE);
    request->flags.fetch_add = read_flags(flags, "fetchAdd", 0);
    request->flags.wait_on_data = read_flags(flags, "waitOnData", WQE_SIGNALLED);
}

static void read_measure(struct fields fields, struct request *request)
{
    request->objective = read_word(fields, "objective", OBJECTIVE_NAMES, OBJECTIVE_LATENCY);
    request->messages = read_number(fields, "messages", 1, MAX_LATENCY_SAMPLES,
                                    request->objective == OBJECTIVE_LATENCY ? 256 : 2048);
    const json_t *list = member(fields, "modes");
    size_t count = json_array_size(list);
    if (count == 0 || count > MAX_MEASURED_MODES) {
        refuse(fields, "modes", "must list 1 to %d pairs of modes", MAX_MEASURED_MODES);
        return;
    }
    request->measured_count = count;
    for (size_t i = 0; i < count; i++) {
        struct fields pair = {json_array_get(list, i), fields.error};
        if (!json_is_object(pair.object)) {
            refuse(fields, "modes", "must hold objects with mmioMode and bfCopyMode");
        }
        request->measured[i] = read_modes(pair);
    }
}

static void read_run(struct fields fields, struct request *request)
{
    static void (*const READERS[])(struct fields, struct request *) = {
        [REQUEST_DOORBELL] = read_doorbell, [REQUEST_WRITE_COMBINING] = read_write_combining,
        [REQUEST_ATOMICS] = read_atomics,   [REQUEST_ALL_TO_ALL] = read_all_to_all,
        [REQUEST_MEASURE] = read_measure,
    };
    request->kind = read_word(fields, "kind", RUN_KIND_NAMES, REQUIRED);
    const json_t *device = member(fields, "device");
    size_t length = json_string_length(device);
    if (length > 0 && length < sizeof request->device) {
        memcpy(request->device, json_string_value(device), length);
    } else if (device != NULL) {
        refuse(fields, "device", "must be a device's name, such as mlx5_0");
    }
    request->port = (uint8_t)read_number(fields, "port", 1, UINT8_MAX, 0);
    request->transport = read_word(fields, "transport", TRANSPORT_NAMES, TRANSPORT_RC);
    request->modes = read_modes(fields);
    READERS[request->kind](fields, request);
}

bool request_parse(struct request *request, const json_t *message, struct request_error *error)
{
    static const char *const TYPES[] = {"info", "run", NULL};
    *request = (struct request){.kind = REQUEST_INFO};
    *error = (struct request_error){0};
    struct fields fields = {message, error};
    if (read_word(fields, "type", TYPES, REQUIRED) != 0) {
        read_run(fields, request);
    }
    request->timeout_ms = read_number(fields, "timeoutMs", 1, MAX_TIMEOUT_MS, DEFAULT_TIMEOUT_MS);
    return error->field == NULL;
}
