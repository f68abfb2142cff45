#include "runs/peer_address.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>

enum {
    /* Two ends must agree on the messages, the buffer's layout and the meeting's words. */
    PEER_VERSION = 1,
    MAX_QUEUE_NUMBER = 0xffffff,
    IPV4_SUBNET_BYTES = 15, /* a GID does not hold its netmask, so /24 stands in */
};

static const char *const LINK_LAYER_NAMES[] = {"infiniband", "ethernet", NULL};

static json_t *describe_wide(uint64_t number)
{
    char text[sizeof "0x0123456789abcdef"];
    text_format(text, sizeof text, "0x%" PRIx64, number);
    return json_string(text);
}

json_t *peer_address_describe(const struct peer_address *address)
{
    json_t *object = json_pack(
        "{si ss ss si so ss si sb si}", "version", PEER_VERSION, "transport",
        TRANSPORT_NAMES[address->transport], "linkLayer", LINK_LAYER_NAMES[address->ethernet],
        "lid", address->lid, "gid", gid_describe(address->gid), "gidType",
        GID_TYPE_NAMES[address->gid_type], "pkey", address->pkey & PKEY_PARTITION, "fullMember",
        address->pkey & PKEY_FULL_MEMBER, "mtu", (int)mtu_bytes(address->mtu));
    describe_members(object, json_pack("{si si so sI so}", "queue", (int)address->queue,
                                       "meetingQueue", (int)address->meeting_queue, "buffer",
                                       describe_wide(address->buffer.address), "key",
                                       (json_int_t)address->buffer.key, "nonce",
                                       describe_wide(address->nonce)));
    return object;
}

static enum ibv_mtu read_mtu(struct fields fields)
{
    json_int_t bytes = json_integer_value(read_member(fields, "mtu"));
    for (enum ibv_mtu mtu = IBV_MTU_256; mtu <= IBV_MTU_4096; mtu++) {
        if (mtu_bytes(mtu) == bytes) {
            return mtu;
        }
    }
    fields_refuse(fields, "mtu", "must be 256, 512, 1024, 2048 or 4096");
    return IBV_MTU_256;
}

static void read_port(struct fields fields, struct peer_address *address)
{
    address->ethernet = read_word(fields, "linkLayer", LINK_LAYER_NAMES, REQUIRED) != 0;
    address->lid = (uint16_t)read_number(fields, "lid", 0, UINT16_MAX, REQUIRED);
    const char *gid = json_string_value(read_member(fields, "gid"));
    if (gid == NULL || inet_pton(AF_INET6, gid, address->gid.raw) != 1) {
        fields_refuse(fields, "gid", "must be written as an IPv6 address");
    }
    address->gid_type = read_word(fields, "gidType", GID_TYPE_NAMES, REQUIRED);
    address->pkey = (uint16_t)read_number(fields, "pkey", 0, PKEY_PARTITION, REQUIRED);
    const json_t *full_member = read_member(fields, "fullMember");
    if (!json_is_boolean(full_member)) {
        fields_refuse(fields, "fullMember", "must be true or false");
    }
    if (json_is_true(full_member)) {
        address->pkey |= PKEY_FULL_MEMBER;
    }
    address->mtu = read_mtu(fields);
}

bool peer_address_parse(struct peer_address *address, const json_t *object,
                        struct request_error *error)
{
    *address = (struct peer_address){0};
    struct fields fields = fields_open(object, error);
    if (json_integer_value(read_member(fields, "version")) != PEER_VERSION) {
        fields_refuse(fields, "version",
                      "must be %d for belfry-agent " BELFRY_VERSION
                      ". Pass the other agent's address on unchanged, and install one release on "
                      "both nodes",
                      PEER_VERSION);
    }
    address->transport = read_word(fields, "transport", TRANSPORT_NAMES, REQUIRED);
    read_port(fields, address);
    address->queue = read_number(fields, "queue", 0, MAX_QUEUE_NUMBER, REQUIRED);
    address->meeting_queue = read_number(fields, "meetingQueue", 0, MAX_QUEUE_NUMBER, REQUIRED);
    address->buffer.address = read_wide_number(fields, "buffer");
    address->buffer.key = read_number(fields, "key", 0, UINT32_MAX, REQUIRED);
    address->nonce = read_wide_number(fields, "nonce");
    return fields_close(fields);
}

static bool share_subnet(const struct peer_address *ours, const struct peer_address *theirs)
{
    bool ipv4 = gid_is_ipv4(ours->gid) || gid_is_ipv4(theirs->gid);
    return memcmp(ours->gid.raw, theirs->gid.raw,
                  ipv4 ? IPV4_SUBNET_BYTES : sizeof ours->gid.global.subnet_prefix) == 0;
}

static bool share_partition(const struct peer_address *ours, const struct peer_address *theirs)
{
    return ((ours->pkey ^ theirs->pkey) & PKEY_PARTITION) == 0 &&
           ((ours->pkey | theirs->pkey) & PKEY_FULL_MEMBER) != 0;
}

json_t *peer_address_differences(const struct peer_address *ours, const struct peer_address *theirs)
{
    if (ours->ethernet != theirs->ethernet) {
        return json_pack("[s]", "linkLayer"); /* the other fields are then bound to differ */
    }
    return json_pack("[s* s* s* s*]", ours->gid_type != theirs->gid_type ? "gidType" : NULL,
                     share_subnet(ours, theirs) ? NULL : "subnet",
                     share_partition(ours, theirs) ? NULL : "pkey",
                     ours->mtu != theirs->mtu ? "mtu" : NULL);
}

static const char *why_unreachable(const struct peer_address *ours,
                                   const struct peer_address *theirs)
{
    if (ours->ethernet != theirs->ethernet) {
        return "one is InfiniBand and the other Ethernet";
    }
    if (!share_partition(ours, theirs)) {
        return "they share no partition of which either is a full member";
    }
    if (ours->gid_type != theirs->gid_type) {
        return "their GIDs are of different versions of RoCE";
    }
    if (ours->gid_type == IBV_GID_TYPE_ROCE_V2 &&
        gid_is_ipv4(ours->gid) != gid_is_ipv4(theirs->gid)) {
        return "one GID is IPv4 and the other IPv6";
    }
    bool routed = gid_floating_lid(ours->gid) != 0 && gid_floating_lid(theirs->gid) != 0;
    return ours->ethernet || routed || share_subnet(ours, theirs)
               ? NULL
               : "they are in different InfiniBand subnets";
}

bool peer_address_is_reachable(const struct peer_address *ours, const struct peer_address *theirs,
                               struct outcome *outcome)
{
    const char *why = why_unreachable(ours, theirs);
    return why == NULL ||
           FAIL(outcome, FINDING_PEER_UNREACHABLE, "UCX would not connect the two ports: %s.", why);
}
