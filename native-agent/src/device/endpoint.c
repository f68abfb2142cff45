#include "device/endpoint.h"

#include "base/wait.h"
#include "datapath/wqe_offload.h"
#include "device/cpu.h"

#include <endian.h>
#include <inttypes.h>
#include <sys/param.h>

enum {
    MAX_READS_IN_FLIGHT = 16
};

static const struct path *const PATHS[PATH_COUNT] = {
    [PATH_VERBS] = &VERBS_PATH, [PATH_DEVX] = &DEVX_PATH};

bool endpoint_create(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                     enum path_id path, struct outcome *outcome)
{
    *endpoint = (struct endpoint){.device = device, .transport = transport, .path = path};
    const char *lack = transport == TRANSPORT_DC ? device->capabilities.no_dc : NULL;
    if (transport == TRANSPORT_GGA) {
        lack = device->capabilities.no_gga;
    }
    if (lack != NULL) {
        return SKIP(outcome, "%s %s.", device->name, lack);
    }
    return PATHS[path]->create(endpoint, outcome) &&
           (transport != TRANSPORT_GGA ||
            region_create(&endpoint->dma_scratch, device, DMA_SCRATCH_BYTES, outcome));
}

uint8_t endpoint_reads_in_flight(const struct endpoint *endpoint)
{
    const struct ibv_device_attr *limits = &endpoint->device->attributes.orig_attr;
    int reads = MIN(MAX_READS_IN_FLIGHT, MIN(limits->max_qp_rd_atom, limits->max_qp_init_rd_atom));
    int dc_reads = (int)endpoint->device->capabilities.dc_reads_in_flight;
    return (uint8_t)(endpoint->transport == TRANSPORT_DC && dc_reads != 0 ? MIN(reads, dc_reads)
                                                                          : reads);
}

bool endpoint_places_out_of_order(const struct endpoint *endpoint)
{
    const struct capabilities *capabilities = &endpoint->device->capabilities;
    return endpoint->transport == TRANSPORT_DC ? capabilities->unordered_placement_dc
                                               : capabilities->unordered_placement_rc;
}

unsigned endpoint_masked_atomic_bytes(const struct endpoint *endpoint)
{
    const struct capabilities *capabilities = &endpoint->device->capabilities;
    if (endpoint->transport == TRANSPORT_DC) {
        return capabilities->masked_atomic_bytes_dc;
    }
    return endpoint->transport == TRANSPORT_RC ? capabilities->masked_atomic_bytes_rc : 0;
}

/* `auto` becomes what UCX would choose for one thread. An explicit mode never falls back. */
static bool resolve(const struct endpoint *endpoint, struct modes *modes, struct outcome *outcome)
{
    const char *transport = TRANSPORT_NAMES[endpoint->transport];
    struct cpu cpu = cpu_detect();
    if (modes->copy == COPY_AUTO) {
        modes->copy = cpu.ls64 ? COPY_ST64B : COPY_GENERIC;
    }
    if (modes->copy == COPY_ST64B && !cpu.ls64) {
        return FAIL(outcome, FINDING_ST64B_UNSUPPORTED, "%s: st64b needs a CPU with LS64: %s.",
                    transport, cpu.ls64_reason);
    }
    uint32_t size = endpoint->layout.bf.size;
    bool shared = endpoint->path == PATH_VERBS && endpoint->device->thread_domain == NULL;
    if (modes->mmio == MMIO_AUTO && shared) {
        modes->mmio = MMIO_DB_LOCK;
    } else if (modes->mmio == MMIO_AUTO) {
        modes->mmio = size == BLUEFLAME_BYTES ? MMIO_BF_POST : MMIO_DB;
    }
    /*
     * Only the verbs path needs a BlueFlame register. On DEVX, UCX copies WQEs to whatever page it
     * was given, and before 1.22 it does so even for `auto`.
     */
    if (mmio_mode_is_blueflame(modes->mmio) && size != BLUEFLAME_BYTES &&
        endpoint->path == PATH_VERBS) {
        return FAIL(outcome, FINDING_BLUEFLAME_UNAVAILABLE,
                    "%s: %s needs a BlueFlame register of %d bytes, and the size on %s is %u.",
                    transport, MMIO_MODE_NAMES[modes->mmio], BLUEFLAME_BYTES,
                    endpoint->device->name, size);
    }
    return true;
}

bool endpoint_bind(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                   enum path_id path, struct modes wanted, struct outcome *outcome)
{
    if (!endpoint_create(endpoint, device, transport, path, outcome) ||
        !resolve(endpoint, &wanted, outcome)) {
        return false;
    }
    const struct mlx5dv_qp *layout = &endpoint->layout;
    struct doorbell_register *doorbell = device_register(device, layout->bf.reg, layout->bf.size);
    if (mmio_mode_is_blueflame(wanted.mmio)) {
        doorbell->flip = BLUEFLAME_BYTES; /* on a non-cached page too, as in UCX */
    }
    send_queue_init(&endpoint->queue, layout, endpoint->number, doorbell,
                    post_routine_find(wanted));
    return PATHS[path]->bind(endpoint, outcome);
}

/* UCX learns through DEVX that the card takes the 16-byte form, which has no global route. So it
 * uses that form on UD wherever it has DEVX, and on DC only on the DEVX path. */
static bool has_compact_address(const struct endpoint *endpoint, const struct destination *to)
{
    const struct capabilities *capabilities = &endpoint->device->capabilities;
    return capabilities->compact_address_vector && capabilities->no_devx_path == NULL &&
           !to->route.is_global &&
           (endpoint->transport == TRANSPORT_UD || endpoint->path == PATH_DEVX);
}

/* On DC and UD, each WQE says where it goes. */
static bool address_wqes(struct endpoint *endpoint, const struct destination *to,
                         struct outcome *outcome)
{
    struct mlx5_wqe_av address;
    if (!device_resolve(endpoint->device, to->route, &address, outcome)) {
        return false;
    }
    address.dqp_dct =
        htobe32(to->number | (has_compact_address(endpoint, to) ? 0 : MLX5_EXTENDED_UD_AV));
    if (endpoint->transport == TRANSPORT_DC) {
        address.key.dc_key = htobe64(DC_ACCESS_KEY);
        address.stat_rate_sl = to->route.sl;
        address.dqp_dct |=
            htobe32((uint32_t)to->route.sl << 24); /* the service level for replies */
    } else {
        address.key.qkey.qkey = htobe32(UD_QKEY);
    }
    send_queue_set_address(&endpoint->queue, &address);
    return true;
}

bool endpoint_connect(struct endpoint *endpoint, const struct destination *to,
                      struct outcome *outcome)
{
    bool addressed = endpoint->transport == TRANSPORT_DC || endpoint->transport == TRANSPORT_UD;
    return (!addressed || address_wqes(endpoint, to, outcome)) &&
           PATHS[endpoint->path]->connect(endpoint, to, outcome);
}

bool endpoint_open(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                   enum path_id path, struct modes wanted, struct outcome *outcome)
{
    if (!endpoint_bind(endpoint, device, transport, path, wanted, outcome)) {
        return false;
    }
    endpoint->loopback = true;
    struct destination itself = {device->port.own_address, endpoint->target_number};
    return endpoint_connect(endpoint, &itself, outcome);
}

void endpoint_destroy(struct endpoint *endpoint)
{
    PATHS[endpoint->path]->destroy(endpoint);
    region_destroy(&endpoint->dma_scratch);
    *endpoint = (struct endpoint){0};
}

void endpoint_blame(const struct endpoint *endpoint, struct outcome *outcome, enum finding finding,
                    const char *format, ...)
{
    const struct device *device = endpoint->device;
    const char *transport = TRANSPORT_NAMES[endpoint->transport];
    struct port now;
    if (port_query(&now, device->context, device->port.number) == 0 && !port_is_active(&now)) {
        outcome_record(outcome, FINDING_PORT_DOWN,
                       "%s: %s port %u left the active state during the run, and is now %s.",
                       transport, device->name, now.number, port_state_name(&now));
        return;
    }
    /* Two limited members of a partition cannot talk, even when they are the same port. A UD send
     * completes whether or not it arrives. */
    bool undelivered = endpoint->transport == TRANSPORT_UD && finding == FINDING_PAYLOAD_MISMATCH;
    if (endpoint->loopback && (device->port.pkey & PKEY_FULL_MEMBER) == 0 &&
        endpoint->completion_count == (undelivered ? 1 : 0)) {
        outcome_record(outcome, FINDING_SETUP_FAILED,
                       "%s: %s port %u cannot reach itself: it is a full member of no partition.",
                       transport, device->name, device->port.number);
        return;
    }
    char what[sizeof outcome->reason];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(what, sizeof what, format, arguments);
    va_end(arguments);
    struct modes modes = endpoint->queue.routine.modes;
    outcome_record(outcome, finding, "%s on %s%s, with %s and %s: %s", transport, device->name,
                   endpoint->path == PATH_DEVX ? " through DEVX" : "", MMIO_MODE_NAMES[modes.mmio],
                   COPY_MODE_NAMES[modes.copy], what);
}

static bool fail_lost_doorbell(const struct endpoint *endpoint, struct outcome *outcome)
{
    char last[64] = "there has been no completion";
    if (endpoint->completion_count > 0) {
        text_format(last, sizeof last, "the last completion was for index %u",
                    (uint16_t)endpoint->last_completed);
    }
    return FAIL_ON(endpoint, outcome, FINDING_DOORBELL_LOST,
                   "nothing completed within %u ms of doorbell %" PRIu64
                   ". The producer index is %u, and %s.",
                   endpoint->device->wait_ms, send_queue_posts(&endpoint->queue),
                   (uint16_t)endpoint->queue.producer, last);
}

bool endpoint_await_next(struct endpoint *endpoint, struct outcome *outcome)
{
    struct completion completion;
    struct wait wait = {.limit_ms = endpoint->device->wait_ms};
    while (!completion_queue_poll(&endpoint->completions, &completion)) {
        if (!wait_continue(&wait)) {
            return fail_lost_doorbell(endpoint, outcome);
        }
    }
    if (!completion_succeeded(&completion)) {
        char words[160];
        completion_describe(&completion, words, sizeof words);
        endpoint->error_count++;
        endpoint->last_syndrome = completion.syndrome;
        return FAIL_ON(endpoint, outcome, FINDING_COMPLETION_ERROR,
                       "the WQE at index %u failed: %s.", completion.wqe_counter, words);
    }
    endpoint->completion_count++;
    endpoint->last_completed = send_queue_complete(&endpoint->queue, completion.wqe_counter);
    return true;
}

bool endpoint_await(struct endpoint *endpoint, uint64_t index, struct outcome *outcome)
{
    if (!endpoint_await_next(endpoint, outcome)) {
        return false;
    }
    return endpoint->last_completed == index ||
           FAIL_ON(endpoint, outcome, FINDING_COMPLETION_ERROR,
                   "a CQE names index %u, when that of index %u was due.",
                   (uint16_t)endpoint->last_completed, (uint16_t)index);
}

bool endpoint_post_receive(struct endpoint *endpoint, struct span buffer, uint64_t id,
                           struct outcome *outcome)
{
    int error = PATHS[endpoint->path]->post_receive(endpoint, buffer, id);
    return error == 0 ||
           FAIL(outcome, FINDING_SETUP_FAILED, "%s: a receive was refused, with error %d.",
                endpoint->device->name, error);
}

bool endpoint_poll_receive(struct endpoint *endpoint, struct arrival *arrival)
{
    return PATHS[endpoint->path]->poll_receive(endpoint, arrival);
}

bool endpoint_check_arrival(struct endpoint *endpoint, const struct arrival *arrival,
                            struct outcome *outcome)
{
    if (arrival->error != NULL) {
        endpoint->error_count++;
        return FAIL_ON(endpoint, outcome, FINDING_COMPLETION_ERROR, "a receive failed: %s.",
                       arrival->error);
    }
    return true;
}

bool endpoint_await_receive(struct endpoint *endpoint, struct arrival *arrival,
                            struct outcome *outcome)
{
    struct wait wait = {.limit_ms = endpoint->device->wait_ms};
    while (!endpoint_poll_receive(endpoint, arrival)) {
        if (!wait_continue(&wait)) {
            return FAIL_ON(endpoint, outcome, FINDING_PAYLOAD_MISMATCH,
                           "a send completed, and had not arrived %u ms later.",
                           endpoint->device->wait_ms);
        }
    }
    return endpoint_check_arrival(endpoint, arrival, outcome);
}
