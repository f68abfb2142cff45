/* The commands that make memory keys, and share them with other processes. */
#include "kernel/firmware/mailbox.h"

#include "execution/fabric.h"

#include <inttypes.h>
#include <string.h>

enum {
    MODE_MTT = 1, /* over a umem */
    MODE_KLM = 2, /* over other keys */
    MODE_KSM = 3, /* over other keys, in pieces of one size */
    OBJECT_TYPE_MKEY = 0xff01,
};

static unsigned access_of(struct section mkc)
{
    return (is_set(mkc, MKC_LW) ? IBV_ACCESS_LOCAL_WRITE : 0) |
           (is_set(mkc, MKC_RW) ? IBV_ACCESS_REMOTE_WRITE : 0) |
           (is_set(mkc, MKC_RR) ? IBV_ACCESS_REMOTE_READ : 0) |
           (is_set(mkc, MKC_A) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

/* An entry may reach past the key under it, as UCX's do. That is checked at each access. */
static void read_entries(struct mailbox *mailbox, struct key *key, bool fixed_size)
{
    size_t head = section_of(mailbox->in, CREATE_MKEY_IN).size;
    uint32_t count = get(mailbox->in, MKEY_ENTRIES_GIVEN);
    uint32_t piece = 1U << get(section_of(mailbox->in, MKC), MKC_LOG_ENTITY_SIZE);
    require(mailbox, count <= key->max_entries, CHECK_SIZE, "it has %u entries, for a key of %u",
            count, key->max_entries);
    require(mailbox, count <= (mailbox->in.size - head) / SEGMENT_BYTES, CHECK_LENGTH,
            "it ends before its %u entries do", count);
    for (size_t i = 0; i < count && mailbox->error == 0; i++) {
        struct mlx5_wqe_umr_klm_seg entry;
        memcpy(&entry, mailbox->in.bytes + head + i * sizeof entry, sizeof entry);
        key->entries[i] = (struct key_entry){be64toh(entry.address), be32toh(entry.mkey),
                                             fixed_size ? piece : be32toh(entry.byte_count), 0};
        key->round_bytes += key->entries[i].bytes;
        require(mailbox, key->entries[i].bytes == 0 || key_find(key->pd, key->entries[i].key),
                CHECK_KEY, "entry %zu names 0x%x, which is no key of this protection domain", i,
                key->entries[i].key);
    }
    key->capacity = key->round_bytes;
    require(mailbox, key->free || key->length <= key->capacity, CHECK_SIZE,
            "the key has %" PRIu64 " bytes, and its entries only %" PRIu64, key->length,
            key->capacity);
}

void create_mkey(struct mailbox *mailbox)
{
    struct section mkc = section_of(mailbox->in, MKC);
    uint32_t mode = get(mkc, MKC_ACCESS_MODE_4_2) << 2 | get(mkc, MKC_ACCESS_MODE_1_0);
    bool direct = mode == MODE_MTT && is_set(mailbox->in, MKEY_UMEM_VALID);
    uint32_t umem = direct ? get(mailbox->in, MKEY_UMEM_ID) : 0;
    uint32_t entries = direct ? 0 : get(mkc, MKC_TRANSLATIONS_OCTWORD_SIZE);
    struct pd *pd = require_object(mailbox, KIND_PD, get(mkc, MKC_PD));
    require(mailbox, direct || (has(FEATURE_UMR) && (mode == MODE_KLM || mode == MODE_KSM)),
            CHECK_FEATURE, "this card has no keys of access mode %u", mode);
    require(mailbox,
            !simulation.config.relaxed_keys_only || is_set(mkc, MKC_RELAXED_ORDERING_WRITE),
            CHECK_FEATURE, "this card has no strictly ordered keys");
    require(mailbox, !is_set(mkc, MKC_BSF_EN), CHECK_FEATURE, "this card has no signature keys");
    if (!require(mailbox, entries <= MAX_KEY_ENTRIES, CHECK_SIZE, "a key has %d entries at most",
                 MAX_KEY_ENTRIES) ||
        !created(mailbox, key_new(pd, entries, (uint8_t)get(mkc, MKC_MKEY_7_0)), umem, 0)) {
        return;
    }
    struct key *key = mailbox->object;
    key->access = access_of(mkc);
    key->start = get64(mkc, MKC_START_ADDR);
    key->length = get64(mkc, MKC_LEN);
    key->free = is_set(mkc, MKC_FREE);
    key->takes_umr = is_set(mkc, MKC_UMR_EN) && !direct;
    key->takes_remote_invalidation = is_set(mkc, MKC_EN_RINVAL);
    if (direct) {
        key->memory = require_place(
            mailbox, (struct place){"key", umem, get64(mailbox->in, MKEY_UMEM_OFFSET), key->length,
                                    1, (key->access & ACCESS_WRITING) != 0});
    } else {
        read_entries(mailbox, key, mode == MODE_KSM);
    }
    if (mailbox->error != 0) {
        object_destroy(key);
        return;
    }
    put(mailbox->out, OBJECT_NUMBER, key->object.handle);
}

static bool require_exported_keys(struct mailbox *mailbox, uint32_t object_type)
{
    return require(mailbox, has(FEATURE_EXPORTED_KEYS) && object_type == OBJECT_TYPE_MKEY,
                   CHECK_FEATURE, "this card cannot share objects of type 0x%x", object_type);
}

void allow_other_vhca_access(struct mailbox *mailbox)
{
    uint32_t index = get(mailbox->in, ALLOW_OBJECT_ID);
    struct key *key = object_find(mailbox->context, KIND_KEY, index);
    require_exported_keys(mailbox, get(mailbox->in, ALLOW_OBJECT_TYPE));
    if (require(mailbox, key != NULL && key->reach == NULL, CHECK_KEY,
                "this context has no key of its own at index 0x%x", index) &&
        key != NULL) {
        key->exported = true;
        memcpy(&key->secret, section_of(mailbox->in, ALLOW_ACCESS_KEY).bytes, sizeof key->secret);
    }
}

void create_alias(struct mailbox *mailbox)
{
    struct section alias = section_of(mailbox->in, ALIAS);
    require_exported_keys(mailbox, get(mailbox->in, GENERAL_OBJ_TYPE));
    require(mailbox, is_set(mailbox->in, GENERAL_ALIAS_OBJECT), CHECK_FEATURE,
            "the only general objects are aliases");
    struct pd *pd = require_object(mailbox, KIND_PD, get(alias, ALIAS_PD));
    if (mailbox->error != 0 || !created(mailbox, key_new(pd, 0, 0), 0, 0)) {
        return;
    }
    struct key *key = mailbox->object;
    key->reach = fabric_reach;
    key->owner_station = get(alias, ALIAS_VHCA_ID);
    key->owner_index = get(alias, ALIAS_OBJECT_ID);
    memcpy(&key->secret, section_of(alias, ALIAS_ACCESS_KEY).bytes, sizeof key->secret);
    if (!require(mailbox, fabric_reach(key, (struct span){0}, ACCESS_LOCAL_READ, NULL), CHECK_KEY,
                 "function 0x%x of this card has not exported key 0x%x with that access key",
                 key->owner_station, key->owner_index)) {
        object_destroy(key);
        return;
    }
    put(mailbox->out, GENERAL_OBJ_ID, key->object.handle);
}
