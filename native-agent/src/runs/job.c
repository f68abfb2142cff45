#include "runs/job.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    MAX_JOB_RAILS = 128,
    MAX_RAIL_CHARS = 71,
    DEFAULT_PATIENCE_MS = 2000,
    MAX_PATIENCE_MS = 600000,
};

/* Whether this is a string of 1 to `most` bytes with no NUL, which would cut it short in C. */
static bool is_plain_text(const json_t *value, size_t most)
{
    size_t length = json_string_length(value);
    return length > 0 && length <= most && strlen(json_string_value(value)) == length;
}

/* Turns each character of the text into the byte of that number. Returns how many there are, or -1
 * if one is above 255. `out` may be NULL. */
static ssize_t to_bytes(const json_t *text, FILE *out)
{
    const unsigned char *at = (const unsigned char *)json_string_value(text);
    const unsigned char *end = at + json_string_length(text);
    ssize_t count = 0;
    for (; at < end; at++, count++) {
        int byte = *at;
        if (byte > 0xc3) {
            return -1;
        }
        if (byte > 0x7f) {
            byte = (byte & 0x03) << 6 | (*++at & 0x3f);
        }
        if (out != NULL) {
            putc(byte, out);
        }
    }
    return count;
}

static bool is_conf(const json_t *conf)
{
    ssize_t bytes = json_is_string(conf) ? to_bytes(conf, NULL) : -1;
    return bytes >= 0 && bytes <= MAX_CONF_BYTES;
}

static bool is_environment(json_t *environment)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (environment, name, value) {
        if (strncmp(name, "UCX_", strlen("UCX_")) != 0 ||
            name[strspn(name, NAME_CHARACTERS)] != '\0' || !json_is_string(value) ||
            strlen(json_string_value(value)) != json_string_length(value)) {
            return false;
        }
    }
    return json_is_object(environment);
}

static bool are_rails(const json_t *rails)
{
    size_t index = 0;
    const json_t *rail = NULL;
    json_array_foreach (rails, index, rail) {
        if (!is_plain_text(rail, MAX_RAIL_CHARS) || strchr(json_string_value(rail), ':') == NULL) {
            return false;
        }
    }
    return json_is_array(rails) && json_array_size(rails) <= MAX_JOB_RAILS;
}

void job_request_read(struct fields fields, struct job_request *job)
{
    job->ucx = json_incref(read_member(fields, "ucx"));
    if (job->ucx != NULL && !is_plain_text(job->ucx, PATH_MAX - 1)) {
        fields_refuse(fields, "ucx", "must be the path of a libucp, a prefix or a ucx_info");
    }
    job->conf = json_incref(read_bytes(fields, "conf"));
    if (job->conf != NULL && !is_conf(job->conf)) {
        fields_refuse(fields, "conf", "must be text of up to %d characters of ISO 8859-1",
                      MAX_CONF_BYTES);
    }
    json_t *environment = read_member(fields, "environment");
    job->environment = json_deep_copy(environment);
    json_object_clear(environment); /* what is left in an object counts as unread */
    if (job->environment != NULL && !is_environment(job->environment)) {
        fields_refuse(fields, "environment", "must give text for names that start with UCX_");
    }
    job->rails = json_incref(read_member(fields, "rails"));
    if (job->rails != NULL && !are_rails(job->rails)) {
        fields_refuse(fields, "rails", "must list up to %d ports, such as mlx5_0:1", MAX_JOB_RAILS);
    }
    job->threads = read_number(fields, "threads", 1, 2, 2);
    job->until = read_word(fields, "until", STEP_NAMES, STEP_COUNT - 1);
    job->patience_ms = read_number(fields, "patienceMs", 1, MAX_PATIENCE_MS, DEFAULT_PATIENCE_MS);
    const json_t *peer = read_member(fields, "peer");
    job->with_peer = json_is_true(peer);
    if (peer != NULL && !json_is_boolean(peer)) {
        fields_refuse(fields, "peer", "must be true or false");
    }
}

void job_request_release(struct job_request *job)
{
    json_decref(job->ucx);
    json_decref(job->conf);
    json_decref(job->environment);
    json_decref(job->rails);
    *job = (struct job_request){0};
}

json_t *job_result_begin(void)
{
    return json_pack("{ss sn sn sn sn sn sb s{sn sn s[] s[]} sn s[] s[] s[] s[]}", "kind", "job",
                     "outcome", "reason", "step", "said", "rejectedKey", "simulated", false, "ucx",
                     "version", "library", "files", "confFiles", "revision", "overridden", "lanes",
                     "traffic", "steps");
}

bool job_is_address(const json_t *address)
{
    const json_t *worker = json_object_get(address, "worker");
    return json_object_size(address) == 1 && is_plain_text(worker, MAX_JOB_ADDRESS_CHARS) &&
           strspn(json_string_value(worker), "0123456789abcdef-") == json_string_length(worker);
}

/* The job gets the request's UCX_ variables, and none of the agent's own. */
static void set_environment(json_t *environment)
{
    for (char **entry = environ; *entry != NULL;) {
        char name[256];
        text_format(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        bool removed = strncmp(name, "UCX_", strlen("UCX_")) == 0 && getenv(name) != NULL &&
                       unsetenv(name) == 0;
        entry = removed ? environ : entry + 1;
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (environment, name, value) {
        setenv(name, json_string_value(value), 1);
    }
    /*
     * The trial has glibc fill each allocation. glibc does not fill memory that comes from its
     * thread cache, so turn that cache off.
     */
    setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1);
}

/* Writes the ucx.conf to a file in memory. Returns a descriptor that survives exec, or -1. */
static int stage_conf(const json_t *conf)
{
    int staged = memfd_create("ucx.conf", 0);
    FILE *file = staged >= 0 ? fdopen(dup(staged), "w") : NULL;
    if (file == NULL) {
        return -1;
    }
    to_bytes(conf, file);
    return fclose(file) == 0 ? staged : -1;
}

struct command {
    char *words[2 * MAX_JOB_RAILS + 32];
    size_t count;
    char numbers[8][16];
    size_t number_count;
};

static void add_option(struct command *command, const char *name, const char *value)
{
    command->words[command->count++] = (char *)name;
    if (value != NULL) {
        command->words[command->count++] = (char *)value;
    }
}

static void add_number(struct command *command, const char *name, uint32_t number)
{
    char *text = command->numbers[command->number_count++];
    text_format(text, sizeof command->numbers[0], "%u", number);
    add_option(command, name, text);
}

static bool find_program(char path[PATH_MAX])
{
    char agent[PATH_MAX];
    if (realpath("/proc/self/exe", agent) == NULL) {
        return false;
    }
    *strrchr(agent, '/') = '\0';
    return snprintf(path, PATH_MAX, "%s/../libexec/belfry-try", agent) < PATH_MAX;
}

void job_become(const struct job_request *job, uint32_t timeout_ms, int supervisor,
                struct outcome *outcome)
{
    char program[PATH_MAX] = "belfry-try";
    struct command command = {.words = {program}, .count = 1};
    add_option(&command, job->with_peer ? "--agent-peer" : "--agent", NULL);
    add_number(&command, "--threads", job->threads);
    add_number(&command, "--agent-until", job->until);
    add_number(&command, "--agent-patience-ms", job->patience_ms);
    /* The job gives up a little before its supervisor would, so that it can say how far it got. */
    add_number(&command, "--agent-timeout-ms", timeout_ms - timeout_ms / 10);
    if (job->ucx != NULL) {
        add_option(&command, "--ucx", json_string_value(job->ucx));
    }
    for (size_t i = 0; i < json_array_size(job->rails); i++) {
        add_option(&command, "--agent-rail", json_string_value(json_array_get(job->rails, i)));
    }
    int staged = job->conf != NULL ? stage_conf(job->conf) : 0;
    if (job->conf != NULL) {
        add_number(&command, "--agent-conf", (uint32_t)staged);
    }
    set_environment(job->environment);
    if (staged >= 0 && find_program(program) && dup2(supervisor, STDIN_FILENO) >= 0 &&
        dup2(supervisor, STDOUT_FILENO) >= 0) {
        execv(program, command.words);
    }
    outcome_record(outcome, FINDING_NO_TRIAL_JOB, "The agent cannot start %s: %s.", program,
                   strerror(errno));
}
