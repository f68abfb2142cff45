/* The order of the job:
 *
 *   1. Two ranks connect as a job of two does, and go through every kind of operation.
 *   2. A worker that expects thousands of ranks repeats them, and then runs two threads.
 *   3. Each rail that has carried nothing yet gets a worker of its own.
 *
 * On one node the workers of 2 and 3 connect to themselves, through the card, and the two ranks
 * share them out. A rank has one worker at a time there, so it locks as much memory as a job.
 * Between nodes the worker of 1 stays open, since it carries the addresses of 2. */
#include "rank/rank.h"

#include "rank/dirty_heap.h"
#include "rank/link.h"
#include "rank/no_rdma.h"
#include "rank/settings.h"
#include "rank/traffic.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each draw succeeds half of the time. */
#define WORKER_DRAWS_MAX 24

struct report *report;

struct rank {
    const struct trial *trial;
    enum role role;
    const struct report *other;
};

static const struct {
    enum job_step step;
    void (*run)(struct link *link);
} OPERATIONS[] = {
    {STEP_TAG, traffic_tags},     {STEP_AM, traffic_active_messages}, {STEP_PUT, traffic_puts},
    {STEP_GET, traffic_gets},     {STEP_ATOMIC, traffic_atomics},     {STEP_FENCE, traffic_fences},
    {STEP_BURST, traffic_bursts},
};

void rank_fail(enum fault fault, const char *format, ...)
{
    static atomic_flag failing = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&failing)) {
        pause(); /* the other thread is about to end the process */
    }
    va_list arguments;
    va_start(arguments, format);
    text_vformat(report->failure, sizeof report->failure, format, arguments);
    va_end(arguments);
    report->fault = fault;
    ucp_report_libraries();
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

/* Not exit: UCX's destructors would write its profile and statistics over a real job's. */
static _Noreturn void finish(void)
{
    report->finished = true;
    _exit(EXIT_SUCCESS);
}

static void begin_operation(enum job_step operation)
{
    report->operation = operation;
    report->progress++;
}

static void begin_step(enum job_step step)
{
    report->step = step;
    begin_operation(step);
}

/*
 * Waits until the other rank of this node has reached the same point. The link keeps making
 * progress meanwhile, since the other rank may still need its replies.
 */
static void rendezvous(const struct rank *rank, struct link *link)
{
    unsigned reached = ++report->rendezvous;
    for (unsigned idle = 0; rank->role != WITH_ANOTHER_NODE && rank->other->rendezvous < reached;) {
        link_progress(link, &idle);
    }
}

static void end_step(const struct rank *rank, struct link *link)
{
    report->passed_steps |= 1U << report->step;
    if (report->step == rank->trial->last_step) {
        if (report->step <= STEP_CLOSE) {
            rendezvous(rank, link);
        }
        finish();
    }
}

static bool has_lower_id(const struct address *ours, const struct address *theirs)
{
    return link_worker_id(ours) < link_worker_id(theirs);
}

/*
 * When two workers connect to each other at once, their random ids decide which one must take the
 * other's choice of lanes. Unlike nodes may connect only one way round, so that half of their jobs
 * abort. The ranks therefore make new workers until they have connected a pair in each order. The
 * first connection counts for neither: a rank that gets its address late has no lanes to give up.
 */
static void connect_both_ways_round(struct link *first)
{
    static struct address ours;
    static struct address theirs;
    bool connected[2] = {false, false};
    struct link second = *first;
    second.pass = &(struct pass){0};
    report->has_second_worker = true;
    for (unsigned draws = 0; draws < WORKER_DRAWS_MAX && !(connected[0] && connected[1]); draws++) {
        begin_operation(STEP_WORKER);
        link_create_worker(&second);
        link_address(&second, ACROSS_NODES, &ours);
        link_trade(first, &ours, &theirs);
        bool order = has_lower_id(&ours, &theirs);
        if (!connected[order]) {
            begin_operation(STEP_CONNECT);
            link_connect(&second, &theirs);
            link_greet(&second);
            link_barrier(first); /* the other rank has now finished with this worker too */
            connected[order] = true;
        }
        ucp.worker_destroy(second.worker);
    }
    report->has_second_worker = false;
}

static void connect_to_other(const struct rank *rank, struct link *link)
{
    link_address(link, ACROSS_NODES, &report->address);
    begin_step(STEP_ENDPOINT);
    report->has_address = true;
    for (unsigned idle = 0; !rank->other->has_address;) {
        link_progress(NULL, &idle);
    }
    link_connect(link, &rank->other->address);
    end_step(rank, link);

    begin_step(STEP_CONNECT);
    link_greet(link);
    no_rdma_check_lanes(link);
    if (rank->role == WITH_ANOTHER_NODE) {
        connect_both_ways_round(link);
    }
    end_step(rank, link);
}

/* Only one rank runs the long burst, to save time. It sends to itself through the card. */
static void run_long_burst(const struct link *link)
{
    struct link loop = *link;
    loop.pass = &(struct pass){0};
    link_connect(&loop, &report->address);
    traffic_long_burst(&loop);
    link_wait(&loop, ucp.ep_close_nbx(loop.ep, &NO_PARAMETERS), "ucp_ep_close_nbx");
    link->pass->messages += loop.pass->messages;
}

static void run_small_job(const struct rank *rank, struct link *link)
{
    begin_step(STEP_INIT);
    if (rank->trial->rails.count > 0) {
        link_survey();
    }
    link_init(link, (struct link_shape){.thorough = true, .allowed = &rank->trial->rails});
    ucp_report_libraries();
    report->rails = link->rails;
    no_rdma_check_context(link);
    end_step(rank, NULL);

    begin_step(STEP_WORKER);
    link_create_worker(link);
    end_step(rank, link);

    connect_to_other(rank, link);
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        begin_step(OPERATIONS[i].step);
        OPERATIONS[i].run(link);
        if (OPERATIONS[i].step == STEP_BURST && rank->role == FIRST_OF_TWO) {
            run_long_burst(link);
        }
        end_step(rank, link);
    }
    link->pass->complete = true;
}

/* Ranks of one node reach each other by shared memory, which has settings of its own. */
static void run_within_node(struct link *link)
{
    static struct address ours;
    static struct address theirs;
    link_address(link, WITHIN_NODE, &ours);
    link_trade(link, &ours, &theirs);

    struct link near = *link;
    near.pass = &(struct pass){0};
    near.shape.thorough = false;
    link_connect(&near, &theirs);
    traffic_tags(&near);
    link_barrier(&near);
    link_wait(&near, ucp.ep_close_nbx(near.ep, &NO_PARAMETERS), "ucp_ep_close_nbx");
}

/*
 * Opens one more worker, and repeats the operations on it. It connects to the other rank if
 * `through` is a link to that rank, and otherwise to itself. Returns false if UCX does not use the
 * rail.
 */
static bool repeat_on(struct link *link, struct link_shape shape, struct link *through)
{
    static struct address ours;
    static struct address theirs;
    begin_operation(STEP_INIT);
    if (!link_init(link, shape)) {
        return false;
    }
    begin_operation(STEP_WORKER);
    link_create_worker(link);
    link_address(link, ACROSS_NODES, &ours);
    /* The other node may still be opening its cards, so this wait counts as part of the set-up. */
    if (through != NULL) {
        link_trade(through, &ours, &theirs);
    }
    begin_operation(STEP_ENDPOINT);
    link_connect(link, through != NULL ? &theirs : &ours);
    begin_operation(STEP_CONNECT);
    link_greet(link);
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        begin_operation(OPERATIONS[i].step);
        OPERATIONS[i].run(link);
    }
    return true;
}

static void close_alone(struct link *link)
{
    begin_operation(STEP_CLOSE);
    link_disconnect(link);
    link_destroy(link);
    link->pass->complete = true;
}

/*
 * Runs the steps `scale` and `threads`. This worker is multi-threaded and the small job's is not,
 * because UCX rings the doorbell differently in the two modes.
 */
static void run_large_job(const struct rank *rank, struct link *link, struct link *through)
{
    begin_step(STEP_SCALE);
    struct link_shape shape = {
        .large_job = true, .threaded = rank->trial->threads > 1, .allowed = &rank->trial->rails};
    repeat_on(link, shape, through);
    link->pass->complete = true;
    end_step(rank, link);

    begin_step(STEP_THREADS);
    traffic_threads(link);
    if (link->threaded || rank->trial->last_step == STEP_THREADS) {
        end_step(rank, link);
    }
}

/*
 * Tests each remaining rail, the two ranks taking them in turn. `used` is the rail that the
 * two-rank job has already tested.
 */
static void run_rails(const struct rank *rank, const char *used)
{
    static struct link link;
    const struct rails *rails = rank->trial->rails.count > 0 ? &rank->trial->rails : &report->rails;
    begin_step(STEP_RAILS);
    for (unsigned i = rank->role == SECOND_OF_TWO; i < rails->count; i += 2) {
        struct link_shape shape = {.rail = rails->names[i]};
        if (report->no_rdma_by_choice[0] == '\0' && strcmp(shape.rail, used) != 0 &&
            repeat_on(&link, shape, NULL)) {
            close_alone(&link);
        }
    }
    end_step(rank, NULL);
}

static void go_on_within_node(const struct rank *rank, struct link *small)
{
    static struct link large;
    begin_step(STEP_SHM);
    run_within_node(small);
    end_step(rank, small);

    begin_step(STEP_CLOSE);
    link_barrier(small);
    link_disconnect(small);
    rendezvous(rank, small);
    link_destroy(small);
    end_step(rank, NULL);

    if (rank->role == SECOND_OF_TWO) {
        run_large_job(rank, &large, NULL);
        close_alone(&large);
    }
    if (rank->trial->last_step == STEP_RAILS) {
        run_rails(rank, small->pass->lanes[0].device);
    }
}

/*
 * The ranks do not close their endpoints, and count as finished after the last barrier. The first
 * to exit stops answering the other, which would look like a fault.
 */
static void go_on_between_nodes(const struct rank *rank, struct link *small)
{
    static struct link large;
    report->has_second_worker = true;
    run_large_job(rank, &large, small);
    link_barrier(&large);
    report->finished = true;
    link_linger(&large);
}

void rank_run(const struct trial *trial, const char *library, enum role role, struct report *own,
              const struct report *other)
{
    static struct link small;
    const struct rank rank = {trial, role, other};
    report = own;
    dirty_heap_begin();

    begin_step(STEP_LOAD);
    settings_before_load(trial);
    ucp_load(library);
    settings_after_load();
    end_step(&rank, NULL);

    run_small_job(&rank, &small);
    if (role == WITH_ANOTHER_NODE) {
        go_on_between_nodes(&rank, &small);
    } else {
        go_on_within_node(&rank, &small);
    }
    finish();
}
