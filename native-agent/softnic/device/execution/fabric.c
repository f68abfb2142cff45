#include "execution/fabric.h"

#include "base/threads.h"
#include "memory/keys.h"
#include "text.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PEER_TIMEOUT_S = 30,
    MAX_CALLERS = 1024
};

static struct {
    uint32_t station;
    unsigned members;
    uint64_t exported;
    pthread_t server;
    struct pollfd watched[1 + MAX_CALLERS]; /* the listener, and then its connections */
    nfds_t watched_count;
    struct {
        bool open;
        int fd;
    } peers[STATIONS];
} fabric;

/*
 * The initial-exec TLS model reads the variable with no function call, so a signal handler may use
 * it.
 */
static _Thread_local bool is_server __attribute__((tls_model("initial-exec")));

static socklen_t name_station(struct sockaddr_un *name, uint32_t station)
{
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    text_format(name->sun_path + 1, sizeof name->sun_path - 1, "belfry-softnic/%zu/%u/%u",
                sizeof(struct packet), (unsigned)geteuid(), station);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name->sun_path + 1));
}

static void limit_waits(int fd)
{
    struct timeval timeout = {.tv_sec = PEER_TIMEOUT_S};
    (void)setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    (void)setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

/*
 * Whether the other end belongs to this user. Anyone can connect to an abstract socket, and a
 * packet reads and writes memory.
 */
static bool is_same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/* Sends a header and a payload, in one call where they fit. */
static bool send_all(int fd, const void *header, size_t header_size, const void *payload,
                     size_t payload_size)
{
    struct iovec parts[2] = {{(void *)header, header_size}, {(void *)payload, payload_size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent =
            sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        for (size_t i = 0; sent > 0 && i < 2; i++) {
            size_t taken = (size_t)sent < parts[i].iov_len ? (size_t)sent : parts[i].iov_len;
            parts[i] =
                (struct iovec){(uint8_t *)parts[i].iov_base + taken, parts[i].iov_len - taken};
            sent -= (ssize_t)taken;
        }
    }
    return true;
}

static bool receive_all(int fd, void *bytes, size_t size)
{
    for (size_t got = 0; got < size;) {
        ssize_t more = recv(fd, (uint8_t *)bytes + got, size - got, MSG_WAITALL);
        if (more == 0 || (more < 0 && errno != EINTR)) {
            return false;
        }
        got += more > 0 ? (size_t)more : 0;
    }
    return true;
}

static size_t bytes_out(const struct packet *packet)
{
    return packet_carries_payload(packet) ? packet->length : 0;
}

static size_t bytes_back(const struct packet *packet, const struct reply *reply)
{
    return reply->kind == REPLY_ANSWER && reply->syndrome == 0 ? packet->length - bytes_out(packet)
                                                               : 0;
}

static bool serve_packet(int fd)
{
    static struct buffer payload;
    struct packet packet;
    if (!receive_all(fd, &packet, sizeof packet) || packet.length > MAX_MESSAGE_BYTES ||
        !buffer_reserve(&payload, packet.length) ||
        !receive_all(fd, payload.bytes, bytes_out(&packet))) {
        return false;
    }
    softnic_lock_state();
    struct reply reply = responder_run(&packet, payload.bytes);
    softnic_unlock_state();
    return send_all(fd, &reply, sizeof reply, payload.bytes, bytes_back(&packet, &reply));
}

/* Returns false once the listener has been shut down. */
static bool accept_caller(void)
{
    int fd = accept4(fabric.watched[0].fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0) {
        return errno == EINTR || errno == ECONNABORTED;
    }
    if (fabric.watched_count == COUNT_OF(fabric.watched) || !is_same_user(fd)) {
        close(fd);
        return true;
    }
    limit_waits(fd);
    softnic_lock_state();
    fabric.watched[fabric.watched_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    softnic_unlock_state();
    return true;
}

static void *serve(void *unused)
{
    is_server = true;
    for (;;) {
        if (poll(fabric.watched, fabric.watched_count, -1) < 0) {
            continue;
        }
        for (nfds_t i = fabric.watched_count - 1; i > 0; i--) {
            if (fabric.watched[i].revents != 0 && !serve_packet(fabric.watched[i].fd)) {
                softnic_lock_state();
                close(fabric.watched[i].fd);
                fabric.watched[i] = fabric.watched[--fabric.watched_count];
                softnic_unlock_state();
            }
        }
        if (fabric.watched[0].revents != 0 && !accept_caller()) {
            return unused;
        }
    }
}

/* Starting from the process id makes it unlikely that a dead station's number is soon used again.
 */
static uint32_t claim_station(int listener)
{
    for (uint32_t tries = 0; tries < STATIONS; tries++) {
        uint32_t station = 1 + ((uint32_t)getpid() + tries) % (STATIONS - 2);
        struct sockaddr_un name;
        socklen_t size = name_station(&name, station);
        if (bind(listener, (struct sockaddr *)&name, size) == 0) {
            return listen(listener, SOMAXCONN) == 0 ? station : 0;
        }
        if (errno != EADDRINUSE) {
            break;
        }
    }
    return 0;
}

uint32_t fabric_join(void)
{
    if (fabric.members == 0) {
        int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        fabric.watched[0] = (struct pollfd){.fd = listener, .events = POLLIN};
        fabric.watched_count = 1;
        fabric.station = claim_station(listener);
        if (fabric.station == 0 || !thread_start(&fabric.server, serve, "softnic-fabric")) {
            complain("cannot join the simulated network: %s", strerror(errno));
            fabric_forget();
            return 0;
        }
    }
    fabric.members++;
    return fabric.station;
}

void fabric_leave(void)
{
    if (--fabric.members > 0) {
        return;
    }
    for (nfds_t i = 0; i < fabric.watched_count; i++) {
        /* A reply that is on its way still gets out. */
        (void)shutdown(fabric.watched[i].fd, SHUT_RD);
    }
    softnic_unlock_state();
    pthread_join(fabric.server, NULL);
    softnic_lock_state();
    fabric_forget();
}

static void hang_up(uint32_t station)
{
    if (fabric.peers[station].open) {
        close(fabric.peers[station].fd);
        fabric.peers[station].open = false;
    }
}

void fabric_forget(void)
{
    while (fabric.watched_count > 0) {
        close(fabric.watched[--fabric.watched_count].fd);
    }
    for (uint32_t station = 0; station < STATIONS; station++) {
        hang_up(station);
    }
    fabric.members = 0;
    fabric.station = 0;
}

static bool call(uint32_t station)
{
    if (fabric.peers[station].open) {
        return true;
    }
    struct sockaddr_un name;
    socklen_t size = name_station(&name, station);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    fabric.peers[station].fd = fd;
    fabric.peers[station].open = fd >= 0;
    limit_waits(fd);
    return connect(fd, (struct sockaddr *)&name, size) == 0 && is_same_user(fd);
}

struct reply fabric_send(const struct packet *packet, uint8_t *payload)
{
    uint32_t station = packet->target_qpn / QPS_PER_STATION;
    if (station == fabric.station) {
        return responder_run(packet, payload);
    }
    struct reply reply;
    fabric.exported++;
    softnic_unlock_state();
    if (!call(station) ||
        !send_all(fabric.peers[station].fd, packet, sizeof *packet, payload, bytes_out(packet)) ||
        !receive_all(fabric.peers[station].fd, &reply, sizeof reply) ||
        !receive_all(fabric.peers[station].fd, payload, bytes_back(packet, &reply))) {
        hang_up(station);
        reply = (struct reply){.kind = REPLY_SILENCE};
    }
    softnic_lock_state();
    return reply;
}

bool fabric_reach(const struct key *alias, struct span span, unsigned access, void *bytes)
{
    /*
     * The serving thread must not wait for another station, whose serving thread might be waiting
     * for this one.
     */
    bool elsewhere = alias->owner_station != fabric.station;
    if (alias->owner_station >= STATIONS || (elsewhere && is_server)) {
        return false;
    }
    const struct packet packet = {
        .operation = (access & ACCESS_WRITING) != 0 ? OP_WRITE : OP_READ,
        .route = port_route(alias->object.context->device, &(struct address){0}, 0),
        .target_qpn = alias->owner_station * QPS_PER_STATION,
        .rkey = alias->owner_index,
        .address = span.address,
        .length = span.length,
        .by_alias = true,
        .access = access,
        .secret = alias->secret,
    };
    struct reply reply = fabric_send(&packet, bytes);
    return reply.kind == REPLY_ANSWER && reply.syndrome == 0;
}

uint64_t fabric_packets_exported(void)
{
    return fabric.exported;
}
