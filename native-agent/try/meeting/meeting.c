#include "meeting/meeting.h"

#include "address.h"
#include "meeting/chair.h"
#include "meeting/launcher.h"
#include "meeting/notes.h"
#include "result/json.h"
#include "result/print.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEX_DIGITS "0123456789abcdef"

enum {
    /* A longer wait than within a node, since a rank cannot see that its peer is short of CPU. */
    PEER_PATIENCE_MS = 5000
};

struct peer {
    struct remote remote; /* first, so that a remote can be cast to its peer */
    const struct meeting *meeting;
    unsigned rank;
    char host[HOST_BYTES];
    struct job job;
    enum grade grade;
};

struct meeting {
    const struct options *options;
    struct seat seat;
    char host[HOST_BYTES];
    char nonce[NONCE_BYTES];
    int shared; /* DIR */
    struct note_name current;
    char name[NONCE_BYTES];
    int directory; /* DIR/name */

    struct job job;
    struct diagnosis diagnosis;
    struct trial peer_trial;
    unsigned peer_count;
    struct peer peers[MAX_PEERS];

    /* The peer with which the run went worst, or NULL if all passed, and that run's diagnosis. */
    const struct peer *troubled;
    struct diagnosis trouble;
};

static _Noreturn void refuse_directory(const struct meeting *meeting)
{
    options_refuse(meeting->options,
                   "--meet needs a directory that every rank can write, and '%.300s' gives: %s.",
                   meeting->options->meeting_directory, strerror(errno));
}

static void find_host(char host[HOST_BYTES])
{
    char name[HOST_NAME_MAX + 1] = "";
    const char *slurm_name = getenv("SLURMD_NODENAME");
    gethostname(name, sizeof name - 1);
    text_format(host, HOST_BYTES, "%s", slurm_name != NULL ? slurm_name : name);
    host[strcspn(host, " ")] = '\0';
    if (host[0] == '\0') {
        text_format(host, HOST_BYTES, "unnamed");
    }
}

static void open_shared(struct meeting *meeting)
{
    const char *path = meeting->options->meeting_directory;
    uint64_t random = 0;
    if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST) {
        refuse_directory(meeting);
    }
    meeting->shared = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (meeting->shared < 0 || faccessat(meeting->shared, ".", W_OK, 0) != 0 ||
        getrandom(&random, sizeof random, 0) != sizeof random) {
        refuse_directory(meeting);
    }
    text_format(meeting->nonce, sizeof meeting->nonce, "%016" PRIx64, random);
    /* The user's number is in the name, since in a directory such as /tmp nobody can replace
     * another's file. */
    meeting->current = note_name("current.%u%s%s", (unsigned)getuid(),
                                 meeting->seat.job[0] != '\0' ? "." : "", meeting->seat.job);
    meeting->directory = -1;
}

static void leave(struct meeting *meeting)
{
    static const char *const KINDS[] = {"arrival", "plan", "report", "standing"};
    if (meeting->directory < 0) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        note_remove(meeting->directory, note_name("%u.%s", meeting->seat.rank, KINDS[i]));
    }
    for (unsigned i = 0; i < meeting->peer_count; i++) {
        note_remove(meeting->directory,
                    note_name("%u-%u.address", meeting->seat.rank, meeting->peers[i].rank));
    }
    close(meeting->directory);
    meeting->directory = -1;
}

static bool enter(struct meeting *meeting, const char *name)
{
    leave(meeting);
    text_format(meeting->name, sizeof meeting->name, "%s", name);
    meeting->directory = openat(meeting->shared, meeting->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (meeting->directory >= 0 &&
        note_write(meeting->directory, note_name("%u.arrival", meeting->seat.rank), "%s %d %s %lld",
                   meeting->nonce, (int)meeting->diagnosis.grade, meeting->host,
                   meeting->diagnosis.revision)) {
        return true;
    }
    meeting->name[0] = '\0';
    return false;
}

static struct chair convene(struct meeting *meeting)
{
    if (mkdirat(meeting->shared, meeting->nonce, S_IRWXU) != 0 || !enter(meeting, meeting->nonce) ||
        !note_write(meeting->shared, meeting->current, "%s", meeting->nonce)) {
        refuse_directory(meeting);
    }
    return chair_convene(meeting->directory, meeting->seat.ranks,
                         meeting->options->trial.timeout_ms);
}

static bool read_plan(struct meeting *meeting)
{
    char *rest = note_read(meeting->directory, note_name("%u.plan", meeting->seat.rank));
    if (rest == NULL || strcmp(strsep(&rest, " "), meeting->nonce) != 0) {
        return false;
    }
    while (rest != NULL && meeting->peer_count < MAX_PEERS) {
        struct peer *peer = &meeting->peers[meeting->peer_count++];
        peer->rank = (unsigned)strtoul(strsep(&rest, " "), NULL, 10);
        text_format(peer->host, sizeof peer->host, "%s", rest != NULL ? strsep(&rest, " ") : "");
    }
    return true;
}

/*
 * Waits for twice the timeout: rank 0 may itself arrive one timeout late, and then waits one more
 * for the last rank.
 */
static bool await_plan(struct meeting *meeting)
{
    struct vigil vigil = vigil_for(2 * (uint64_t)meeting->options->trial.timeout_ms + 1000);
    do {
        const char *current = note_read(meeting->shared, meeting->current);
        if (current != NULL && strspn(current, HEX_DIGITS) == NONCE_BYTES - 1 &&
            strcmp(current, meeting->name) != 0) {
            enter(meeting, current);
        }
        if (meeting->directory >= 0 && read_plan(meeting)) {
            return true;
        }
    } while (vigil_continue(&vigil));
    return false;
}

static bool trade_through_notes(struct remote *remote, const struct address *ours,
                                struct address *theirs)
{
    static char text[ADDRESS_TEXT_BYTES];
    const struct peer *peer = (const struct peer *)remote;
    const struct meeting *meeting = peer->meeting;
    unsigned rank = meeting->seat.rank;
    struct vigil vigil = vigil_for(meeting->options->trial.timeout_ms);
    address_to_text(ours, text);
    if (!note_write(meeting->directory, note_name("%u-%u.address", rank, peer->rank), "%s", text)) {
        return false;
    }
    const char *answer =
        note_await(meeting->directory, note_name("%u-%u.address", peer->rank, rank), &vigil);
    return answer != NULL && address_from_text(theirs, answer);
}

static void run_with(struct meeting *meeting, struct peer *peer)
{
    struct job *job = &peer->job;
    static struct diagnosis diagnosis;
    peer->remote.trade = trade_through_notes;
    peer->meeting = meeting;
    job_run(job, &meeting->peer_trial, &peer->remote);
    diagnose(&diagnosis, job);
    peer->grade = diagnosis.grade;
    if (!job->ranks[0].report->has_address || job->ending == ABANDONED) {
        /*
         * Withdraw this rank's address, so that the peer neither waits for one nor connects to a
         * worker that has gone.
         */
        note_write(meeting->directory, note_name("%u-%u.address", meeting->seat.rank, peer->rank),
                   "none");
    }
    const struct peer *worst = meeting->troubled;
    if (peer->grade != PASSED &&
        (worst == NULL || (worst->grade != FAILED && peer->grade == FAILED))) {
        meeting->troubled = peer;
        meeting->trouble = diagnosis;
    }
}

static void describe_trouble(const struct meeting *meeting, char out[MESSAGE_BYTES])
{
    const struct peer *peer = meeting->troubled;
    if (peer != NULL) {
        text_format(out, MESSAGE_BYTES, "With rank %u on %s: %s", peer->rank, peer->host,
                    meeting->trouble.findings[0].message);
    } else {
        text_format(out, MESSAGE_BYTES, "%s",
                    meeting->diagnosis.grade != PASSED ? meeting->diagnosis.findings[0].message
                                                       : "");
    }
}

/*
 * A rank that is killed or runs short of a resource leaves its peer to hang. It reports that run as
 * skipped, so that rank 0 does not count the peer's hang as a failure of the pair.
 */
static enum grade grade_to_report(const struct peer *peer)
{
    bool was_waiting = peer->job.ending == ABANDONED || peer->job.ending == TIMED_OUT;
    return peer->grade == INCONCLUSIVE && !was_waiting ? SKIPPED : peer->grade;
}

static void run_with_peers(struct meeting *meeting)
{
    char grades[MAX_PEERS + 1] = "";
    char trouble[MESSAGE_BYTES];
    meeting->peer_trial = meeting->options->trial;
    meeting->peer_trial.patience_ms = PEER_PATIENCE_MS;
    for (unsigned i = 0; i < meeting->peer_count; i++) {
        run_with(meeting, &meeting->peers[i]);
        grades[i] = (char)('0' + grade_to_report(&meeting->peers[i]));
    }
    describe_trouble(meeting, trouble);
    note_write(meeting->directory, note_name("%u.report", meeting->seat.rank), "%s:%s", grades,
               trouble);
}

static enum standing await_standing(const struct meeting *meeting)
{
    struct vigil vigil = vigil_for(3 * (uint64_t)meeting->options->trial.timeout_ms);
    const char *text =
        note_await(meeting->directory, note_name("%u.standing", meeting->seat.rank), &vigil);
    return text != NULL ? (enum standing)strtol(text, NULL, 10) : UNTRIED;
}

/*
 * Applies rank 0's judgement to this rank's diagnosis, and returns the job to print. A rank that is
 * connected to the rest passes, even if its run with one bad peer failed.
 */
static const struct job *take_standing(struct meeting *meeting, enum standing standing)
{
    struct diagnosis *diagnosis = &meeting->diagnosis;
    char trouble[MESSAGE_BYTES];
    if (standing == CONNECTED || diagnosis->grade != PASSED) {
        return &meeting->job;
    }
    enum grade grade = standing == CUT_OFF || standing == UNDECIDED ? FAILED : INCONCLUSIVE;
    if (meeting->troubled == NULL) {
        diagnosis_add(diagnosis, grade, grade == FAILED ? "peer_unreachable" : "unverified",
                      "See what rank 0 reports.",
                      "This rank passed alone, and did not pass with the rest.");
        return &meeting->job;
    }
    describe_trouble(meeting, trouble);
    diagnosis_add(diagnosis, grade, meeting->trouble.findings[0].code,
                  meeting->trouble.findings[0].fix, "%s", trouble);
    memcpy(diagnosis->said, meeting->trouble.said, sizeof diagnosis->said);
    return &meeting->troubled->job;
}

static void print_result(const struct meeting *meeting, const struct job *job,
                         const struct chair *chair)
{
    if (!meeting->options->json) {
        printf("%s: rank %u on %s%s\n", outcome_name(job, meeting->diagnosis.grade),
               meeting->seat.rank, meeting->host,
               meeting->diagnosis.simulated ? ", simulated" : "");
        if (chair != NULL) {
            print_details(job, &meeting->diagnosis);
            chair_print_summary(chair);
        }
        print_findings(&meeting->diagnosis);
        return;
    }
    json_open(NULL, '{');
    print_members(job, &meeting->diagnosis);
    json_number("rank", meeting->seat.rank);
    json_text("host", meeting->host);
    json_open("peers", '[');
    for (unsigned i = 0; i < meeting->peer_count; i++) {
        json_open(NULL, '{');
        json_number("rank", meeting->peers[i].rank);
        json_text("host", meeting->peers[i].host);
        json_text("outcome", GRADE_NAMES[meeting->peers[i].grade]);
        json_close('}');
    }
    json_close(']');
    if (chair != NULL) {
        chair_print_members(chair);
    }
    puts("}");
}

/* Rank 0 prints before any rank ends, since a launcher may end them all when one fails. */
static bool preside(struct meeting *meeting)
{
    struct chair chair = convene(meeting);
    read_plan(meeting);
    run_with_peers(meeting);
    chair_judge(&chair, 2 * (uint64_t)meeting->options->trial.timeout_ms);
    const struct job *job = take_standing(meeting, chair.members[0].standing);
    bool all_well = chair_diagnose(&chair, &meeting->diagnosis);
    print_result(meeting, job, &chair);
    fflush(stdout);
    note_remove(meeting->shared, meeting->current);
    chair_dismiss(&chair);
    return all_well;
}

static bool attend(struct meeting *meeting)
{
    const struct job *job = &meeting->job;
    if (await_plan(meeting)) {
        run_with_peers(meeting);
        job = take_standing(meeting, await_standing(meeting));
    } else {
        diagnosis_add(
            &meeting->diagnosis, INCONCLUSIVE, "run_timeout",
            "Check that every rank has the same directory, user and --ranks and a rank of "
            "its own, or raise --timeout.",
            "Rank 0 never arrived, or had gone on without this rank.");
    }
    print_result(meeting, job, NULL);
    return meeting->diagnosis.grade == PASSED;
}

int meet(const struct options *options)
{
    static struct meeting meeting;
    meeting.options = options;
    meeting.seat = launcher_seat(options);
    find_host(meeting.host);
    open_shared(&meeting);

    job_run(&meeting.job, &options->trial, NULL);
    diagnose(&meeting.diagnosis, &meeting.job);
    diagnose_revision(&meeting.diagnosis, &meeting.job, options->published);
    bool passed = meeting.seat.rank == 0 ? preside(&meeting) : attend(&meeting);

    leave(&meeting);
    /* Only an empty directory can be removed, so the last rank to leave removes it. */
    unlinkat(meeting.shared, meeting.name, AT_REMOVEDIR);
    return passed && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
