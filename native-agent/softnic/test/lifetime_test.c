/* The library as a guest in a process: forks, signals, threads and what is left behind.
 * The argument, if any, is how many workers to fork.
 */
#include "suite.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static long workers = 200;

static bool write_works(struct rig *on, struct ibv_qp *qp)
{
    on->target[0] = 0;
    rig_post(qp, rig_request(on, IBV_WR_RDMA_WRITE, 8));
    return rig_wait(on->cq).status == IBV_WC_SUCCESS && on->target[0] == on->source[0];
}

static bool fresh_device_works(struct rig *on)
{
    rig_open(on, 0);
    struct ibv_qp *qp = rig_loopback(on, (struct qp_options){0});
    bool works = true;
    for (int i = 0; i < 20; i++) {
        works &= write_works(on, qp);
    }
    return works;
}

static size_t entries_in(const char *path)
{
    size_t count = 0;
    DIR *directory = opendir(path);
    require(directory != NULL, "list a directory");
    while (readdir(directory) != NULL) {
        count++;
    }
    closedir(directory);
    return count;
}

static size_t doorbell_pages_mapped(void)
{
    char line[512];
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    require(maps != NULL, "read the memory map");
    while (fgets(line, sizeof line, maps) != NULL) {
        count += strstr(line, "belfry-softnic-uar") != NULL;
    }
    (void)fclose(maps);
    return count;
}

static void fork_workers(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t worker = fork();
        if (worker == 0) {
            struct rig own;
            require(fresh_device_works(&own), "write");
            (void)raise(SIGKILL);
        }
        int status = 0;
        assert_int_equal(waitpid(worker, &status, 0), worker);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
}

TEST(workers_killed_with_the_device_open_leave_nothing_and_their_parent_has_no_thread)
{
    const char *root = getenv("BELFRY_SOFTNIC_ROOT");
    require(root != NULL, "run outside a simulation");
    size_t files = entries_in(root);
    size_t threads = entries_in("/proc/self/task");
    fork_workers(workers);
    assert_int_equal(entries_in(root), files);
    assert_int_equal(entries_in("/proc/self/task"), threads);
}

TEST(a_child_gets_a_device_of_its_own_and_its_parents_keeps_working)
{
    struct ibv_qp *qp = rig_loopback(&rig, (struct qp_options){0});
    assert_true(write_works(&rig, qp));
    fork_workers(3);
    assert_true(write_works(&rig, qp));
}

TEST(closing_the_device_returns_every_descriptor_and_page)
{
    size_t descriptors = entries_in("/proc/self/fd");
    for (int i = 0; i < 20; i++) {
        struct rig own;
        assert_true(fresh_device_works(&own));
        assert_true(doorbell_pages_mapped() > 0);
        rig_close(&own);
    }
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
    assert_int_equal(doorbell_pages_mapped(), 0);
}

/* How often the other threads have gone to sleep, and how long they have run. */
static long activity_of_others(void)
{
    struct rusage all;
    struct rusage own;
    struct timespec all_time;
    struct timespec own_time;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all_time);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own_time);
    long run_ms =
        ((all_time.tv_sec - own_time.tv_sec) * 1000000000 + all_time.tv_nsec - own_time.tv_nsec) /
        1000000;
    return all.ru_nvcsw - own.ru_nvcsw + run_ms;
}

TEST(no_thread_wakes_once_the_traffic_has_stopped)
{
    struct rig own;
    assert_true(fresh_device_works(&own));
    uint64_t deadline_ms = 0;
    for (long before = -1; before != activity_of_others(); usleep(300000)) {
        assert_true(keep_waiting(&deadline_ms, RIG_PATIENCE_MS));
        before = activity_of_others();
    }
    rig_close(&own);
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

TEST(the_programs_own_fault_handler_gets_its_faults_and_no_doorbells)
{
    struct ibv_qp *qp = rig_loopback(&rig, (struct qp_options){0});
    volatile char *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction old;
    static volatile bool rung;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover}, &old);
    if (sigsetjmp(recovery, 1) == 0) {
        rung = write_works(&rig, qp);
        *forbidden = 1;
        fail();
    }
    sigaction(SIGSEGV, &old, NULL);
    assert_true(rung);
}

static void *post_with_signals_blocked(void *result)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    struct rig own;
    *(bool *)result = fresh_device_works(&own);
    rig_close(&own);
    return NULL;
}

TEST(threads_that_block_every_signal_can_open_post_and_close_at_once)
{
    pthread_t threads[4];
    bool worked[COUNT_OF(threads)] = {false};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, post_with_signals_blocked, &worked[i]),
                         0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_true(worked[i]);
    }
}

TEST(a_peer_in_another_process_is_served_and_its_death_uses_up_the_retries)
{
    struct meeting {
        struct rig rig;
        uint32_t rkey;
        _Atomic uint32_t qpn;
    } *peer = mmap(NULL, sizeof *peer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct qp_options options = {.impatient = true};
    struct ibv_qp *qp = rig_rc(&rig, options);
    pid_t child = fork();
    if (child == 0) {
        alarm(RIG_PATIENCE_MS / 1000);
        rig_open(&peer->rig, 0);
        struct ibv_qp *far = rig_rc(&peer->rig, options);
        rig_connect(far, &rig, qp->qp_num, options, IBV_QPS_RTR);
        peer->rkey = peer->rig.mr->rkey;
        peer->qpn = far->qp_num;
        pause();
    }
    for (uint64_t deadline_ms = 0; peer->qpn == 0;) {
        assert_true(keep_waiting(&deadline_ms, RIG_PATIENCE_MS));
    }
    rig_connect(qp, &rig, peer->qpn, options, IBV_QPS_RTS);
    struct request request = rig_request(&rig, IBV_WR_RDMA_READ, RIG_BYTES);
    request.wr.wr.rdma.remote_addr = (uintptr_t)peer->rig.source;
    request.wr.wr.rdma.rkey = peer->rkey;
    rig_post(qp, request);
    assert_completes(IBV_WC_SUCCESS);
    assert_memory_equal(rig.target, rig.source, RIG_BYTES);

    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    rig_post(qp, request);
    assert_completes(IBV_WC_RETRY_EXC_ERR);
}

int main(int argc, char **argv)
{
    workers = argc > 1 ? strtol(argv[1], NULL, 10) : workers;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            workers_killed_with_the_device_open_leave_nothing_and_their_parent_has_no_thread),
        ON_RIG(a_child_gets_a_device_of_its_own_and_its_parents_keeps_working),
        cmocka_unit_test(closing_the_device_returns_every_descriptor_and_page),
        cmocka_unit_test(no_thread_wakes_once_the_traffic_has_stopped),
        ON_RIG(the_programs_own_fault_handler_gets_its_faults_and_no_doorbells),
        cmocka_unit_test(threads_that_block_every_signal_can_open_post_and_close_at_once),
        ON_RIG(a_peer_in_another_process_is_served_and_its_death_uses_up_the_retries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
