/* Plays any bytes to the agent as a client. A request that is accepted must be within its limits,
 * and whatever the agent says back must be whole lines of JSON. */
#include "fuzz.h"
#include "protocol/channel.h"
#include "protocol/offer.h"
#include "protocol/session.h"
#include "runs/run.h"

#include <assert.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void check_modes(struct modes modes)
{
    assert(modes.mmio <= MMIO_DB_LOCK && modes.copy <= COPY_ST64B);
}

static void check_limits(const struct request *request)
{
    assert(request->kind <= REQUEST_INFO && request->transport < TRANSPORT_COUNT);
    const struct selection *selection = &request->selection;
    assert(memchr(selection->device, '\0', sizeof selection->device) != NULL);
    assert(selection->choices.gid_index.value <= UINT8_MAX &&
           selection->choices.service_level.value < 16);
    assert(selection->choices.pkey.value <= PKEY_PARTITION && selection->choices.mtu.value <= 4096);
    assert(request->timeout_ms > 0);
    assert(request->operation.offset + sizeof(uint64_t) <= ATOMIC_BUFFER_BYTES);
    assert(request->operation.atomic.kind <= ATOMIC_FETCH_ADD);
    assert(request->ranks <= MAX_RANKS && request->block_bytes % BLOCK_BYTES == 0);
    assert(request->kind != REQUEST_MEASURE || request->messages <= MAX_LATENCY_SAMPLES);
    assert(request->measured_count <= MAX_MEASURED_MODES);
    check_modes(request->modes);
    for (size_t i = 0; i < request->measured_count; i++) {
        check_modes(request->measured[i]);
    }
    if (request->kind != REQUEST_INFO) {
        json_t *result = run_result_begin(request);
        assert(result != NULL);
        json_decref(result);
    }
}

static void check_address(struct channel *client, const struct request *request)
{
    json_t *offer = json_pack("{s{ss ss}}", "address", "transport",
                              TRANSPORT_NAMES[request->transport], "nonce", "0x1");
    json_t *given = NULL;
    enum reception reception = offer_receive_address(client, offer, 0, NO_DESCRIPTOR, &given);
    json_decref(offer);
    if (reception == MALFORMED) {
        json_t *error = message_error("bad_request", client->problem);
        assert(error != NULL);
        json_decref(error);
    } else if (reception == RECEIVED) {
        struct peer_address address;
        bool parses = peer_address_parse(&address, given, &(struct request_error){0});
        json_decref(given);
        assert(parses && address.transport == request->transport && address.queue >> 24 == 0);
        json_t *described = peer_address_describe(&address);
        bool reads_back = peer_address_parse(&address, described, &(struct request_error){0});
        assert(reads_back);
        json_decref(described);
    }
}

static void check_replies(int client, bool accepted)
{
    struct channel channel;
    bool opened = channel_open(&channel, client, CLIENT_LINE_BYTES);
    assert(opened);
    json_t *reply = NULL;
    while (channel_receive(&channel, 0, NO_DESCRIPTOR, &reply) == RECEIVED) {
        assert(message_is(reply, "hello") || (message_is(reply, "error") && !accepted));
        json_decref(reply);
    }
    assert(channel.used == 0 && channel.problem[0] == '\0');
    channel_close(&channel);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    int ends[2];
    int error = socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    assert(error == 0);
    send(ends[0], bytes, length, MSG_DONTWAIT);
    shutdown(ends[0], SHUT_WR);
    static struct request request;
    struct channel client;
    bool accepted = channel_open(&client, ends[1], CLIENT_LINE_BYTES) &&
                    session_read_request(&client, 1, &request);
    if (accepted) {
        check_limits(&request);
    }
    if (accepted && request.kind == REQUEST_PEER) {
        check_address(&client, &request);
    }
    request_release(&request);
    channel_close(&client);
    check_replies(ends[0], accepted);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
