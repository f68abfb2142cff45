#include "result/diagnosis.h"

#include "result/machine.h"

#include <signal.h>
#include <string.h>

#define MIB (1LL << 20)

/* Measured with UCX 1.22 and one card. LockedMemory.java has the first figure too. */
#define ENOUGH_LOCKED_BYTES (256 * MIB)
#define SHM_BYTES_PER_RANK (9 * MIB / 2)
#define SEGMENTS_PER_RANK 2LL

const char *const GRADE_NAMES[] = {"passed", "failed", "inconclusive", "skipped", NULL};

static const char INSTALL_FIX[] =
    "Take UCX's libraries from one install, and libibverbs with its mlx5 provider from one "
    "(ibverbs-providers on Debian, libibverbs on Enterprise Linux). Look in LD_LIBRARY_PATH and "
    "the loaded modules for a second copy.";
static const char SHM_FIX[] =
    "Give /dev/shm more room: --shm-size for Docker, or an emptyDir with medium Memory in a pod.";
static const char SEGMENTS_FIX[] =
    "Remove the segments of dead jobs (ipcs -m lists them), or raise kernel.shmmni with sysctl.";

/* Everything that is known about how the job ended. */
struct evidence {
    const struct job *job;
    const struct report *report;
    struct words words; /* of both ranks */
    struct machine machine;
    char story[MESSAGE_BYTES]; /* what happened, as whole sentences */
};

void diagnosis_add(struct diagnosis *diagnosis, enum grade grade, const char *code, const char *fix,
                   const char *format, ...)
{
    bool decides = grade != PASSED && diagnosis->grade == PASSED;
    if (diagnosis->finding_count == MAX_FINDINGS) {
        if (!decides) {
            return;
        }
        diagnosis->finding_count--;
    }
    struct finding *finding = &diagnosis->findings[diagnosis->finding_count++];
    if (decides) {
        diagnosis->grade = grade;
        *finding = diagnosis->findings[0];
        finding = &diagnosis->findings[0];
    }
    *finding = (struct finding){.code = code, .is_error = grade == FAILED, .fix = fix};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
}

void describe_lanes(const struct pass *pass, char *out, size_t size)
{
    out[0] = '\0';
    for (unsigned i = 0; i < pass->lane_count; i++) {
        char name[sizeof(struct lane) + 1];
        size_t used = strlen(out);
        text_format(name, sizeof name, "%s/%s", pass->lanes[i].transport, pass->lanes[i].device);
        if (strstr(out, name) == NULL) {
            text_format(out + used, size - used, "%s%s", used > 0 ? ", " : "", name);
        }
    }
}

static void describe_ending(const struct evidence *evidence, char *out, size_t size)
{
    const struct job *job = evidence->job;
    if (job->ending == HUNG) {
        text_format(out, size, "it hung, with no operation completed for %g s",
                    (double)job->patience_spent_ms / 1000);
    } else if (job->ending == CRASHED) {
        text_format(out, size, "it died of signal %d (%s)", job->detail, strsignal(job->detail));
    } else if (job->ending == EXITED) {
        text_format(out, size, "it exited with status %d", job->detail);
    } else {
        text_format(out, size, "%s", evidence->report->failure);
    }
}

static void tell_story(struct evidence *evidence, const char *said)
{
    const struct report *report = evidence->report;
    char within[64] = "";
    char lanes[256] = "";
    char ending[sizeof report->failure];
    if (report->operation != report->step) {
        text_format(within, sizeof within, " (%s)", STEP_NAMES[report->operation]);
    }
    if (report->pass_count > 0 && report->step != STEP_SHM) {
        const struct pass *pass = &report->passes[report->pass_count - 1];
        describe_lanes(pass, lanes, sizeof lanes);
        if (lanes[0] == '\0') {
            text_format(lanes, sizeof lanes, "%s", pass->rail);
        }
    }
    describe_ending(evidence, ending, sizeof ending);
    text_format(evidence->story, sizeof evidence->story,
                "A job%s%s failed at step %s%s%s%s: %s.%s%s%s",
                report->version[0] != '\0' ? " under UCX " : "", report->version,
                STEP_NAMES[report->step], within, lanes[0] != '\0' ? " on " : "", lanes, ending,
                said[0] != '\0' ? " UCX said \"" : "", said, said[0] != '\0' ? "\"." : "");
}

/*
 * Explains an ending that proves nothing about UCX or the node. Returns false if this is not one.
 */
static bool explain_no_answer(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct job *job = evidence->job;
    const struct report *report = evidence->report;
    if (job->ending == KILLED) {
        diagnosis_add(diagnosis, INCONCLUSIVE, "worker_killed",
                      "Run again. If nobody ended it, look for the OOM killer in the kernel log.",
                      "The trial job was ended from outside at step %s, by signal %d (%s).",
                      STEP_NAMES[report->step], job->detail, strsignal(job->detail));
    } else if (job->ending == TIMED_OUT) {
        diagnosis_add(diagnosis, INCONCLUSIVE, "run_timeout",
                      "Run again when the node is less busy, or give it more time.",
                      "The trial job had got only to step %s after %g s, and had not hung.",
                      STEP_NAMES[report->step], (double)job->trial->timeout_ms / 1000);
    } else if (job->ending == ABANDONED) {
        diagnosis_add(diagnosis, INCONCLUSIVE, "run_timeout", "See what the other node reports.",
                      "No address came from the other node.");
    } else if (job->ending == NOT_STARTED || report->fault == FAULT_NO_RESOURCES) {
        diagnosis_add(diagnosis, INCONCLUSIVE, "setup_failed",
                      "Check the limits on processes, open files and memory, and run again.",
                      "The trial job could not run: %s.",
                      job->ending == NOT_STARTED ? strerror(job->detail) : report->failure);
    } else if (report->fault == FAULT_NO_UCX) {
        diagnosis_add(
            diagnosis, SKIPPED, "ucx_unavailable",
            job->trial->for_others
                ? "Install the UCX that jobs use, or name its ucx_info in belfry.ucx.info."
                : "Load the job's modules first, or name its UCX with --ucx.",
            "There is no UCX to run the trial job with: %s.", report->failure);
    }
    return diagnosis->grade != PASSED;
}

/* Finds two of UCX's core libraries that were loaded from different directories, if any were. */
static bool find_mixture(const struct report *report, const char **first, const char **second)
{
    *first = NULL;
    for (unsigned i = 0; i < report->libraries.count; i++) {
        const char *path = report->libraries.names[i];
        const char *name = basename(path);
        if (strncmp(name, "libuc", strlen("libuc")) != 0 || name[strlen("libucp")] == '_') {
            continue;
        }
        *first = *first != NULL ? *first : path;
        if (basename(*first) - *first != name - path ||
            strncmp(*first, path, (size_t)(name - path)) != 0) {
            *second = path;
            return true;
        }
    }
    return false;
}

static bool explain_install(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const char *first = NULL;
    const char *second = NULL;
    const char *complaint = evidence->words.broken_install;
    /* libibverbs also complains of providers for other makers' cards, which do a job no harm. */
    bool harmless = strstr(complaint, "libibverbs") != NULL && evidence->report->rails.count > 0;
    if (find_mixture(evidence->report, &first, &second)) {
        diagnosis_add(diagnosis, FAILED, "ucx_install_broken", INSTALL_FIX,
                      "%s It had loaded libraries from two installs: %s and %s.", evidence->story,
                      first, second);
    } else if (evidence->report->unloaded_module[0] != '\0' && evidence->report->rails.count > 0 &&
               diagnosis->rejected_key[0] == '\0') {
        diagnosis_add(diagnosis, FAILED, "ucx_install_broken", INSTALL_FIX, "%s. %s",
                      evidence->report->unloaded_module, evidence->story);
    } else if (evidence->report->fault == FAULT_BROKEN_INSTALL ||
               (complaint[0] != '\0' && !harmless)) {
        bool quoted = strstr(evidence->story, complaint) != NULL;
        diagnosis_add(diagnosis, FAILED, "ucx_install_broken", INSTALL_FIX, "%s%s%s",
                      evidence->story,
                      quoted ? "" : " Before that came: ", quoted ? "" : complaint);
    }
    return diagnosis->grade != PASSED;
}

/*
 * At times a rank with a peer on another node has two workers open, where a job has one. Running
 * short only then does not show that a job would.
 */
static void explain_memlock(struct diagnosis *diagnosis, const struct evidence *evidence,
                            enum grade grade)
{
    bool two_workers = evidence->report->has_second_worker;
    diagnosis_add(
        diagnosis, two_workers ? INCONCLUSIVE : grade, "memlock_limit",
        "Lift the limit: LimitMEMLOCK=infinity in the unit that starts it (slurmd's, "
        "for a Slurm job), --ulimit memlock=-1 for Docker, IPC_LOCK for a pod, or "
        "memlock in limits.conf.",
        "This process may lock only %lld KiB, and a job on one card needs %lld MiB or more. %s%s",
        evidence->machine.memlock_bytes / 1024, ENOUGH_LOCKED_BYTES / MIB,
        two_workers ? "Between nodes the trial locks more than a job does. " : "", evidence->story);
}

/* The agent's limits are not those of the jobs that it speaks for, so they prove nothing. */
static bool explain_limits(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct machine *machine = &evidence->machine;
    const struct job *job = evidence->job;
    enum grade grade = job->trial->for_others ? INCONCLUSIVE : FAILED;
    bool shm_trouble = evidence->words.shared_memory[0] != '\0' ||
                       (job->ending == CRASHED && job->detail == SIGBUS);
    /*
     * The ranks have exited and freed their shared memory, so what is free now is what they had to
     * share. Allow for one rank more, as a margin.
     */
    long long ranks = job->rank_count + 1;
    if (evidence->words.locked_memory[0] != '\0' && machine->memlock_bytes >= 0) {
        explain_memlock(diagnosis, evidence, grade);
    } else if (evidence->words.doorbell_pages[0] != '\0') {
        /* This is no fault of the node: other jobs hold the pages, and will give them back. */
        diagnosis_add(diagnosis, INCONCLUSIVE, "uar_exhausted",
                      "Run again when fewer processes hold the card, or raise the firmware's "
                      "PF_LOG_BAR_SIZE.",
                      "The card has no doorbell page left. %s", evidence->story);
    } else if (shm_trouble && machine->free_segments >= 0 &&
               machine->free_segments < ranks * SEGMENTS_PER_RANK) {
        diagnosis_add(diagnosis, grade, "shared_memory_limit", SEGMENTS_FIX,
                      "kernel.shmmni leaves %lld shared memory segments, and a rank takes %lld. %s",
                      machine->free_segments, SEGMENTS_PER_RANK, evidence->story);
    } else if (shm_trouble && machine->shm_free_bytes >= 0 &&
               machine->shm_free_bytes < ranks * SHM_BYTES_PER_RANK) {
        diagnosis_add(diagnosis, grade, "shared_memory_limit", SHM_FIX,
                      "/dev/shm has %lld KiB free, and a rank takes about %lld. %s",
                      machine->shm_free_bytes / 1024, SHM_BYTES_PER_RANK / 1024, evidence->story);
    }
    return diagnosis->grade != PASSED;
}

static bool explain_no_card(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct machine *machine = &evidence->machine;
    bool lists_none = evidence->report->step == STEP_INIT;
    if (lists_none && machine->cards == 0 && diagnosis->rejected_key[0] == '\0') {
        diagnosis_add(diagnosis, INCONCLUSIVE, "no_device",
                      "On a node with cards, check that mlx5_ib is loaded. In a pod, ask for the "
                      "RDMA device plugin's resource.",
                      "There is no RDMA card here: /sys/class/infiniband lists none.");
    } else if (lists_none && machine->cards > 0 && machine->active_ports == 0) {
        diagnosis_add(diagnosis, FAILED, "ucx_no_rdma",
                      "Check the cable, the switch and the subnet manager.",
                      "No port of this node's cards is active, so a job cannot use them.");
    }
    return diagnosis->grade != PASSED;
}

static const char *general_fix(const struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct report *report = evidence->report;
    if (diagnosis->rejected_key[0] != '\0') {
        return "Correct or remove the setting that UCX names. belfry explain shows where it is "
               "set.";
    }
    if (report->fault == FAULT_NO_RDMA && report->step > STEP_INIT &&
        evidence->job->remote != NULL) {
        return "UCX sees no RDMA path between the two. Check that their ports are in one partition "
               "and subnet, and that UCX_TLS and UCX_NET_DEVICES leave them something in common.";
    }
    if (report->fault == FAULT_NO_RDMA && report->step == STEP_INIT &&
        strstr(report->failure, "UCX_TLS") == NULL) {
        return "Check that this user can open /dev/infiniband/uverbs*, and that a container is "
               "given those devices. ibv_devinfo must list the cards.";
    }
    if (report->operation == STEP_FENCE && strstr(report->failure, "returned") != NULL) {
        return "UCX's strong fence needs DEVX. Leave UCX_IB_MLX5_DEVX at its default or, where "
               "DEVX must be off, set UCX_FENCE_MODE=weak as well.";
    }
    if (strstr(diagnosis->said, "num_tls") != NULL) {
        return "This UCX cannot count so many transports. Name fewer cards in UCX_NET_DEVICES, or "
               "use a later UCX.";
    }
    if (evidence->job->remote != NULL) {
        return "Run belfry try on each node alone. If both pass, make their UCX settings agree "
               "(belfry compare), and check the fabric between them.";
    }
    return "Run it again with fewer of the UCX_ settings to find the one at fault; belfry explain "
           "lists them. If it fails with none, belfry probe tells whether the card works without "
           "UCX.";
}

static void explain_failure(struct diagnosis *diagnosis, struct evidence *evidence)
{
    const struct report *report = evidence->report;
    char variable[256];
    bool log_unwritable =
        report->step == STEP_LOAD && strstr(diagnosis->said, "for writing") != NULL;
    text_format(diagnosis->rejected_key, sizeof diagnosis->rejected_key, "%s",
                log_unwritable ? "LOG_FILE" : evidence->words.rejected_key);
    tell_story(evidence, diagnosis->said);
    if (explain_no_card(diagnosis, evidence) || explain_install(diagnosis, evidence) ||
        explain_limits(diagnosis, evidence)) {
        return;
    }
    const char *code = report->step <= STEP_ENDPOINT ? "ucx_cannot_start" : "ucx_traffic_failed";
    code = report->fault == FAULT_NO_RDMA ? "ucx_no_rdma" : code;
    if (diagnosis->rejected_key[0] == '\0' &&
        machine_bad_mlx5_variable(variable, sizeof variable)) {
        diagnosis_add(diagnosis, FAILED, code, "Unset the variable.", "%s. %s", variable,
                      evidence->story);
    } else {
        diagnosis_add(diagnosis, FAILED, code, general_fix(diagnosis, evidence), "%s%s",
                      evidence->story,
                      report->fault == FAULT_NO_RDMA ? " Jobs would not use the cards." : "");
    }
}

/* Warns of problems that this small job survived, but that may stop or slow a real one. */
static void add_warnings(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct machine *machine = &evidence->machine;
    const char *first = NULL;
    const char *second = NULL;
    if (evidence->report->no_rdma_by_choice[0] != '\0') {
        diagnosis_add(diagnosis, PASSED, "ucx_no_rdma",
                      "If that is not meant, let it name an RDMA transport and a card.",
                      "With %s, jobs do not use the cards.", evidence->report->no_rdma_by_choice);
    }
    if (find_mixture(evidence->report, &first, &second)) {
        diagnosis_add(diagnosis, PASSED, "ucx_install_broken", INSTALL_FIX,
                      "The job loaded libraries from two installs: %s and %s.", first, second);
    }
    if (evidence->report->unloaded_module[0] != '\0' && evidence->report->rails.count > 0) {
        diagnosis_add(diagnosis, PASSED, "ucx_install_broken", INSTALL_FIX,
                      "%s. Jobs get only the slower transports of plain verbs.",
                      evidence->report->unloaded_module);
    }
    if (evidence->job->trial->for_others) {
        return;
    }
    if (machine->shm_free_bytes >= 0 &&
        machine->shm_free_bytes < machine->cores * SHM_BYTES_PER_RANK) {
        diagnosis_add(
            diagnosis, PASSED, "shared_memory_limit", SHM_FIX,
            "/dev/shm has %lld KiB free, which is enough for %lld ranks on these %u cores.",
            machine->shm_free_bytes / 1024, machine->shm_free_bytes / SHM_BYTES_PER_RANK,
            machine->cores);
    }
    if (machine->free_segments >= 0 &&
        machine->free_segments < machine->cores * SEGMENTS_PER_RANK) {
        diagnosis_add(diagnosis, PASSED, "shared_memory_limit", SEGMENTS_FIX,
                      "kernel.shmmni leaves %lld segments, which is enough for %lld ranks on these "
                      "%u cores.",
                      machine->free_segments, machine->free_segments / SEGMENTS_PER_RANK,
                      machine->cores);
    }
}

static void fill_in(char own[SAYING_BYTES], const char other[SAYING_BYTES])
{
    if (own[0] == '\0') {
        memcpy(own, other, SAYING_BYTES);
    }
}

/*
 * The output of both ranks together, since one often hangs on an error that the other has printed.
 */
static struct words words_of_both(const struct job *job)
{
    struct words words = job->ended->words;
    const struct words *other = &job->ranks[job->ended == &job->ranks[0]].words;
    fill_in(words.last_warning, other->last_warning);
    fill_in(words.first_error, other->first_error);
    fill_in(words.last_error, other->last_error);
    fill_in(words.locked_memory, other->locked_memory);
    fill_in(words.shared_memory, other->shared_memory);
    return words;
}

void diagnose(struct diagnosis *diagnosis, const struct job *job)
{
    struct evidence evidence = {job, job->ended->report, words_of_both(job), machine_read(), ""};
    *diagnosis = (struct diagnosis){.simulated = evidence.machine.simulated,
                                    .revision = evidence.report->revision};
    words_summarise(&evidence.words, diagnosis->said, sizeof diagnosis->said);
    if (job->ending == ENDED_WELL) {
        add_warnings(diagnosis, &evidence);
    } else if (!explain_no_answer(diagnosis, &evidence)) {
        explain_failure(diagnosis, &evidence);
    }
}
