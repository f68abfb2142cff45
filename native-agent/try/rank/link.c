#include "rank/link.h"

#include "base/wait.h"
#include "rank/rank.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SPINS_BEFORE_SLEEP = 32,
    LONGEST_SLEEP_US = 1000,
    LINGER_MS = 250,
};

const struct ucp_request_param NO_PARAMETERS;

/*
 * Captures the text that one of UCX's print functions writes. Before UCX 1.14, that text is the
 * only way to learn the lanes.
 */
struct printout {
    FILE *stream;
    char *text;
    size_t length;
};

static FILE *printout_open(struct printout *printout)
{
    printout->stream = open_memstream(&printout->text, &printout->length);
    if (printout->stream == NULL) {
        rank_fail(FAULT_NO_RESOURCES, "it is out of memory");
    }
    return printout->stream;
}

static void printout_read(struct printout *printout, struct link *link,
                          void (*read_line)(struct link *link, const char *line))
{
    fclose(printout->stream);
    char *rest = printout->text;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        read_line(link, line);
    }
    free(printout->text);
}

static void read_setting(struct link *link, const char *line)
{
    (void)sscanf(line, "UCX_TLS=%255s", link->transports);
    (void)sscanf(line, "UCX_NET_DEVICES=%255s", link->devices);
}

/* Such as "#  resource 3  :  md 2  dev 2  flags -- rc_mlx5/mlx5_0:1". */
static void read_resource(struct link *link, const char *line)
{
    struct lane resource;
    char flags[3];
    if (sscanf(line, "# resource %*d : md %*d dev %*d flags %2s %23[^/]/%71s", flags,
               resource.transport, resource.device) != 3) {
        return;
    }
    report->has_ud_or_dc |= strncmp(resource.transport, "ud_", strlen("ud_")) == 0 ||
                            strncmp(resource.transport, "dc_", strlen("dc_")) == 0;
    if (strcmp(resource.transport, "tcp") == 0) {
        rails_add(&report->interfaces, resource.device);
    }
    if (flags[0] == 'a') { /* auxiliary: it only connects other transports */
        return;
    }
    if (transport_is_rdma(resource.transport)) {
        rails_add(&link->rails, resource.device);
    }
    link->has_tcp |= strcmp(resource.transport, "tcp") == 0;
}

/* Such as "#  lane[0]:  3:rc_mlx5/mlx5_0:1.0 md[2]  -> md[2]/ib/sysdev[255] rma_bw#0 am". */
static void read_lane(struct link *link, const char *line)
{
    struct pass *pass = link->pass;
    struct lane lane;
    if (pass->lane_count == MAX_LANES ||
        sscanf(line, "# lane[%*d]: %*d:%23[^/]/%71s", lane.transport, lane.device) != 2) {
        return;
    }
    char *path_index = strrchr(lane.device, '.');
    if (path_index != NULL) {
        *path_index = '\0';
    }
    const char *use = strstr(line, " am");
    bool carries_messages = use != NULL && (use[3] == ' ' || use[3] == '\0');
    pass->lanes[pass->lane_count] = carries_messages ? pass->lanes[0] : lane;
    if (carries_messages) {
        pass->lanes[0] = lane;
    }
    pass->lane_count++;
}

static void read_lanes(struct link *link)
{
    struct printout printout;
    ucp.ep_print_info(link->ep, printout_open(&printout));
    link->pass->lane_count = 0;
    printout_read(&printout, link, read_lane);
}

void link_require(ucs_status status, const char *call)
{
    if (status != UCS_OK) {
        rank_fail(FAULT_UCX, "%s returned \"%s\"", call, ucp.status_string(status));
    }
}

static void append_names(char *list, size_t room, const struct rails *names)
{
    for (unsigned i = 0; i < names->count; i++) {
        size_t used = strlen(list);
        text_format(list + used, room - used, "%s%s", used > 0 ? "," : "", names->names[i]);
    }
}

/* Keeps UCX to the shape's rail, or else to the rails that it allows. */
static void confine(struct ucp_config *config, struct link_shape shape)
{
    char devices[2 * MAX_RAILS * NAME_BYTES] = "";
    if (shape.rail != NULL) {
        text_format(devices, sizeof devices, "%s", shape.rail);
    } else if (shape.allowed != NULL && shape.allowed->count > 0) {
        append_names(devices, sizeof devices, shape.allowed);
    } else {
        return;
    }
    /*
     * RC needs another transport to exchange its addresses. Where UCX has neither UD nor DC, as
     * under UCX_TLS=rc_mlx5,tcp, it uses tcp, so it must keep its network interfaces.
     */
    if (!report->has_ud_or_dc) {
        append_names(devices, sizeof devices, &report->interfaces);
    }
    link_require(ucp.config_modify(config, "NET_DEVICES", devices), "ucp_config_modify");
    /*
     * UCX would warn if it cannot use a rail, and a site can make warnings fatal. A real job does
     * not name the rail, so it would get no such warning.
     */
    link_require(ucp.config_modify(config, "WARN_INVALID_CONFIG", "n"), "ucp_config_modify");
}

static ucs_status open_context(struct link *link)
{
    struct ucp_config *config = NULL;
    struct printout printout;
    link_require(ucp.config_read(NULL, NULL, &config), "ucp_config_read");
    ucp.config_print(config, printout_open(&printout), "", UCS_CONFIG_PRINT_CONFIG);
    printout_read(&printout, link, read_setting);
    confine(config, link->shape);

    struct ucp_params params = {
        .field_mask = UCP_PARAM_FEATURES | UCP_PARAM_ESTIMATED_NUM_EPS,
        .features = UCP_FEATURE_TAG | UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 |
                    UCP_FEATURE_AMO64,
        .estimated_num_eps = link->shape.large_job ? LARGE_JOB_RANKS : 2,
    };
    ucs_status status = ucp.init_version(ucp.major, ucp.minor, &params, config, &link->context);
    ucp.config_release(config);
    if (status == UCS_OK) {
        ucp.context_print_info(link->context, printout_open(&printout));
        printout_read(&printout, link, read_resource);
    }
    return status;
}

void link_survey(void)
{
    struct link link = {0};
    link_require(open_context(&link), "ucp_init");
    ucp.cleanup(link.context);
}

bool link_init(struct link *link, struct link_shape shape)
{
    *link = (struct link){.shape = shape, .pass = &report->passes[report->pass_count++]};
    text_format(link->pass->rail, NAME_BYTES, "%s", shape.rail != NULL ? shape.rail : "");

    ucs_status status = open_context(link);
    if (status != UCS_ERR_NO_DEVICE || shape.rail == NULL) {
        link_require(status, "ucp_init");
    }
    link->pass->unused = shape.rail != NULL && link->rails.count == 0;
    if (link->pass->unused && status == UCS_OK) {
        ucp.cleanup(link->context);
    }
    return !link->pass->unused;
}

void link_create_worker(struct link *link)
{
    struct ucp_worker_params params = {
        .field_mask = UCP_WORKER_THREAD_MODE,
        .thread_mode = link->shape.threaded ? UCS_THREAD_MODE_MULTI : UCS_THREAD_MODE_SINGLE,
    };
    link_require(ucp.worker_create(link->context, &params, &link->worker), "ucp_worker_create");
    struct ucp_worker_attr granted = {.field_mask = UCP_WORKER_THREAD_MODE};
    link_require(ucp.worker_query(link->worker, &granted), "ucp_worker_query");
    link->threaded = granted.thread_mode == UCS_THREAD_MODE_MULTI;
}

void link_address(struct link *link, enum reach reach, struct address *address)
{
    bool network_only = reach == ACROSS_NODES && (link->rails.count > 0 || link->has_tcp);
    struct ucp_worker_attr attr = {
        .field_mask = UCP_WORKER_ADDRESS | UCP_WORKER_ADDRESS_FLAGS,
        .address_flags = network_only ? UCP_WORKER_ADDRESS_NET_ONLY : 0,
    };
    link_require(ucp.worker_query(link->worker, &attr), "ucp_worker_query");
    if (attr.address_length > sizeof address->bytes) {
        rank_fail(FAULT_NO_RESOURCES, "it has no room for an address of %zu bytes",
                  attr.address_length);
    }
    address->length = (uint32_t)attr.address_length;
    memcpy(address->bytes, attr.address, attr.address_length);
    ucp.worker_release_address(link->worker, attr.address);
}

uint64_t link_worker_id(const struct address *address)
{
    struct ucp_address_attr attr = {.field_mask = UCP_ADDRESS_UID};
    link_require(ucp.worker_address_query(address->bytes, &attr), "ucp_worker_address_query");
    return attr.worker_uid;
}

void link_connect(struct link *link, const struct address *address)
{
    struct ucp_ep_params params = {.field_mask = UCP_EP_REMOTE_ADDRESS, .address = address->bytes};
    link_require(ucp.ep_create(link->worker, &params, &link->ep), "ucp_ep_create");
    read_lanes(link);
}

void link_greet(struct link *link)
{
    link_barrier(link);
    /* The two ends may have settled on other lanes than this one first chose. */
    read_lanes(link);
}

void link_disconnect(struct link *link)
{
    if (link->remote_key != NULL) {
        ucp.rkey_destroy(link->remote_key);
    }
    link_wait(link, ucp.ep_close_nbx(link->ep, &NO_PARAMETERS), "ucp_ep_close_nbx");
}

void link_destroy(struct link *link)
{
    if (link->window_handle != NULL) {
        link_require(ucp.mem_unmap(link->context, link->window_handle), "ucp_mem_unmap");
    }
    ucp.worker_destroy(link->worker);
    ucp.cleanup(link->context);
}

void link_linger(struct link *link)
{
    link_wait(link, ucp.ep_flush_nbx(link->ep, &NO_PARAMETERS), "ucp_ep_flush_nbx");
    uint64_t until_ns = clock_ns() + LINGER_MS * NS_PER_MS;
    for (unsigned idle = 0; clock_ns() < until_ns;) {
        link_progress(link, &idle);
    }
}

void link_barrier(struct link *link)
{
    static const uint64_t TOKEN = UINT64_C(0x0079726665c6c542);
    /* UCX may register what it sends for writing too, which read-only memory would refuse. */
    uint64_t sent = TOKEN;
    uint64_t token = 0;
    void *incoming = link_receive(link, TAG_CONTROL, 0, &token, sizeof token);
    link_wait(link, link_send(link, TAG_CONTROL, 0, &sent, sizeof sent), "ucp_tag_send_nbx");
    if (link_wait_received(link, incoming) != sizeof token || token != TOKEN) {
        rank_fail(FAULT_UCX, "a tagged message of %zu bytes arrived changed", sizeof token);
    }
}

void link_trade(struct link *link, const struct address *ours, struct address *theirs)
{
    void *incoming = link_receive(link, TAG_CONTROL, 1, theirs->bytes, sizeof theirs->bytes);
    link_wait(link, link_send(link, TAG_CONTROL, 1, ours->bytes, ours->length), "ucp_tag_send_nbx");
    theirs->length = (uint32_t)link_wait_received(link, incoming);
}

void link_progress(struct link *link, unsigned *idle)
{
    if (link != NULL && ucp.worker_progress(link->worker) > 0) {
        *idle = 0;
    } else if (++*idle > SPINS_BEFORE_SLEEP) {
        long sleep_us = *idle < LONGEST_SLEEP_US ? *idle : LONGEST_SLEEP_US;
        nanosleep(&(struct timespec){.tv_nsec = sleep_us * (long)NS_PER_US}, NULL);
    }
}

static bool is_request(void *returned, const char *call)
{
    if ((uintptr_t)returned >= (uintptr_t)UCS_ERR_LAST) {
        link_require((ucs_status)(intptr_t)returned, call);
    }
    return returned != NULL;
}

void link_wait(struct link *link, void *request, const char *call)
{
    if (is_request(request, call)) {
        ucs_status status = UCS_OK;
        for (unsigned idle = 0; (status = ucp.request_check_status(request)) == UCS_INPROGRESS;) {
            link_progress(link, &idle);
        }
        link_require(status, call);
        ucp.request_free(request);
    }
    report->progress++;
}

uint64_t link_tag(enum tag_kind kind, unsigned number)
{
    return (uint64_t)kind << 32 | number;
}

void *link_send(struct link *link, enum tag_kind kind, unsigned number, const void *data,
                size_t length)
{
    link->pass->messages++;
    void *request =
        ucp.tag_send_nbx(link->ep, data, length, link_tag(kind, number), &NO_PARAMETERS);
    is_request(request, "ucp_tag_send_nbx");
    return request;
}

void *link_receive(struct link *link, enum tag_kind kind, unsigned number, void *data, size_t room)
{
    static const struct ucp_request_param ALWAYS_A_REQUEST = {.op_attr_mask =
                                                                  UCP_OP_NO_IMMEDIATE_COMPLETION};
    void *request = ucp.tag_recv_nbx(link->worker, data, room, link_tag(kind, number), UINT64_MAX,
                                     &ALWAYS_A_REQUEST);
    is_request(request, "ucp_tag_recv_nbx");
    return request;
}

size_t link_wait_received(struct link *link, void *request)
{
    struct ucp_tag_info info = {0};
    ucs_status status = UCS_OK;
    for (unsigned idle = 0;
         (status = ucp.tag_recv_request_test(request, &info)) == UCS_INPROGRESS;) {
        link_progress(link, &idle);
    }
    link_require(status, "ucp_tag_recv_nbx");
    ucp.request_free(request);
    report->progress++;
    return info.length;
}
