/* The ledger as JSON. */
#include "launcher.h"

#include <inttypes.h>

static const char *const transport_names[TRANSPORTS] = {"rc", "ud", "dc", "dct"};
static const char *const plain_names[] = {
    [QUEUE_WQES] = "wqes",
    [QUEUE_BLOCKS] = "blocks",
    [QUEUE_MULTI_BLOCK] = "multiBlockWqes",
    [QUEUE_WRAPPED] = "wrappedWqes",
    [QUEUE_ERRORS] = "errors",
    [QUEUE_LOST] = "lostDoorbells",
    [QUEUE_OVERTAKES] = "overtakes",
};
static const char *const strict_names[] = {"combinedPosts", "doorbells", "blueflamePosts",
                                           "st64bPosts"};
static const char *const width_names[STORE_WIDTHS] = {"narrow", "8", "16", "32", "64", "st64b"};
static const char *const operation_names[OPERATIONS] = {
    "nop",
    "send",
    "write",
    "read",
    "compareSwap",
    "fetchAdd",
    "maskedCompareSwap",
    "maskedFetchAdd",
    "umr",
    "dmaCopy",
    "transpose",
    "waitOnData",
    "invalid",
};

static const char *const receives_names[RECEIVES_KINDS] = {"none", "own", "shared"};
static const char *const context_names[CONTEXT_FIELDS] = {
    [CONTEXT_SQ_BLOCKS] = "sqBlocks",
    [CONTEXT_MTU] = "mtu",
    [CONTEXT_REMOTE_READ] = "remoteRead",
    [CONTEXT_REMOTE_WRITE] = "remoteWrite",
    [CONTEXT_REMOTE_ATOMIC] = "remoteAtomic",
    [CONTEXT_ATOMIC_MODE] = "atomicMode",
    [CONTEXT_SCATTER_RESULTS] = "scatterResults",
    [CONTEXT_SCATTER_RECEIVES] = "scatterReceives",
    [CONTEXT_CQE_BYTES] = "cqeBytes",
    [CONTEXT_READS_IN_FLIGHT] = "readsInFlight",
    [CONTEXT_ACK_TIMEOUT] = "ackTimeout",
    [CONTEXT_RETRIES] = "retries",
    [CONTEXT_RNR_RETRIES] = "rnrRetries",
    [CONTEXT_MMO] = "mmo",
    [CONTEXT_PKEY_INDEX] = "pkeyIndex",
    [CONTEXT_SERVICE_LEVEL] = "serviceLevel",
    [CONTEXT_GID_INDEX] = "gidIndex",
    [CONTEXT_GLOBAL] = "global",
};

static void put_members(FILE *out, const char *const *names, const tally *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        (void)fprintf(out, "%s\"%s\": %" PRIu64, i > 0 ? ", " : "", names[i], values[i]);
    }
}

static void put_counts(FILE *out, const tally *counts, bool strict)
{
    put_members(out, plain_names, counts, COUNT_OF(plain_names));
    (void)fputs(",\n     ", out);
    if (strict) {
        put_members(out, strict_names, counts + QUEUE_COMBINED, COUNT_OF(strict_names));
        (void)fprintf(out, ", \"halves\": [%" PRIu64 ", %" PRIu64 "],\n     \"stores\": {",
                      counts[QUEUE_HALVES], counts[QUEUE_HALVES + 1]);
        put_members(out, width_names, counts + QUEUE_STORES, STORE_WIDTHS);
        (void)fputs("}", out);
    } else {
        /* Polling misses stores, and a count that may be wrong is worse than none. */
        for (size_t i = 0; i < COUNT_OF(strict_names); i++) {
            (void)fprintf(out, "\"%s\": null, ", strict_names[i]);
        }
        (void)fputs("\"halves\": null, \"stores\": null", out);
    }
    (void)fputs(",\n     \"opcodes\": {", out);
    put_members(out, operation_names, counts + QUEUE_OPERATIONS, OPERATIONS);
    (void)fputs("}}", out);
}

static void put_set_up(FILE *out, const struct queue_record *queue)
{
    (void)fprintf(out,
                  "\"setUp\": \"%s\", \"page\": {\"type\": \"%s\", \"id\": %u},\n     "
                  "\"context\": {\"receiveQueue\": \"%s\"",
                  queue->by_devx ? "devx" : "verbs",
                  queue->page_combines ? "write-combining" : "non-cached", queue->page,
                  receives_names[queue->receives % RECEIVES_KINDS]);
    for (size_t i = 0; i < CONTEXT_FIELDS; i++) {
        (void)fprintf(out, ", \"%s\": %u", context_names[i], queue->context[i]);
    }
    (void)fputs("},\n     ", out);
}

static void put_wqes(FILE *out, const struct ledger *ledger, const struct queue_record *queue)
{
    const char *separator = "";
    (void)fputs("\"wqeBytes\": [", out);
    for (const struct wqe_record *wqe = ledger_wqe(ledger, queue->first_wqe); wqe != NULL;
         wqe = ledger_wqe(ledger, wqe->next)) {
        (void)fprintf(out, "%s\n      \"", separator);
        for (size_t i = 0; i < wqe->size; i++) {
            (void)fprintf(out, "%02x", wqe->bytes[i]);
        }
        (void)fputc('"', out);
        separator = ",";
    }
    (void)fputs("],\n     ", out);
}

static void put_queues(FILE *out, const struct ledger *ledger, bool strict)
{
    uint64_t used = ledger->queues_used;
    uint64_t listed = used < ledger->capacity ? used : ledger->capacity;
    struct queue_record total = ledger->unlisted;

    (void)fputs("  \"queues\": [", out);
    for (uint64_t i = 0; i < listed; i++) {
        const struct queue_record *queue = &ledger->queues[i];
        (void)fprintf(out,
                      "%s\n    {\"device\": \"mlx5_%u\", \"pid\": %u, \"qpn\": %u, "
                      "\"transport\": \"%s\",\n     ",
                      i > 0 ? "," : "", queue->device, queue->pid, queue->qpn,
                      transport_names[queue->transport % TRANSPORTS]);
        put_set_up(out, queue);
        if (ledger->wqe_capacity > 0) {
            put_wqes(out, ledger, queue);
        }
        put_counts(out, queue->counts, strict);
        for (size_t count = 0; count < QUEUE_COUNTS; count++) {
            total.counts[count] += queue->counts[count];
        }
    }
    (void)fprintf(out, "],\n  \"queuesOmitted\": %" PRIu64 ",\n  \"totals\":\n    {",
                  used - listed);
    put_counts(out, total.counts, strict);
}

static void put_violations(FILE *out, const struct ledger *ledger)
{
    const char *separator = "";
    (void)fputs("  \"violations\": [", out);
    for (int rule = 0; rule < RULES; rule++) {
        const struct violation *violation = &ledger->violations[rule];
        if (violation->count > 0) {
            /* The text is the device's own, and has nothing that needs escaping. */
            (void)fprintf(
                out, "%s\n    {\"rule\": \"%s\", \"count\": %" PRIu64 ", \"first\": \"%.*s\"}",
                separator, rule_name(rule), violation->count, VIOLATION_TEXT, violation->first);
            separator = ",";
        }
    }
    (void)fputs("]", out);
}

void report_write(FILE *out, const struct config *config, const struct ledger *ledger)
{
    (void)fprintf(out,
                  "{\n  \"simulated\": true, \"profile\": \"%s\", \"strict\": %s, "
                  "\"seed\": %" PRIu64 ",\n",
                  config->profile->name, config->strict ? "true" : "false", config->seed);
    (void)fprintf(out, "  \"keys\": {\"strict\": %" PRIu64 ", \"relaxed\": %" PRIu64 "},\n",
                  (uint64_t)ledger->strict_keys, (uint64_t)ledger->relaxed_keys);
    put_queues(out, ledger, config->strict);
    (void)fputs(",\n", out);
    put_violations(out, ledger);
    (void)fputs("\n}\n", out);
}
