#include "runs/request.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    MAX_TIMEOUT_MS = 3600000,
    QUICK_MESSAGES = 2048,
    FULL_MESSAGES = 70000, /* enough to wrap the 16-bit index on the main queue */
    MAX_MESSAGES = 100000000,
    MAX_BLOCK_BYTES = 8192, /* the most that one WQE can transpose */
    MAX_WAIT_MS = 60000,
    MAX_SERVICE_LEVEL = 15,
};

const char *const RUN_KIND_NAMES[] = {
    "doorbell", "write_combining", "atomics", "all_to_all", "measure", "peer", "job", NULL};
const char *const COVERAGE_NAMES[] = {"quick", "full", NULL};
const char *const OBJECTIVE_NAMES[] = {"latency", "rate", NULL};
const char *const ATOMIC_OPERATION_NAMES[] = {"compare_swap", "fetch_add", NULL};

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
        fields_refuse(fields, "transport",
                      "must be rc_mlx5 or dc_mlx5, since only they have atomics");
    }
    struct fields operation = read_object(fields, "operation");
    if (operation.object == NULL) {
        return;
    }
    struct given_atomic *given = &request->operation;
    given->present = true;
    given->atomic.kind = read_word(operation, "op", ATOMIC_OPERATION_NAMES, REQUIRED);
    given->offset = read_number(operation, "offset", 0, ATOMIC_BUFFER_BYTES - sizeof(uint64_t), 0);
    given->initial = read_wide_number(operation, "initial");
    if (given->atomic.kind == ATOMIC_FETCH_ADD) {
        given->atomic.value = read_wide_number(operation, "add");
    } else {
        given->atomic.compare = read_wide_number(operation, "compare");
        given->atomic.value = read_wide_number(operation, "swap");
    }
    /* The other operation's operands are known, and mean nothing here. */
    read_member(operation, "add");
    read_member(operation, "compare");
    read_member(operation, "swap");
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
        fields_refuse(fields, "blockBytes", "must be a multiple of %d", BLOCK_BYTES);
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
    const json_t *list = read_member(fields, "modes");
    size_t count = json_array_size(list);
    if (count == 0 || count > MAX_MEASURED_MODES) {
        fields_refuse(fields, "modes", "must list 1 to %d pairs of modes", MAX_MEASURED_MODES);
        return;
    }
    request->measured_count = count;
    for (size_t i = 0; i < count; i++) {
        struct fields pair = read_element(fields, json_array_get(list, i));
        if (!json_is_object(pair.object)) {
            fields_refuse(fields, "modes", "must hold objects with mmioMode and bfCopyMode");
        }
        request->measured[i] = read_modes(pair);
    }
}

static void read_peer(struct fields fields, struct request *request)
{
    if (request->transport == TRANSPORT_GGA) {
        fields_refuse(fields, "transport",
                      "must be rc_mlx5, dc_mlx5 or ud_mlx5, since gga_mlx5 never leaves its card");
    }
}

static struct choice read_choice(struct fields fields, const char *name, uint32_t most)
{
    uint32_t value = read_number(fields, name, 0, most, UINT32_MAX);
    return value == UINT32_MAX ? (struct choice){0} : (struct choice){true, value};
}

static struct choice read_mtu(struct fields fields)
{
    const json_t *value = read_member(fields, "mtu");
    json_int_t bytes = json_integer_value(value);
    if (bytes == 512 || bytes == 1024 || bytes == 2048 || bytes == 4096) {
        return (struct choice){true, (uint32_t)bytes};
    }
    if (value != NULL) {
        fields_refuse(fields, "mtu", "must be 512, 1024, 2048 or 4096");
    }
    return (struct choice){0};
}

static void read_selection(struct fields fields, struct selection *selection)
{
    const json_t *device = read_member(fields, "device");
    size_t length = json_string_length(device);
    if (length > 0 && length < sizeof selection->device) {
        memcpy(selection->device, json_string_value(device), length);
    } else if (device != NULL) {
        fields_refuse(fields, "device", "must be a device's name, such as mlx5_0");
    }
    selection->port = (uint8_t)read_number(fields, "port", 1, UINT8_MAX, 0);
    selection->choices.gid_index = read_choice(fields, "gidIndex", UINT8_MAX);
    selection->choices.pkey = read_choice(fields, "pkey", PKEY_PARTITION);
    selection->choices.service_level = read_choice(fields, "serviceLevel", MAX_SERVICE_LEVEL);
    selection->choices.traffic_class = read_choice(fields, "trafficClass", UINT8_MAX);
    selection->choices.mtu = read_mtu(fields);
    const json_t *relaxed = read_member(fields, "relaxedOrdering");
    if (relaxed != NULL && !json_is_boolean(relaxed)) {
        fields_refuse(fields, "relaxedOrdering", "must be true or false");
    }
    selection->relaxed_ordering = json_is_true(relaxed);
}

static void read_run(struct fields fields, struct request *request)
{
    static void (*const READERS[])(struct fields, struct request *) = {
        [REQUEST_DOORBELL] = read_doorbell, [REQUEST_WRITE_COMBINING] = read_write_combining,
        [REQUEST_ATOMICS] = read_atomics,   [REQUEST_ALL_TO_ALL] = read_all_to_all,
        [REQUEST_MEASURE] = read_measure,   [REQUEST_PEER] = read_peer,
    };
    request->kind = read_word(fields, "kind", RUN_KIND_NAMES, REQUIRED);
    if (request->kind == REQUEST_JOB) {
        job_request_read(fields, &request->job);
        return;
    }
    read_selection(fields, &request->selection);
    request->wait_ms = read_number(fields, "waitMs", 1, MAX_WAIT_MS, DEFAULT_WAIT_MS);
    request->transport = read_word(fields, "transport", TRANSPORT_NAMES, TRANSPORT_RC);
    request->path = read_word(fields, "path", PATH_NAMES, PATH_VERBS);
    if (request->path != PATH_VERBS &&
        (request->kind == REQUEST_WRITE_COMBINING || request->kind == REQUEST_ALL_TO_ALL)) {
        fields_refuse(fields, "path", "must be verbs for %s", RUN_KIND_NAMES[request->kind]);
    }
    request->modes = read_modes(fields);
    READERS[request->kind](fields, request);
}

bool request_parse(struct request *request, const json_t *message, struct request_error *error)
{
    static const char *const TYPES[] = {"info", "run", NULL};
    *request = (struct request){.kind = REQUEST_INFO};
    struct fields fields = fields_open(message, error);
    if (read_word(fields, "type", TYPES, REQUIRED) != 0) {
        read_run(fields, request);
    }
    request->timeout_ms = read_number(fields, "timeoutMs", 1, MAX_TIMEOUT_MS, DEFAULT_TIMEOUT_MS);
    const char *unread = fields_unread(fields);
    if (unread != NULL) {
        fields_refuse(fields, "The request",
                      "has '%.40s', which belfry-agent " BELFRY_VERSION " does not take there",
                      unread);
    }
    bool good = fields_close(fields);
    if (!good) {
        request_release(request);
    }
    return good;
}

void request_release(struct request *request)
{
    job_request_release(&request->job);
}

bool request_makes_offer(const struct request *request)
{
    return request->kind == REQUEST_PEER || request->job.with_peer;
}
