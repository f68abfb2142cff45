#include "job/job.h"

#include "base/wait.h"
#include "job/cpu_time.h"
#include "job/library.h"
#include "protocol/process.h"
#include "rank/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 20,
    /* Opening many cards, or a GPU's driver, takes seconds in which nothing can be seen to move. */
    SETUP_PATIENCE_FACTOR = 8,
    LINGER_MAX_MS = 1000,
};

/* How long the ranks have gone without completing anything. */
struct stall {
    unsigned progress;
    uint64_t last_ns;
    uint64_t counted_ns;
};

static void end(struct job *job, const struct rank_process *rank, enum ending ending, int detail)
{
    if (job->ending == ENDED_WELL) {
        job->ending = ending;
        job->detail = detail;
        job->ended = rank;
    }
}

static _Noreturn void become_rank(const struct job *job, unsigned index, int output)
{
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setlinebuf(stdout);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    enum role role = index == 0 ? FIRST_OF_TWO : SECOND_OF_TWO;
    rank_run(job->trial, job->library, job->remote != NULL ? WITH_ANOTHER_NODE : role,
             job->ranks[index].report, job->ranks[1 - index].report);
}

static void start_rank(struct job *job, unsigned index)
{
    struct rank_process *rank = &job->ranks[index];
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        end(job, rank, NOT_STARTED, errno);
        return;
    }
    fflush(NULL);
    pid_t pid = process_fork();
    if (pid == 0) {
        become_rank(job, index, ends[1]);
    }
    if (pid < 0) {
        end(job, rank, NOT_STARTED, errno);
    }
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    rank->output = ends[0];
    rank->pid = pid > 0 ? pid : 0;
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL ||
           signal == SIGFPE || signal == SIGTRAP;
}

static void judge_exit(struct job *job, const struct rank_process *rank, int status)
{
    if (rank->report->finished) {
        return;
    }
    if (rank->report->fault != FAULT_NONE) {
        end(job, rank, GAVE_UP, 0);
    } else if (WIFSIGNALED(status)) {
        end(job, rank, is_crash(WTERMSIG(status)) ? CRASHED : KILLED, WTERMSIG(status));
    } else {
        end(job, rank, EXITED, WEXITSTATUS(status));
    }
}

/* Waits for one tick, or until a rank writes or ends. */
static void listen_to_ranks(struct job *job)
{
    struct pollfd outputs[2];
    for (unsigned i = 0; i < job->rank_count; i++) {
        const struct rank_process *rank = &job->ranks[i];
        outputs[i] = (struct pollfd){.fd = rank->pid != 0 ? rank->output : -1, .events = POLLIN};
    }
    poll(outputs, job->rank_count, TICK_MS);
    for (unsigned i = 0; i < job->rank_count; i++) {
        struct rank_process *rank = &job->ranks[i];
        int status = 0;
        if (rank->pid == 0) {
            continue;
        }
        if (!words_read(&rank->words, rank->output)) {
            usleep(500); /* its descriptors close a moment before it can be collected */
        }
        if (waitpid(rank->pid, &status, WNOHANG) == rank->pid) {
            rank->pid = 0;
            judge_exit(job, rank, status);
        }
    }
}

/* A rank that has finished is ahead of any that has not, whichever step it finished at. */
static unsigned steps_taken(const struct rank_process *rank)
{
    return rank->report->finished ? STEP_COUNT : rank->report->step;
}

/* The running rank that is furthest behind, or NULL if none is running. */
static struct rank_process *hindmost(struct job *job)
{
    struct rank_process *found = NULL;
    for (unsigned i = 0; i < job->rank_count; i++) {
        struct rank_process *rank = &job->ranks[i];
        if (rank->pid != 0 && (found == NULL || steps_taken(rank) < steps_taken(found))) {
            found = rank;
        }
    }
    return found;
}

/* Adds the last tick to the stall, but only the part in which no rank was short of CPU. */
static void account_stall(struct job *job, struct stall *stall)
{
    uint64_t now_ns = clock_ns();
    uint64_t passed_ns = now_ns - stall->last_ns;
    unsigned progress = job->ranks[0].report->progress + job->ranks[1].report->progress;
    if (passed_ns < TICK_MS * NS_PER_MS) {
        return;
    }
    /* At most two ticks count, since a longer gap means that this process was short of CPU too. */
    uint64_t fair_ns = passed_ns < NS_PER_MS * 2 * TICK_MS ? passed_ns : NS_PER_MS * 2 * TICK_MS;
    for (unsigned i = 0; i < job->rank_count && progress == stall->progress; i++) {
        struct rank_process *rank = &job->ranks[i];
        if (rank->pid != 0) {
            fair_ns = cpu_time_granted(rank->pid, &rank->cpu_ns, fair_ns);
        }
    }
    stall->counted_ns = progress == stall->progress ? stall->counted_ns + fair_ns : 0;
    stall->progress = progress;
    stall->last_ns = now_ns;
}

static uint64_t patience_ns(const struct job *job, const struct report *slowest)
{
    if (slowest->finished) {
        return LINGER_MAX_MS * NS_PER_MS;
    }
    bool setting_up = slowest->operation < STEP_ENDPOINT;
    return job->trial->patience_ms * NS_PER_MS * (setting_up ? SETUP_PATIENCE_FACTOR : 1);
}

/*
 * Exchanges addresses with the other node. Returns true if it did, and the job's deadline then
 * starts again.
 */
static bool trade_with_remote(struct job *job)
{
    const struct report *ours = job->ranks[0].report;
    struct report *theirs = job->ranks[1].report;
    if (job->remote == NULL || !ours->has_address || theirs->has_address) {
        return false;
    }
    if (job->remote->trade(job->remote, &ours->address, &theirs->address)) {
        theirs->has_address = true;
    } else {
        end(job, &job->ranks[0], ABANDONED, 0);
    }
    return true;
}

static void watch(struct job *job)
{
    uint64_t start_ns = clock_ns();
    struct stall stall = {.last_ns = start_ns};
    const struct rank_process *slowest = NULL;
    while (job->ending == ENDED_WELL && (slowest = hindmost(job)) != NULL) {
        bool hung = stall.counted_ns >= patience_ns(job, slowest->report);
        if (hung || clock_ns() - start_ns >= job->trial->timeout_ms * NS_PER_MS) {
            if (!slowest->report->finished) {
                job->patience_spent_ms = patience_ns(job, slowest->report) / NS_PER_MS;
                end(job, slowest, hung ? HUNG : TIMED_OUT, 0);
            }
            return;
        }
        listen_to_ranks(job);
        account_stall(job, &stall);
        if (job->ending == ENDED_WELL && trade_with_remote(job)) {
            start_ns = clock_ns();
            stall = (struct stall){.last_ns = start_ns};
        }
    }
}

static void stop_ranks(struct job *job)
{
    for (unsigned i = 0; i < job->rank_count; i++) {
        if (job->ranks[i].pid != 0) {
            kill(job->ranks[i].pid, SIGKILL);
        }
    }
    for (unsigned i = 0; i < job->rank_count; i++) {
        struct rank_process *rank = &job->ranks[i];
        int status = 0;
        /* A rank that was being killed from outside can make the other fail first. */
        if (rank->pid != 0 && process_collect(rank->pid, &status) && WIFSIGNALED(status) &&
            WTERMSIG(status) != SIGKILL && !is_crash(WTERMSIG(status))) {
            job->ending = KILLED;
            job->detail = WTERMSIG(status);
        }
        if (rank->output >= 0) {
            words_read(&rank->words, rank->output);
            words_finish(&rank->words);
            close(rank->output);
        }
    }
}

void job_run(struct job *job, const struct trial *trial, struct remote *remote)
{
    uint64_t start_ns = clock_ns();
    struct report *reports =
        mmap(NULL, 2 * sizeof *reports, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reports == MAP_FAILED) {
        perror("belfry try: cannot map memory");
        exit(EXIT_FAILURE);
    }
    *job = (struct job){
        .trial = trial,
        .remote = remote,
        .rank_count = remote != NULL ? 1 : 2,
        .ranks = {{.report = &reports[0], .output = -1}, {.report = &reports[1], .output = -1}},
        .ended = &job->ranks[0],
    };
    if (!library_find(trial->ucx, job->library)) {
        reports->fault = FAULT_NO_UCX;
        text_format(reports->failure, sizeof reports->failure, "no libucp.so.0 belongs to %s",
                    trial->ucx);
        end(job, &job->ranks[0], GAVE_UP, 0);
    }
    for (unsigned i = 0; i < job->rank_count && job->ending == ENDED_WELL; i++) {
        start_rank(job, i);
    }
    watch(job);
    stop_ranks(job);
    job->duration_ns = clock_ns() - start_ns;
}
