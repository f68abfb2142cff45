#include "options.h"

#include "job/library.h"
#include "result/json.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PUBLISHED "/var/lib/belfry-ucx/ucx.conf"

enum {
    DEFAULT_PATIENCE_MS = 2000,
    DEFAULT_TIMEOUT_S = 60,
    MAX_TIMEOUT_S = 3600,
};

static const char USAGE[] =
    "Usage: belfry try [--ucx PATH] [--json] [--timeout SECONDS]\n"
    "       belfry try --meet DIR [--rank R --ranks N]\n"
    "Run a small UCX job here, with this user's limits, environment and files, and say whether it\n"
    "used the cards. It needs no service, token or JVM.\n"
    "\n"
    "  --ucx PATH         a libucp, a prefix or a ucx_info; by default, the libucp that the loader "
    "finds\n"
    "  --json             print only JSON\n"
    "  --timeout SECONDS  how long the job may take, and ranks may take to arrive; 60 by default\n"
    "  --threads 1        use no second thread, where jobs have none\n"
    "  --published FILE   the file whose revision the job should read; " PUBLISHED "\n"
    "  --meet DIR         also run between nodes. Start it once on each, with a directory that all "
    "share\n"
    "  --rank R --ranks N for --meet, where Slurm, mpirun or an indexed Job does not give them\n"
    "\n"
    "The exit status is 0 if the job passed, 1 if it did not, and 2 for a wrong call.\n"
    "\n"
    "Example: srun --ntasks-per-node=1 belfry try --meet ~/.belfry-meet\n";

enum flag {
    UCX = 256,
    JSON,
    TIMEOUT,
    THREADS,
    PUBLISHED_FILE,
    MEET,
    RANK,
    RANKS,
    FOR_AGENT,
    WITH_PEER,
    STAGED,
    RAIL,
    UNTIL,
    PATIENCE_MS,
    TIMEOUT_MS,
};

static const struct option FLAGS[] = {
    {"help", no_argument, NULL, 'h'},
    {"ucx", required_argument, NULL, UCX},
    {"json", no_argument, NULL, JSON},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"threads", required_argument, NULL, THREADS},
    {"published", required_argument, NULL, PUBLISHED_FILE},
    {"meet", required_argument, NULL, MEET},
    {"rank", required_argument, NULL, RANK},
    {"ranks", required_argument, NULL, RANKS},
    /* The rest stand for the members of the agent's request. */
    {"agent", no_argument, NULL, FOR_AGENT},
    {"agent-peer", no_argument, NULL, WITH_PEER},
    {"agent-conf", required_argument, NULL, STAGED},
    {"agent-rail", required_argument, NULL, RAIL},
    {"agent-until", required_argument, NULL, UNTIL},
    {"agent-patience-ms", required_argument, NULL, PATIENCE_MS},
    {"agent-timeout-ms", required_argument, NULL, TIMEOUT_MS},
    {0},
};

void options_refuse(const struct options *options, const char *format, ...)
{
    static const char FIX[] = "See belfry try --help.";
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!options->json) {
        fprintf(stderr, "belfry try: %s %s\n", message, FIX);
        exit(EXIT_WRONG_CALL);
    }
    json_open(NULL, '{');
    json_text("detail", message);
    json_open("findings", '[');
    json_open(NULL, '{');
    json_text("code", "bad_value");
    json_text("severity", "error");
    json_text("message", message);
    json_text("fix", FIX);
    json_open("where", '{');
    puts("}}]}");
    exit(EXIT_WRONG_CALL);
}

static long read_number(const struct options *options, const struct option *flag, long least,
                        long most)
{
    char *end = NULL;
    long number = strtol(optarg, &end, 10);
    if (end == optarg || *end != '\0' || number < least || number > most) {
        options_refuse(options, "--%s must be a whole number from %ld to %ld, not '%.40s'.",
                       flag->name, least, most, optarg);
    }
    return number;
}

static void take_agent_flag(struct options *options, const struct option *flag)
{
    struct trial *trial = &options->trial;
    options->for_agent = true;
    if (flag->val == WITH_PEER) {
        options->with_peer = true;
    } else if (flag->val == STAGED) {
        options->staged = (int)read_number(options, flag, 0, INT_MAX);
    } else if (flag->val == RAIL) {
        rails_add(&trial->rails, optarg);
    } else if (flag->val == UNTIL) {
        trial->last_step = (enum job_step)read_number(options, flag, 0, STEP_COUNT - 1);
    } else if (flag->val == PATIENCE_MS) {
        trial->patience_ms = (uint32_t)read_number(options, flag, 1, INT_MAX);
    } else if (flag->val == TIMEOUT_MS) {
        trial->timeout_ms = (uint32_t)read_number(options, flag, 1, INT_MAX);
    }
}

static void take_flag(struct options *options, const struct option *flag)
{
    if (flag->has_arg && optarg[0] == '\0') {
        options_refuse(options, "--%s needs a value.", flag->name);
    }
    switch (flag->val) {
    case UCX:
        options->trial.ucx = optarg;
        break;
    case JSON:
        break;
    case TIMEOUT:
        options->trial.timeout_ms = 1000 * (uint32_t)read_number(options, flag, 1, MAX_TIMEOUT_S);
        break;
    case THREADS:
        options->trial.threads = (unsigned)read_number(options, flag, 1, 2);
        break;
    case PUBLISHED_FILE:
        options->published = optarg;
        break;
    case MEET:
        options->meeting_directory = optarg;
        break;
    case RANK:
        options->rank = read_number(options, flag, 0, MAX_RANKS - 1);
        break;
    case RANKS:
        options->ranks = read_number(options, flag, 1, MAX_RANKS);
        break;
    default:
        take_agent_flag(options, flag);
    }
}

static void check_together(const struct options *options)
{
    char library[PATH_MAX];
    if (options->meeting_directory == NULL &&
        (options->rank != NOT_GIVEN || options->ranks != NOT_GIVEN)) {
        options_refuse(options, "--rank and --ranks go with --meet.");
    }
    if (!options->for_agent && !library_find(options->trial.ucx, library)) {
        options_refuse(options,
                       "--ucx must be a libucp, or the prefix or ucx_info of a UCX, and no "
                       "libucp.so.0 belongs to '%.300s'.",
                       options->trial.ucx);
    }
}

void options_parse(struct options *options, int count, char **arguments)
{
    *options = (struct options){
        .trial = {.threads = 2,
                  .last_step = STEP_COUNT - 1,
                  .patience_ms = DEFAULT_PATIENCE_MS,
                  .timeout_ms = DEFAULT_TIMEOUT_S * 1000},
        .published = PUBLISHED,
        .rank = NOT_GIVEN,
        .ranks = NOT_GIVEN,
        .staged = NOT_GIVEN,
    };
    for (int i = 1; i < count; i++) {
        options->json |= strcmp(arguments[i], "--json") == 0;
    }
    for (int at = 1; at < count; at = optind) {
        int index = 0;
        int found = getopt_long(count, arguments, "+:h", FLAGS, &index);
        if (found == 'h') {
            fputs(USAGE, stdout);
            exit(EXIT_SUCCESS);
        }
        if (found < UCX) {
            options_refuse(options,
                           found == ':' ? "%.64s needs a value." : "It does not take '%.64s'.",
                           arguments[at]);
        }
        options->json |= found == JSON;
        take_flag(options, &FLAGS[index]);
    }
    check_together(options);
}
