#include "meeting/chair.h"

#include "meeting/notes.h"
#include "result/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED = 16
};

/* A rank fails only if it is the one at fault. */
static const enum grade GRADES[] = {
    [ABSENT] = INCONCLUSIVE, [FAILED_ALONE] = FAILED, [UNTRIED] = INCONCLUSIVE,
    [CONNECTED] = PASSED,    [CUT_OFF] = FAILED,      [UNDECIDED] = INCONCLUSIVE,
};

static enum grade grade_from_digit(char digit)
{
    return digit >= '0' + PASSED && digit <= '0' + SKIPPED ? (enum grade)(digit - '0')
                                                           : INCONCLUSIVE;
}

static void read_arrival(struct chair *chair, unsigned rank, const char *text)
{
    struct attendee *attendee = &chair->attendees[rank];
    char alone = 0;
    char host[HOST_BYTES];
    if (text != NULL && sscanf(text, "%16s %c %71s", attendee->nonce, &alone, host) == 3) {
        chair->members[rank] = (struct member){.arrived = true, .alone = grade_from_digit(alone)};
        text_format(attendee->host, sizeof attendee->host, "%s", host);
        attendee->revision = strtoll(strrchr(text, ' '), NULL, 10);
    }
}

static void write_plan(const struct chair *chair, unsigned rank)
{
    const struct member *member = &chair->members[rank];
    char peers[MAX_PEERS * (HOST_BYTES + 16)] = "";
    for (unsigned i = 0; i < member->pairing_count; i++) {
        unsigned peer = member->pairings[i].peer;
        size_t used = strlen(peers);
        text_format(peers + used, sizeof peers - used, " %u %s", peer, chair->attendees[peer].host);
    }
    note_write(chair->directory, note_name("%u.plan", rank), "%s%s", chair->attendees[rank].nonce,
               peers);
}

struct chair chair_convene(int directory, unsigned count, uint32_t limit_ms)
{
    struct chair chair = {directory, count, calloc(count, sizeof *chair.members),
                          calloc(count, sizeof *chair.attendees)};
    if (chair.members == NULL || chair.attendees == NULL) {
        perror("belfry try");
        exit(EXIT_FAILURE);
    }
    struct vigil vigil = vigil_for(limit_ms);
    for (unsigned rank = 0; rank < count; rank++) {
        read_arrival(&chair, rank, note_await(directory, note_name("%u.arrival", rank), &vigil));
    }
    roster_pair(chair.members, count);
    for (unsigned rank = 0; rank < count; rank++) {
        if (chair.members[rank].arrived) {
            write_plan(&chair, rank);
        }
    }
    return chair;
}

static void read_report(struct chair *chair, unsigned rank, const char *text)
{
    struct member *member = &chair->members[rank];
    const char *reason = text != NULL ? strchr(text, ':') : NULL;
    if (reason == NULL || reason - text != member->pairing_count) {
        return;
    }
    for (unsigned i = 0; i < member->pairing_count; i++) {
        member->pairings[i].grade = grade_from_digit(text[i]);
    }
    char printable[MESSAGE_BYTES];
    text_format(printable, sizeof printable, "%s", reason + 1);
    chair->attendees[rank].reported = true;
    chair->attendees[rank].reason = printable[0] != '\0' ? strdup(printable) : NULL;
}

void chair_judge(struct chair *chair, uint64_t limit_ms)
{
    struct vigil vigil = vigil_for(limit_ms);
    for (unsigned rank = 0; rank < chair->count; rank++) {
        if (chair->members[rank].arrived) {
            read_report(chair, rank,
                        note_await(chair->directory, note_name("%u.report", rank), &vigil));
        }
    }
    roster_judge(chair->members, chair->count);
}

static const char *reason_of(const struct chair *chair, unsigned rank)
{
    const struct attendee *attendee = &chair->attendees[rank];
    enum standing standing = chair->members[rank].standing;
    if (standing == CONNECTED) {
        return NULL;
    }
    if (standing == ABSENT) {
        return "It never arrived.";
    }
    if (!attendee->reported) {
        return "It arrived, and then never reported.";
    }
    if (attendee->reason != NULL) {
        return attendee->reason;
    }
    return standing == CUT_OFF ? "It reaches only ranks that are cut off from the rest."
                               : "It passed alone, and nothing shows that it reaches the rest.";
}

static bool is_at_fault(const struct chair *chair, unsigned rank)
{
    return GRADES[chair->members[rank].standing] == FAILED;
}

static bool is_absent(const struct chair *chair, unsigned rank)
{
    return chair->members[rank].standing == ABSENT;
}

static bool is_unproved(const struct chair *chair, unsigned rank)
{
    return GRADES[chair->members[rank].standing] == INCONCLUSIVE && !is_absent(chair, rank);
}

/* Whether this rank and one of its peers both reach the other ranks, but not each other. */
static bool has_a_bad_path(const struct chair *chair, unsigned rank)
{
    const struct member *member = &chair->members[rank];
    for (unsigned i = 0; i < member->pairing_count && member->standing == CONNECTED; i++) {
        if (chair->members[member->pairings[i].peer].standing == CONNECTED &&
            roster_grade(chair->members, rank, &member->pairings[i]) == FAILED) {
            return true;
        }
    }
    return false;
}

static bool reads_another_revision(const struct chair *chair, unsigned rank)
{
    return !is_absent(chair, rank) &&
           chair->attendees[rank].revision != chair->attendees[0].revision;
}

/*
 * Lists the ranks that satisfy `is_true_of`, as in "3 (n3), 9 (n9) and 40 more". Returns false if
 * there are none.
 */
static bool list_ranks(const struct chair *chair,
                       bool (*is_true_of)(const struct chair *, unsigned), char out[MESSAGE_BYTES])
{
    unsigned found = 0;
    out[0] = '\0';
    for (unsigned rank = 0; rank < chair->count; rank++) {
        const char *host = chair->attendees[rank].host;
        if (is_true_of(chair, rank) && ++found <= MOST_NAMED) {
            size_t used = strlen(out);
            text_format(out + used, MESSAGE_BYTES - used, "%s%u%s%s%s", used > 0 ? ", " : "", rank,
                        host[0] != '\0' ? " (" : "", host, host[0] != '\0' ? ")" : "");
        }
    }
    if (found > MOST_NAMED) {
        size_t used = strlen(out);
        text_format(out + used, MESSAGE_BYTES - used, " and %u more", found - MOST_NAMED);
    }
    return found > 0;
}

bool chair_diagnose(const struct chair *chair, struct diagnosis *diagnosis)
{
    static const struct {
        bool (*is_true_of)(const struct chair *chair, unsigned rank);
        bool stops_jobs;
        const char *code;
        const char *label;
        const char *fix;
    } TROUBLES[] = {
        {is_at_fault, true, "peer_unreachable", "Ranks at fault",
         "Keep jobs off those nodes. belfry peer, between one of them and a good node, names the "
         "rail and what differs."},
        {is_absent, true, "run_timeout", "Ranks that never arrived",
         "Check that the launcher started them and that they share this directory, or raise "
         "--timeout."},
        {is_unproved, true, "unverified", "Ranks that are neither proved nor at fault",
         "See what each reports. It takes three ranks to tell which of two is at fault."},
        {has_a_bad_path, true, "peer_unreachable",
         "Ranks that each reach the rest, and failed with one another",
         "Run it again. If the same pairs fail, look at the switches between them."},
        {reads_another_revision, false, "file_not_read",
         "Ranks that read another Belfry revision than rank 0",
         "Revisions are numbered on each node. belfry compare shows whether the settings differ."},
    };
    bool all_well = true;
    for (size_t i = 0; i < COUNT_OF(TROUBLES); i++) {
        char ranks[MESSAGE_BYTES];
        if (list_ranks(chair, TROUBLES[i].is_true_of, ranks)) {
            diagnosis_add(diagnosis, PASSED, TROUBLES[i].code, TROUBLES[i].fix, "%s: %s.",
                          TROUBLES[i].label, ranks);
            all_well = all_well && !TROUBLES[i].stops_jobs;
        }
    }
    return all_well;
}

void chair_print_members(const struct chair *chair)
{
    json_open("ranks", '[');
    for (unsigned rank = 0; rank < chair->count; rank++) {
        json_open(NULL, '{');
        json_number("rank", rank);
        json_text("host", chair->attendees[rank].host);
        json_text("outcome", GRADE_NAMES[GRADES[chair->members[rank].standing]]);
        json_text("reason", reason_of(chair, rank));
        json_close('}');
    }
    json_close(']');
}

void chair_print_summary(const struct chair *chair)
{
    unsigned passed = 0;
    for (unsigned rank = 0; rank < chair->count; rank++) {
        passed += chair->members[rank].standing == CONNECTED;
    }
    printf("%u of %u ranks passed\n", passed, chair->count);
    for (unsigned rank = 0; rank < chair->count; rank++) {
        const char *host = chair->attendees[rank].host;
        if (reason_of(chair, rank) != NULL) {
            printf("  rank %u%s%s %s: %s\n", rank, host[0] != '\0' ? " on " : "", host,
                   GRADE_NAMES[GRADES[chair->members[rank].standing]], reason_of(chair, rank));
        }
    }
}

void chair_dismiss(struct chair *chair)
{
    for (unsigned rank = 0; rank < chair->count; rank++) {
        if (rank > 0 && chair->attendees[rank].reported) {
            note_write(chair->directory, note_name("%u.standing", rank), "%d",
                       (int)chair->members[rank].standing);
        }
        free(chair->attendees[rank].reason);
    }
    free(chair->members);
    free(chair->attendees);
}
