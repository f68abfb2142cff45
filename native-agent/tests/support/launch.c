#include "support/launch.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORDS = 64
};

const char *const ALL_TRANSPORTS[4] = {"rc_mlx5", "dc_mlx5", "ud_mlx5", "gga_mlx5"};
const char *const ALL_MMIO_MODES[4] = {"bf_post", "bf_post_mt", "db", "db_lock"};

static char scratch[] = "/tmp/belfry-agent-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static bool made;
    static char path[PATH_MAX];
    if (!made) {
        made = true;
        assert_non_null(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    text_format(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

const char *scratch_file(const char *name, const char *text, ...)
{
    static char paths[32][PATH_MAX];
    static size_t count;
    assert_true(count < COUNT_OF(paths));
    text_format(paths[count], PATH_MAX, "%s", scratch_path(name));
    FILE *file = fopen(paths[count], "we");
    assert_non_null(file);
    va_list arguments;
    va_start(arguments, text);
    vfprintf(file, text, arguments);
    va_end(arguments);
    assert_int_equal(fclose(file), 0);
    return paths[count++];
}

bool on_hardware(void)
{
    return getenv("BELFRY_HARDWARE") != NULL;
}

static void redirect(int descriptor, const char *name)
{
    dup2(open(scratch_path(name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), descriptor);
}

static _Noreturn void become_agent(const char *device, const char *arguments)
{
    /* The AArch64 agent is found from the shipped launcher. */
    bool shipped = on_hardware() || strstr(device, SHIPPED) == device ||
                   strstr(device, "aarch64") != NULL || strstr(device, "ls64") != NULL;
    char *words[MAX_WORDS] = {0};
    size_t count = 0;
    if (!on_hardware()) {
        words[count++] = shipped ? SHIPPED_TREE "/libexec/belfry-simulate" : SANITIZED_LAUNCHER;
        words[count++] = "--report";
        words[count++] = strdup(scratch_path("report.json"));
        for (char *rest = strdup(device), *word; (word = strtok_r(rest, " ", &rest)) != NULL;) {
            if (word[0] >= 'A' && word[0] <= 'Z') {
                putenv(word);
            } else if (strcmp(word, "shipped") != 0) {
                words[count++] = word;
            }
        }
        words[count++] = "--";
    }
    if (arguments[0] != '/') {
        words[count++] = shipped ? SHIPPED_TREE "/bin/belfry-agent" : SANITIZED_AGENT;
    }
    for (char *rest = strdup(arguments), *word; (word = strtok_r(rest, " ", &rest)) != NULL;) {
        words[count++] = word;
    }
    execv(words[0], words);
    perror(words[0]);
    _exit(127);
}

pid_t agent_start(const char *device, const char *arguments, int *input)
{
    if (on_hardware() && strcmp(device, ANY_DEVICE) != 0) {
        skip();
    }
    unlink(scratch_path("report.json"));
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[0], STDIN_FILENO);
        redirect(STDOUT_FILENO, "output");
        redirect(STDERR_FILENO, "errors");
        become_agent(device, arguments);
    }
    close(ends[0]);
    *input = ends[1];
    return child;
}

int await_exit(pid_t process)
{
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const struct ending *agent_run(const char *device, const char *arguments, ...)
{
    static struct ending ending;
    json_decref(ending.result);
    json_decref(ending.report);
    ending = (struct ending){0};

    char line[1024];
    va_list values;
    va_start(values, arguments);
    text_vformat(line, sizeof line, arguments, values);
    va_end(values);
    int input = -1;
    pid_t agent = agent_start(device, line, &input);
    ending.status = await_exit(agent);
    close(input);

    ending.result = json_load_file(scratch_path("output"), 0, NULL);
    ending.report = json_load_file(scratch_path("report.json"), 0, NULL);
    int errors = open(scratch_path("errors"), O_RDONLY);
    assert_true(read(errors, ending.errors, sizeof ending.errors - 1) >= 0);
    close(errors);
    if (ending.errors[0] != '\0') {
        fprintf(stderr, "%s -- %s:\n%s", device, line, ending.errors);
    }
    return &ending;
}

const json_t *expect_passed(const struct ending *ending)
{
    expect_json(ending->result, "{'outcome':'passed','reason':null,'findings':[],'simulated':%s}",
                on_hardware() ? "false" : "true");
    assert_int_equal(ending->status, 0);
    return ending->result;
}

const char *expect_finding(const struct ending *ending, const char *outcome, const char *code)
{
    expect_json(ending->result, "{'outcome':'%s','findings':[{'code':'%s','severity':'%s'}]}",
                outcome, code, strcmp(outcome, "failed") == 0 ? "error" : "warning");
    assert_int_equal(ending->status, 1);
    assert_true(strlen(text_at(ending->result, "findings.0.fix")) > 0);
    return text_at(ending->result, "findings.0.message");
}

void expect_skipped(const struct ending *ending, const char *reason_part)
{
    expect_json(ending->result, "{'outcome':'skipped','findings':[]}");
    expect_contains(text_at(ending->result, "reason"), reason_part);
    assert_int_equal(ending->status, 1);
}

long long report_sum(const struct ending *ending, const char *path)
{
    long long sum = 0;
    const json_t *queues = json_at(ending->report, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        sum += number_at(json_array_get(queues, i), path);
    }
    return sum;
}
