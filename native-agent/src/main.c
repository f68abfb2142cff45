#include "command_line.h"
#include "protocol/channel.h"
#include "protocol/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_WRONG_USAGE = 2
};

static int answer_request(const struct request *request)
{
    json_t *answer = supervise(request, NULL, NO_DESCRIPTOR);
    const json_t *result = json_object_get(answer, "result");
    bool good = result != NULL;
    if (good) {
        const char *outcome = json_string_value(json_object_get(result, "outcome"));
        good = json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10)) == 0 &&
               puts("") >= 0 && fflush(stdout) == 0 &&
               (outcome == NULL || strcmp(outcome, "passed") == 0);
    } else {
        fprintf(stderr, "belfry-agent: %s\n",
                json_string_value(json_object_get(answer, "message")));
    }
    json_decref(answer);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    /*
     * Ignore SIGPIPE, so that writing to a closed socket is an ordinary error. Restore SIGCHLD: a
     * parent can leave it ignored, and each worker's exit status would then be lost.
     */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    struct command command;
    switch (command_line_parse(&command, count, arguments)) {
    case ACTION_REQUEST:
        return answer_request(&command.request);
    case ACTION_SERVE:
        return server_run(&command.server) ? EXIT_SUCCESS : EXIT_FAILURE;
    case ACTION_HELP:
        command_line_print_usage(stdout);
        return EXIT_SUCCESS;
    case ACTION_VERSION:
        puts("belfry-agent " BELFRY_VERSION);
        return EXIT_SUCCESS;
    default:
        fprintf(stderr, "belfry-agent: %s. See belfry-agent --help.\n", command.problem);
        return EXIT_WRONG_USAGE;
    }
}
