#include "result/print.h"

#include "base/wait.h"
#include "result/json.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_TRAFFIC = 4 * MAX_RAILS
};

/* What one transport on one device carried. */
struct traffic {
    struct lane lane;
    enum grade grade;
    unsigned messages;
};

const char *outcome_name(const struct job *job, enum grade grade)
{
    return GRADE_NAMES[grade == SKIPPED && !job->trial->for_others ? INCONCLUSIVE : grade];
}

static bool same_lane(const struct lane *one, const struct lane *other)
{
    return strcmp(one->transport, other->transport) == 0 && strcmp(one->device, other->device) == 0;
}

static unsigned add_traffic(struct traffic *list, unsigned count, struct traffic entry)
{
    for (unsigned i = 0; i < count; i++) {
        if (same_lane(&list[i].lane, &entry.lane)) {
            list[i].messages += entry.messages;
            list[i].grade = entry.grade != PASSED ? entry.grade : list[i].grade;
            return count;
        }
    }
    list[count] = entry;
    return count + 1;
}

/*
 * A pass's traffic is credited to its active-message lane, the one lane that is sure to be used. A
 * pass that was only cut short by the other rank's failure is left out.
 */
static unsigned list_traffic(const struct job *job, enum grade grade, struct traffic *list)
{
    unsigned count = 0;
    for (unsigned rank = 0; rank < job->rank_count; rank++) {
        const struct report *report = job->ranks[rank].report;
        for (unsigned i = 0; i < report->pass_count; i++) {
            const struct pass *pass = &report->passes[i];
            struct traffic entry = {pass->lanes[0], PASSED, pass->messages};
            bool at_fault = grade != PASSED && report == job->ended->report &&
                            i + 1 == report->pass_count && report->step != STEP_SHM;
            if (pass->lane_count == 0) {
                memcpy(entry.lane.device, pass->rail, NAME_BYTES);
            }
            if (pass->unused || at_fault) {
                entry.grade = pass->unused ? SKIPPED : grade;
            }
            if (entry.lane.device[0] != '\0' && (pass->complete || entry.grade != PASSED)) {
                count = add_traffic(list, count, entry);
            }
        }
    }
    return count;
}

/* The lanes of the small job and then of the large one, each once. */
static unsigned list_lanes(const struct job *job, struct traffic *list)
{
    unsigned count = 0;
    for (unsigned rank = 0; rank < job->rank_count; rank++) {
        const struct report *report = job->ranks[rank].report;
        for (unsigned i = 0; i < report->pass_count && report->passes[i].rail[0] == '\0'; i++) {
            for (unsigned lane = 0; lane < report->passes[i].lane_count; lane++) {
                count = add_traffic(list, count,
                                    (struct traffic){.lane = report->passes[i].lanes[lane]});
            }
        }
    }
    return count;
}

/* NULL for a step that was not taken, or that one rank has passed while the other has yet to. */
static const char *step_outcome(const struct job *job, enum grade grade, enum job_step step)
{
    if (job->ending != ENDED_WELL && job->ended->report->step == step) {
        return outcome_name(job, grade);
    }
    bool passed = false;
    for (unsigned rank = 0; rank < job->rank_count; rank++) {
        const struct report *report = job->ranks[rank].report;
        bool has_passed = (report->passed_steps >> step & 1) != 0;
        if (!has_passed && !report->finished && report->step <= step && step <= STEP_CLOSE) {
            return NULL;
        }
        passed |= has_passed;
    }
    return passed ? GRADE_NAMES[PASSED] : NULL;
}

static const char *libucp_path(const struct report *report)
{
    for (unsigned i = 0; i < report->libraries.count; i++) {
        if (strncmp(basename(report->libraries.names[i]), "libucp", strlen("libucp")) == 0) {
            return report->libraries.names[i];
        }
    }
    return NULL;
}

static void print_paths(const char *name, const struct paths *paths)
{
    json_open(name, '[');
    for (unsigned i = 0; i < paths->count; i++) {
        json_text(NULL, paths->names[i]);
    }
    json_close(']');
}

static void print_settings(const struct report *report, long long revision)
{
    json_open("ucx", '{');
    json_text("version", report->version);
    json_text("library", libucp_path(report));
    print_paths("files", &report->libraries);
    print_paths("confFiles", &report->conf_files);
    json_close('}');
    if (revision > 0) {
        json_number("revision", revision);
    } else {
        json_text("revision", NULL);
    }
    json_open("overridden", '[');
    if (report->diverted_log[0] != '\0') {
        json_text(NULL, "LOG_FILE");
    }
    if (report->overrode_error_handling) {
        json_text(NULL, "HANDLE_ERRORS");
    }
    json_close(']');
}

static void print_lanes(const struct job *job, const struct diagnosis *diagnosis)
{
    static struct traffic list[MAX_TRAFFIC];
    json_open("lanes", '[');
    for (unsigned i = 0, count = list_lanes(job, list); i < count; i++) {
        json_open(NULL, '{');
        json_text("transport", list[i].lane.transport);
        json_text("device", list[i].lane.device);
        json_close('}');
    }
    json_close(']');

    json_open("traffic", '[');
    for (unsigned i = 0, count = list_traffic(job, diagnosis->grade, list); i < count; i++) {
        const char *reason = list[i].grade == SKIPPED
                                 ? "UCX does not use this port under these settings."
                                 : diagnosis->findings[0].message;
        json_open(NULL, '{');
        json_text("transport", list[i].lane.transport);
        json_text("device", list[i].lane.device);
        json_text("outcome", GRADE_NAMES[list[i].grade]);
        json_text("reason", list[i].grade != PASSED ? reason : NULL);
        json_number("messages", list[i].messages);
        json_close('}');
    }
    json_close(']');
}

void print_members(const struct job *job, const struct diagnosis *diagnosis)
{
    const struct report *report = job->ended->report;
    json_text("outcome", outcome_name(job, diagnosis->grade));
    json_text("reason", diagnosis->grade != PASSED ? diagnosis->findings[0].message : NULL);
    json_text("step", job->ending != ENDED_WELL ? STEP_NAMES[report->step] : NULL);
    json_text("said", diagnosis->said);
    json_text("rejectedKey", diagnosis->rejected_key);
    json_boolean("simulated", diagnosis->simulated);
    print_settings(report, diagnosis->revision);
    print_lanes(job, diagnosis);

    json_open("steps", '[');
    for (enum job_step step = STEP_LOAD; step < STEP_COUNT; step++) {
        const char *outcome = step_outcome(job, diagnosis->grade, step);
        if (outcome != NULL) {
            json_open(NULL, '{');
            json_text("name", STEP_NAMES[step]);
            json_text("outcome", outcome);
            json_close('}');
        }
    }
    json_close(']');

    json_open("findings", '[');
    for (unsigned i = 0; i < diagnosis->finding_count; i++) {
        const struct finding *finding = &diagnosis->findings[i];
        json_open(NULL, '{');
        json_text("code", finding->code);
        json_text("severity", finding->is_error ? "error" : "warning");
        json_text("message", finding->message);
        json_text("fix", finding->fix);
        json_open("where", '{');
        json_close('}');
        json_close('}');
    }
    json_close(']');
    json_number("durationNs", (long long)job->duration_ns);
}

static PRINTF_LIKE(2) void print_row(const char *label, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("  %-9s %s\n", label, text);
}

static void print_files_read(const struct report *report, long long revision)
{
    for (unsigned i = 0; i < report->conf_files.count; i++) {
        print_row(i == 0 ? "files" : "", "%s", report->conf_files.names[i]);
    }
    if (revision > 0) {
        print_row("revision", "%lld%s", revision,
                  revision != report->revision ? ", through the environment" : "");
    } else {
        print_row("revision", "none: no file that this job reads names one of Belfry's");
    }
    if (report->diverted_log[0] != '\0') {
        print_row("log", "not written; a job would write %s", report->diverted_log);
    }
    if (report->overrode_error_handling) {
        print_row("crashes", "end the trial at once, whatever UCX_HANDLE_ERRORS says");
    }
}

void print_headline(const struct job *job, const struct diagnosis *diagnosis)
{
    printf("%s: the trial job, in %.1f s%s\n", outcome_name(job, diagnosis->grade),
           (double)job->duration_ns / NS_PER_S, diagnosis->simulated ? ", simulated" : "");
}

void print_details(const struct job *job, const struct diagnosis *diagnosis)
{
    static struct traffic list[MAX_TRAFFIC];
    const struct report *report = job->ended->report;
    if (report->version[0] != '\0') {
        const char *library = libucp_path(report);
        print_row("UCX", "%s, %s", report->version, library != NULL ? library : job->library);
        print_files_read(report, diagnosis->revision);
    }
    for (unsigned i = 0, count = list_traffic(job, diagnosis->grade, list); i < count; i++) {
        print_row(i == 0 ? "lanes" : "", "%s/%s %s", list[i].lane.transport, list[i].lane.device,
                  GRADE_NAMES[list[i].grade]);
    }
}

void print_findings(const struct diagnosis *diagnosis)
{
    for (unsigned i = 0; i < diagnosis->finding_count; i++) {
        const struct finding *finding = &diagnosis->findings[i];
        printf("%s %s: %s\n  fix: %s\n", finding->is_error ? "error" : "warning", finding->code,
               finding->message, finding->fix);
    }
}
