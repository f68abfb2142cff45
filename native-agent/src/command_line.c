#include "command_line.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: belfry-agent COMMAND [OPTION]...\n"
    "\n"
    "  info        describe this node's CPU and mlx5 devices\n"
    "  serve       answer the Belfry service on a Unix socket\n"
    "                --socket PATH [--socket-mode 0600|0660] [--exit-with-stdin]\n"
    "  probe       prove one transport and pair of modes by ringing doorbells\n"
    "                [--transport T] [--path P] [MODES] [--coverage quick|full] [--messages N]\n"
    "  combining   count the posts that the NIC takes from BlueFlame\n"
    "                [--posts N]\n"
    "  atomics     prove the NIC's atomics, or run one\n"
    "                [--transport rc_mlx5|dc_mlx5] [--path P] [MODES] [--op "
    "compare_swap|fetch_add\n"
    "                [--offset N] [--initial V] [--compare V] [--swap V] [--add V]]\n"
    "  all-to-all  run UCC's offloaded all-to-all in loopback; F is an fm_ce_se byte\n"
    "                [--ranks N] [--block-bytes N] [--iterations N] [MODES] [--umr-flags F]\n"
    "                [--transpose-flags F] [--write-flags F] [--fetch-add-flags F]\n"
    "                [--wait-on-data-flags F]\n"
    "  measure     take one sample for each pair of modes, in order\n"
    "                --modes M[:C],... [--transport T] [--path P] [--objective latency|rate]\n"
    "                [--messages N]\n"
    "\n"
    "  T      rc_mlx5 (the default), dc_mlx5, ud_mlx5 or gga_mlx5\n"
    "  P      how the queues are set up: verbs (the default) or devx\n"
    "  MODES  --mmio-mode auto|bf_post|bf_post_mt|db|db_lock  --bf-copy-mode auto|generic|st64b\n"
    "\n"
    "Each run prints JSON, and also takes:\n"
    "  --device NAME  --port N  --timeout-ms N\n"
    "  --wait-ms N    how long one completion may take\n"
    "  --gid-index N  --pkey N  --service-level N  --traffic-class N  --mtu N\n"
    "                 as UCX_IB_GID_INDEX, _PKEY, _SL, _TRAFFIC_CLASS and _PATH_MTU\n"
    "  --relaxed-ordering  register memory with PCIe relaxed ordering\n"
    "\n"
    "The exit status is 0 if it passed, 1 if it did not, and 2 for wrong usage.\n";

/* The runs are in the order of enum request_kind. A peer run has no verb: it needs a socket. */
static const char *const VERBS[] = {"probe",   "combining", "atomics", "all-to-all",
                                    "measure", "info",      "serve",   NULL};

enum {
    PROBE = 1 << REQUEST_DOORBELL,
    COMBINING = 1 << REQUEST_WRITE_COMBINING,
    ATOMICS = 1 << REQUEST_ATOMICS,
    ALL_TO_ALL = 1 << REQUEST_ALL_TO_ALL,
    MEASURE = 1 << REQUEST_MEASURE,
    INFO = MEASURE << 1,
    SERVE = INFO << 1,
    ANY_RUN = PROBE | COMBINING | ATOMICS | ALL_TO_ALL | MEASURE,
};

enum shape {
    SWITCH,
    TEXT,
    NUMBER,
    MODE_LIST,
};

static const struct flag {
    const char *name;
    unsigned verbs;
    enum shape shape;
    const char *field;
    const char *parent;
} FLAGS[] = {
    {"help", ANY_RUN | INFO | SERVE, SWITCH, "help", NULL},
    {"json", ANY_RUN | INFO, SWITCH, "json", NULL}, /* accepted, though the output is always JSON */
    {"socket", SERVE, TEXT, "socket", NULL},
    {"socket-mode", SERVE, TEXT, "socketMode", NULL},
    {"exit-with-stdin", SERVE, SWITCH, "exitWithStdin", NULL},
    {"device", ANY_RUN, TEXT, "device", NULL},
    {"port", ANY_RUN, NUMBER, "port", NULL},
    {"timeout-ms", ANY_RUN | INFO, NUMBER, "timeoutMs", NULL},
    {"wait-ms", ANY_RUN, NUMBER, "waitMs", NULL},
    {"gid-index", ANY_RUN, NUMBER, "gidIndex", NULL},
    {"pkey", ANY_RUN, NUMBER, "pkey", NULL},
    {"service-level", ANY_RUN, NUMBER, "serviceLevel", NULL},
    {"traffic-class", ANY_RUN, NUMBER, "trafficClass", NULL},
    {"mtu", ANY_RUN, NUMBER, "mtu", NULL},
    {"relaxed-ordering", ANY_RUN, SWITCH, "relaxedOrdering", NULL},
    {"transport", PROBE | ATOMICS | MEASURE, TEXT, "transport", NULL},
    {"path", PROBE | ATOMICS | MEASURE, TEXT, "path", NULL},
    {"mmio-mode", PROBE | ATOMICS | ALL_TO_ALL, TEXT, "mmioMode", NULL},
    {"bf-copy-mode", PROBE | ATOMICS | ALL_TO_ALL, TEXT, "bfCopyMode", NULL},
    {"coverage", PROBE, TEXT, "coverage", NULL},
    {"messages", PROBE | MEASURE, NUMBER, "messages", NULL},
    {"posts", COMBINING, NUMBER, "posts", NULL},
    {"op", ATOMICS, TEXT, "op", "operation"},
    {"offset", ATOMICS, NUMBER, "offset", "operation"},
    {"initial", ATOMICS, TEXT, "initial", "operation"},
    {"compare", ATOMICS, TEXT, "compare", "operation"},
    {"swap", ATOMICS, TEXT, "swap", "operation"},
    {"add", ATOMICS, TEXT, "add", "operation"},
    {"ranks", ALL_TO_ALL, NUMBER, "ranks", NULL},
    {"block-bytes", ALL_TO_ALL, NUMBER, "blockBytes", NULL},
    {"iterations", ALL_TO_ALL, NUMBER, "iterations", NULL},
    {"umr-flags", ALL_TO_ALL, NUMBER, "umr", "flags"},
    {"transpose-flags", ALL_TO_ALL, NUMBER, "transpose", "flags"},
    {"write-flags", ALL_TO_ALL, NUMBER, "write", "flags"},
    {"fetch-add-flags", ALL_TO_ALL, NUMBER, "fetchAdd", "flags"},
    {"wait-on-data-flags", ALL_TO_ALL, NUMBER, "waitOnData", "flags"},
    {"objective", MEASURE, TEXT, "objective", NULL},
    {"modes", MEASURE, MODE_LIST, "modes", NULL},
};

void command_line_print_usage(FILE *out)
{
    fputs(USAGE, out);
}

static PRINTF_LIKE(2) enum action wrong_usage(struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(command->problem, sizeof command->problem, format, arguments);
    va_end(arguments);
    return ACTION_WRONG_USAGE;
}

/* An argument as a JSON string. If it is not UTF-8, it becomes a value that every field refuses. */
static json_t *text_value(const char *text, size_t length)
{
    json_t *value = json_stringn(text, length);
    return value != NULL ? value : json_false();
}

/*
 * An argument as a JSON number. If it is not one, it stays text, so that the field refuses it and
 * states its range.
 */
static json_t *number_value(const char *text)
{
    char *end = NULL;
    bool hexadecimal = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    long long number = strtoll(text, &end, hexadecimal ? 16 : 10);
    return end != text && *end == '\0' ? json_integer(number) : text_value(text, strlen(text));
}

static json_t *mode_list_value(const char *text)
{
    json_t *list = json_array();
    do {
        size_t length = strcspn(text, ",:");
        json_t *pair = json_pack("{so}", "mmioMode", text_value(text, length));
        if (text[length] == ':') {
            text += length + 1;
            length = strcspn(text, ",");
            json_object_set_new(pair, "bfCopyMode", text_value(text, length));
        }
        json_array_append_new(list, pair);
        text += length;
    } while (*text++ == ',');
    return list;
}

static void set_field(json_t *message, const struct flag *flag, const char *text)
{
    json_t *holder = message;
    if (flag->parent != NULL && (holder = json_object_get(message, flag->parent)) == NULL) {
        holder = json_object();
        json_object_set_new(message, flag->parent, holder);
    }
    switch (flag->shape) {
    case SWITCH:
        json_object_set_new(holder, flag->field, json_true());
        break;
    case TEXT:
        json_object_set_new(holder, flag->field, text_value(text, strlen(text)));
        break;
    case NUMBER:
        json_object_set_new(holder, flag->field, number_value(text));
        break;
    case MODE_LIST:
        json_object_set_new(holder, flag->field, mode_list_value(text));
        break;
    }
}

/* `arguments[0]` is the verb. */
static bool read_flags(struct command *command, unsigned verb, int count, char **arguments,
                       json_t *message)
{
    enum {
        FIRST_FLAG = 256
    };
    struct option options[COUNT_OF(FLAGS) + 1] = {0};
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (FLAGS[i].verbs & verb) {
            int takes = FLAGS[i].shape == SWITCH ? no_argument : required_argument;
            options[used++] = (struct option){FLAGS[i].name, takes, NULL, FIRST_FLAG + (int)i};
        }
    }
    optind = 0;
    for (int at = 1; at < count; at = optind) {
        int found = getopt_long(count, arguments, "+:", options, NULL);
        if (found < FIRST_FLAG) {
            wrong_usage(command,
                        found == ':' ? "%s needs a value after '%.64s'"
                                     : "%s does not take '%.64s'",
                        arguments[0], arguments[at]);
            return false;
        }
        const struct flag *flag = &FLAGS[found - FIRST_FLAG];
        set_field(message, flag, optarg);
        if (strcmp(flag->name, "socket") == 0) {
            command->server.socket_path = optarg; /* a path need not be UTF-8 */
        }
    }
    return true;
}

static enum action finish_serve(struct command *command, const json_t *message)
{
    const json_t *given = json_object_get(message, "socketMode");
    const char *mode = given != NULL ? json_string_value(given) : "0600";
    if (command->server.socket_path == NULL) {
        return wrong_usage(command, "serve needs --socket PATH");
    }
    if (mode == NULL || (strcmp(mode, "0600") != 0 && strcmp(mode, "0660") != 0)) {
        return wrong_usage(command, "--socket-mode must be 0600 or 0660");
    }
    command->server.socket_mode = (mode_t)strtoul(mode, NULL, 8);
    command->server.exit_with_stdin = json_object_get(message, "exitWithStdin") != NULL;
    return ACTION_SERVE;
}

static enum action finish_request(struct command *command, int verb, json_t *message)
{
    json_object_set_new(message, "type", json_string(1 << verb == INFO ? "info" : "run"));
    if (1 << verb != INFO) {
        json_object_set_new(message, "kind", json_string(RUN_KIND_NAMES[verb]));
    }
    json_object_del(message, "json");
    struct request_error error;
    if (request_parse(&command->request, message, &error)) {
        return ACTION_REQUEST;
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if ((FLAGS[i].verbs & 1U << verb) && strcmp(FLAGS[i].field, error.field) == 0) {
            return wrong_usage(command, "--%s %s", FLAGS[i].name, error.problem);
        }
    }
    return wrong_usage(command, "in --modes, %s %s", error.field, error.problem);
}

enum action command_line_parse(struct command *command, int count, char **arguments)
{
    static const char *const HELP[] = {"--help", "-h", "help", NULL};
    *command = (struct command){0};
    const char *word = count > 1 ? arguments[1] : "";
    if (words_find(HELP, word) >= 0) {
        return ACTION_HELP;
    }
    if (strcmp(word, "--version") == 0) {
        return ACTION_VERSION;
    }
    int verb = words_find(VERBS, word);
    if (verb < 0) {
        char accepted[128];
        words_join(VERBS, accepted, sizeof accepted);
        return wrong_usage(command, "the command must be one of %s", accepted);
    }
    json_t *message = json_object();
    enum action action = ACTION_WRONG_USAGE;
    if (read_flags(command, 1U << verb, count - 1, arguments + 1, message)) {
        if (json_object_get(message, "help") != NULL) {
            action = ACTION_HELP;
        } else {
            action = 1 << verb == SERVE ? finish_serve(command, message)
                                        : finish_request(command, verb, message);
        }
    }
    json_decref(message);
    return action;
}
