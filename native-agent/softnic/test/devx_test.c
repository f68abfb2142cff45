/* DEVX on the bluefield3 profile: sound commands, and a planted bug for each check. */
#include "mailbox.h"
#include "suite.h"

#include <poll.h>

enum {
    NOTHING = 0xfff0, /* a number that no object has */
    CQ_AT = 0,
    RMP_AT = 4096,
    SQ_AT = 8192,
    RECORDS_AT = 12288, /* the CQ's, the RMP's and the queue pair's */
    UMEM_BYTES = 16384,
    PATH = IN(QPC, QPC_PRIMARY_ADDRESS_PATH),
    EVENT_LAST_WQE = 0x13,
    EVENT_DCT_DRAINED = 0x1c,
};

static _Alignas(4096) uint8_t memory[UMEM_BYTES];
static struct mlx5dv_devx_umem *umem;
static struct mlx5dv_devx_umem *read_only;
static struct mlx5dv_devx_uar *page;
static struct mlx5dv_devx_obj *objects[8];
static size_t object_count;
static struct box answer;
static uint32_t cqn;
static uint32_t rmpn;

static uint32_t create(struct box command)
{
    objects[object_count] = mlx5dv_devx_obj_create(rig.context, command.bytes, command.size,
                                                   answer.bytes, sizeof answer.bytes);
    assert_non_null(objects[object_count++]);
    return box_get(&answer, OBJECT_NUMBER);
}

static struct mlx5dv_devx_obj *newest(void)
{
    return objects[object_count - 1];
}

static int modify(struct box command)
{
    return mlx5dv_devx_obj_modify(newest(), command.bytes, command.size, answer.bytes,
                                  sizeof answer.bytes);
}

/* Runs a command that concerns no object. */
static uint32_t syndrome_of(struct box command)
{
    int error = mlx5dv_devx_general_cmd(rig.context, command.bytes, command.size, answer.bytes,
                                        sizeof answer.bytes);
    assert_int_equal(error, box_get(&answer, SYNDROME) == 0 ? 0 : EREMOTEIO);
    return box_get(&answer, SYNDROME);
}

static struct box cq_command(void)
{
    uint32_t eqn = 0;
    assert_int_equal(mlx5dv_devx_query_eqn(rig.context, 0, &eqn), 0);
    return BOX(CREATE_CQ, {CQ_UMEM_ID, umem->umem_id}, {IN(CQC, CQC_LOG_CQ_SIZE), 6},
               {IN(CQC, CQC_C_EQN), eqn}, {IN(CQC, CQC_UAR_PAGE), page->page_id},
               {IN(CQC, CQC_DBR_UMEM_ID), umem->umem_id}, {IN(CQC, CQC_DBR_ADDR), RECORDS_AT});
}

static struct box rmp_command(void)
{
    return BOX(CREATE_RMP, {RMPC_STATE, 1}, {IN(WQ, WQ_PD), domain_number(rig.pd)},
               {IN(WQ, WQ_LOG_STRIDE), 5}, {IN(WQ, WQ_LOG_SZ), 4},
               {IN(WQ, WQ_UMEM_ID), umem->umem_id}, {IN(WQ, WQ_UMEM_OFFSET), RMP_AT},
               {IN(WQ, WQ_DBR_UMEM_ID), umem->umem_id}, {IN(WQ, WQ_DBR_ADDR), RECORDS_AT + 64});
}

static struct box qp_command(void)
{
    return BOX(CREATE_QP, {IN(QPC, QPC_PD), domain_number(rig.pd)}, {IN(QPC, QPC_LOG_SQ_SIZE), 6},
               {IN(QPC, QPC_UAR_PAGE), page->page_id}, {IN(QPC, QPC_CQN_SND), cqn},
               {IN(QPC, QPC_CQN_RCV), cqn}, {IN(QPC, QPC_RQ_TYPE), RQ_SHARED},
               {IN(QPC, QPC_SRQN_RMPN), rmpn}, {QP_UMEM_ID, umem->umem_id}, {QP_UMEM_OFFSET, SQ_AT},
               {IN(QPC, QPC_DBR_UMEM_ID), umem->umem_id},
               {IN(QPC, QPC_DBR_ADDR), RECORDS_AT + 128});
}

static struct box dct_command(void)
{
    return BOX(CREATE_DCT, {IN(DCTC, DCTC_PD), domain_number(rig.pd)}, {IN(DCTC, DCTC_CQN), cqn},
               {IN(DCTC, DCTC_SRQN), rmpn}, {IN(DCTC, DCTC_PORT), 1}, {IN(DCTC, DCTC_MTU), 5});
}

/* A key whose first 256 bytes are those of the source from offset 1000. */
static struct box ksm_command(void)
{
    struct box box = BOX(CREATE_MKEY, {IN(MKC, MKC_ACCESS_MODE_1_0), 3}, {IN(MKC, MKC_RR), 1},
                         {IN(MKC, MKC_PD), domain_number(rig.pd)}, {IN(MKC, MKC_LEN), 256},
                         {IN(MKC, MKC_LOG_ENTITY_SIZE), 8},
                         {IN(MKC, MKC_TRANSLATIONS_OCTWORD_SIZE), 2}, {MKEY_ENTRIES_GIVEN, 1});
    const struct mlx5_wqe_umr_klm_seg entry = {0, htobe32(rig.mr->lkey),
                                               htobe64((uintptr_t)rig.source + 1000)};
    memcpy(box.bytes + box.size, &entry, sizeof entry);
    box.size += sizeof entry;
    return box;
}

static int open_devx(void **state)
{
    open_rig(state);
    memset(memory, 0, sizeof memory);
    umem = mlx5dv_devx_umem_reg(rig.context, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE);
    read_only = mlx5dv_devx_umem_reg(rig.context, memory, sizeof memory, 0);
    page = mlx5dv_devx_alloc_uar(rig.context, MLX5DV_UAR_ALLOC_TYPE_BF);
    require(umem != NULL && read_only != NULL && page != NULL, "set DEVX up");
    cqn = create(cq_command());
    rmpn = create(rmp_command());
    return 0;
}

static int close_devx(void **state)
{
    while (object_count > 0) {
        assert_int_equal(mlx5dv_devx_obj_destroy(objects[--object_count]), 0);
    }
    mlx5dv_devx_free_uar(page);
    assert_int_equal(mlx5dv_devx_umem_dereg(umem) | mlx5dv_devx_umem_dereg(read_only), 0);
    return close_rig(state);
}

struct bug {
    unsigned field;
    uint64_t value;
    unsigned syndrome;
};

/* The command must be refused with each bug in it, and then be taken as it is. */
static uint32_t plant(struct box sound, bool creates, const struct bug *bugs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct box command = sound;
        box_set(&command, bugs[i].field, bugs[i].value);
        bool refused = creates ? mlx5dv_devx_obj_create(rig.context, command.bytes, command.size,
                                                        answer.bytes, sizeof answer.bytes) == NULL
                               : modify(command) != 0;
        if (!refused || errno != EREMOTEIO || box_get(&answer, STATUS) == 0 ||
            box_get(&answer, SYNDROME) != bugs[i].syndrome) {
            fail_msg("bug %zu of command 0x%x got syndrome %u, not %u", i, box_get(&sound, OPCODE),
                     box_get(&answer, SYNDROME), bugs[i].syndrome);
        }
    }
    if (creates) {
        return create(sound);
    }
    assert_int_equal(modify(sound), 0);
    return 0;
}

#define PLANT(sound, creates, ...)                                                                 \
    plant(sound, creates, (const struct bug[]){__VA_ARGS__},                                       \
          COUNT_OF(((const struct bug[]){__VA_ARGS__})))

TEST(a_cq_and_an_rmp_must_lie_whole_and_aligned_in_their_umems)
{
    PLANT(cq_command(), true, {OPCODE, 0x4ff, BAD_OPCODE}, {CQ_UMEM_ID, NOTHING, NO_OBJECT},
          {CQ_UMEM_ID, read_only->umem_id, READ_ONLY_UMEM}, {CQ_UMEM_OFFSET, 32, MISALIGNED},
          {CQ_UMEM_OFFSET, UMEM_BYTES - 4096 + 64, OUTSIDE_UMEM},
          {CQ_UMEM_OFFSET, UINT64_MAX - 63, OUTSIDE_UMEM}, {IN(CQC, CQC_LOG_CQ_SIZE), 23, BAD_SIZE},
          {IN(CQC, CQC_CQE_SZ), 2, BAD_SIZE}, {IN(CQC, CQC_CQE_COMP_EN), 1, NO_FEATURE},
          {IN(CQC, CQC_C_EQN), 99, NO_OBJECT}, {IN(CQC, CQC_UAR_PAGE), NOTHING, NO_PAGE},
          {IN(CQC, CQC_DBR_ADDR), UMEM_BYTES - 4, OUTSIDE_UMEM},
          {IN(CQC, CQC_DBR_ADDR), 2, MISALIGNED});
    PLANT(rmp_command(), true, {RMPC_STATE, 0, BAD_STATE}, {IN(WQ, WQ_TYPE), 2, NO_FEATURE},
          {IN(WQ, WQ_LOG_STRIDE), 4, BAD_SIZE}, {IN(WQ, WQ_LOG_SZ), 16, BAD_SIZE},
          {IN(WQ, WQ_LOG_SZ), 9, OUTSIDE_UMEM}, {IN(WQ, WQ_PD), NOTHING, NO_OBJECT});
    struct box cut = cq_command();
    assert_null(mlx5dv_devx_obj_create(rig.context, cut.bytes, 64, answer.bytes, 16));
    assert_int_equal(box_get(&answer, SYNDROME), BAD_LENGTH);
    assert_int_equal(mlx5dv_devx_umem_dereg(umem), EBUSY);
}

TEST(a_queue_pair_and_a_dct_need_parts_of_their_own_context)
{
    struct rig other;
    rig_open(&other, 0);
    struct mlx5dv_devx_uar *foreign = mlx5dv_devx_alloc_uar(other.context, 0);
    PLANT(qp_command(), true, {IN(QPC, QPC_UAR_PAGE), foreign->page_id, NO_PAGE},
          {IN(QPC, QPC_PD), domain_number(other.pd), NO_OBJECT},
          {IN(QPC, QPC_CQN_SND), rmpn, NO_OBJECT}, {IN(QPC, QPC_CQN_RCV), NOTHING, NO_OBJECT},
          {IN(QPC, QPC_SRQN_RMPN), cqn, NO_OBJECT}, {IN(QPC, QPC_ST), 1, NO_FEATURE},
          {IN(QPC, QPC_RQ_TYPE), 2, NO_FEATURE}, {IN(QPC, QPC_RQ_TYPE), RQ_OWN, BAD_SIZE},
          {IN(QPC, QPC_SEND_DBR_MODE), 2, NO_FEATURE}, {IN(QPC, QPC_LOG_SQ_SIZE), 8, OUTSIDE_UMEM},
          {IN(QPC, QPC_CS_REQ), 0x22, BAD_SIZE}, {IN(QPC, QPC_CS_RES), 0x11, BAD_SIZE});
    PLANT(dct_command(), true, {IN(DCTC, DCTC_SRQN), NOTHING, NO_OBJECT},
          {IN(DCTC, DCTC_PORT), 2, BAD_PATH}, {IN(DCTC, DCTC_PKEY_INDEX), 1, BAD_PATH},
          {IN(DCTC, DCTC_MTU), 0, BAD_PATH}, {IN(DCTC, DCTC_ATOMIC_MODE), 4, NO_FEATURE},
          {IN(DCTC, DCTC_CS_RES), 2, BAD_SIZE});
    assert_int_equal(mlx5dv_devx_obj_destroy(objects[0]), EBUSY);
    mlx5dv_devx_free_uar(foreign);
    rig_close(&other);
}

static void connect_to_itself(uint32_t qpn)
{
    PLANT(BOX(RST2INIT_QP, {OBJECT_NUMBER, qpn}, {IN(PATH, ADS_VHCA_PORT_NUM), 1}), false,
          {OPCODE, INIT2RTR_QP, BAD_STATE}, {IN(PATH, ADS_VHCA_PORT_NUM), 0, BAD_PATH},
          {IN(PATH, ADS_PKEY_INDEX), 1, BAD_PATH});
    PLANT(BOX(INIT2RTR_QP, {OBJECT_NUMBER, qpn}, {IN(QPC, QPC_MTU), 5},
              {IN(QPC, QPC_LOG_MSG_MAX), 30}, {IN(QPC, QPC_REMOTE_QPN), qpn},
              {IN(PATH, ADS_RLID), rig.address.dlid}, {IN(PATH, ADS_VHCA_PORT_NUM), 1},
              {IN(PATH, ADS_SRC_ADDR_INDEX), 1}, {QP_OPT_RWE, 1}, {IN(QPC, QPC_RWE), 1},
              {IN(QPC, QPC_RRE), 1}),
          false, {OPCODE, RTR2RTS_QP, BAD_STATE}, {IN(QPC, QPC_MTU), 6, BAD_PATH},
          {IN(QPC, QPC_LOG_MSG_MAX), 31, BAD_SIZE}, {IN(QPC, QPC_LOG_RRA_MAX), 5, BAD_SIZE},
          {IN(PATH, ADS_GRH), 1, BAD_PATH});
    PLANT(BOX(RTR2RTS_QP, {OBJECT_NUMBER, qpn}), false, {OPCODE, INIT2INIT_QP, BAD_STATE},
          {IN(QPC, QPC_LOG_SRA_MAX), 5, BAD_SIZE});
}

static void assert_event(struct mlx5dv_devx_event_channel *channel, unsigned type, uint32_t number)
{
    struct box event = {0};
    assert_int_equal(poll(&(struct pollfd){channel->fd, POLLIN, 0}, 1, 0), 1);
    assert_int_equal(mlx5dv_devx_get_event(channel, (void *)event.bytes, sizeof event.bytes), 72);
    assert_int_equal(*(uint64_t *)event.bytes, 1000 + type);
    assert_int_equal(event.bytes[9], type);
    assert_int_equal(box_get(&event, BITS(64 * 8, 32)), number);
}

static void subscribe(struct mlx5dv_devx_event_channel *channel, struct mlx5dv_devx_obj *object,
                      uint16_t type)
{
    assert_int_equal(
        mlx5dv_devx_subscribe_devx_event(channel, object, sizeof type, &type, 1000 + type), 0);
}

TEST(a_queue_pair_takes_its_states_in_order_and_then_carries_a_write)
{
    struct mlx5dv_devx_event_channel *channel = mlx5dv_devx_create_event_channel(rig.context, 0);
    uint32_t qpn = create(qp_command());
    subscribe(channel, objects[0], 0);
    subscribe(channel, newest(), EVENT_LAST_WQE);
    assert_int_equal(modify(BOX(TO_ERR_QP, {OBJECT_NUMBER, qpn + 1})), EINVAL);
    connect_to_itself(qpn);

    /* RRE was set and not selected, so it has not changed. */
    struct box query = BOX(QUERY_QP, {OBJECT_NUMBER, qpn});
    assert_int_equal(mlx5dv_devx_obj_query(newest(), query.bytes, 16, answer.bytes, 512), 0);
    assert_int_equal(box_get(&answer, IN(QPC, QPC_STATE)), 3);
    assert_int_equal(box_get(&answer, IN(QPC, QPC_RWE)), 1);
    assert_int_equal(box_get(&answer, IN(QPC, QPC_RRE)), 0);

    uint8_t *wqe = memory + SQ_AT;
    mlx5dv_set_ctrl_seg((void *)wqe, 0, MLX5_OPCODE_RDMA_WRITE, 0, qpn, MLX5_WQE_CTRL_CQ_UPDATE, 3,
                        0, 0);
    *(struct mlx5_wqe_raddr_seg *)(wqe + 16) =
        (struct mlx5_wqe_raddr_seg){htobe64((uintptr_t)rig.target), htobe32(rig.mr->rkey), 0};
    mlx5dv_set_data_seg((void *)(wqe + 32), 500, rig.mr->lkey, (uintptr_t)rig.source);
    ((uint32_t *)(memory + RECORDS_AT + 128))[MLX5_SND_DBR] = htobe32(1);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *(volatile uint64_t *)((uint8_t *)page->base_addr + MLX5_CQ_DOORBELL) = htobe64(cqn);
    *(volatile uint64_t *)page->reg_addr = *(uint64_t *)wqe;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    assert_event(channel, 0, cqn);
    assert_int_equal(be32toh(((struct mlx5_cqe64 *)(memory + CQ_AT))->byte_cnt), 500);
    assert_memory_equal(rig.target, rig.source, 500);

    assert_int_equal(modify(BOX(TO_ERR_QP, {OBJECT_NUMBER, qpn})), 0);
    assert_event(channel, EVENT_LAST_WQE, qpn);
    assert_int_equal(modify(BOX(TO_RST_QP, {OBJECT_NUMBER, qpn})), 0);
    connect_to_itself(qpn);
    mlx5dv_devx_destroy_event_channel(channel);
}

TEST(a_dct_drains_once_and_says_so)
{
    struct mlx5dv_devx_event_channel *channel = mlx5dv_devx_create_event_channel(rig.context, 0);
    uint32_t dctn = create(dct_command());
    subscribe(channel, newest(), EVENT_DCT_DRAINED);
    assert_int_equal(modify(BOX(DRAIN_DCT, {OBJECT_NUMBER, dctn})), 0);
    assert_event(channel, EVENT_DCT_DRAINED, dctn);
    assert_int_equal(modify(BOX(DRAIN_DCT, {OBJECT_NUMBER, dctn})), EREMOTEIO);
    assert_int_equal(box_get(&answer, SYNDROME), BAD_STATE);
    mlx5dv_devx_destroy_event_channel(channel);
}

static enum ibv_wc_status read_by(uint32_t index, uint32_t length)
{
    struct request request = rig_request(&rig, IBV_WR_RDMA_READ, length);
    request.wr.wr.rdma.remote_addr = 0;
    request.wr.wr.rdma.rkey = index << 8;
    memset(rig.target, 0, length);
    rig_post(rig_loopback(&rig, (struct qp_options){0}), request);
    return rig_wait(rig.cq).status;
}

TEST(a_key_covers_only_keys_of_its_domain_or_bytes_of_its_umem)
{
    const unsigned key_of_entry = BITS((CREATE_MKEY_IN & 0xffff) + 32, 32);
    uint32_t index =
        PLANT(ksm_command(), true, {key_of_entry, rig.mr->lkey ^ 1, BAD_KEY},
              {IN(MKC, MKC_LEN), 257, BAD_SIZE}, {MKEY_ENTRIES_GIVEN, 2, BAD_LENGTH},
              {MKEY_ENTRIES_GIVEN, 3, BAD_SIZE}, {IN(MKC, MKC_ACCESS_MODE_1_0), 0, NO_FEATURE},
              {IN(MKC, MKC_TRANSLATIONS_OCTWORD_SIZE), 1 << 17, BAD_SIZE},
              {IN(MKC, MKC_BSF_EN), 1, NO_FEATURE}, {IN(MKC, MKC_PD), NOTHING, NO_OBJECT});
    assert_int_equal(read_by(index, 256), IBV_WC_SUCCESS);
    assert_memory_equal(rig.target, rig.source + 1000, 256);
    assert_int_equal(read_by(index, 257), IBV_WC_REM_ACCESS_ERR);

    memcpy(memory + SQ_AT, "in a umem", 10);
    index = PLANT(
        BOX(CREATE_MKEY, {IN(MKC, MKC_ACCESS_MODE_1_0), 1}, {IN(MKC, MKC_RR), 1},
            {IN(MKC, MKC_PD), domain_number(rig.pd)}, {IN(MKC, MKC_LEN), 10}, {MKEY_UMEM_VALID, 1},
            {MKEY_UMEM_ID, read_only->umem_id}, {MKEY_UMEM_OFFSET, SQ_AT}),
        true, {IN(MKC, MKC_LEN), UMEM_BYTES, OUTSIDE_UMEM}, {IN(MKC, MKC_RW), 1, READ_ONLY_UMEM});
    assert_int_equal(read_by(index, 10), IBV_WC_SUCCESS);
    assert_string_equal((char *)rig.target, "in a umem");
}

TEST(an_alias_needs_an_exported_key_and_its_secret_and_dies_with_that_key)
{
    const unsigned secret = BITS(0x100, 64);
    assert_int_equal(syndrome_of(BOX(QUERY_HCA_VPORT_CONTEXT, {VPORT_PORT_NUM, 2})), BAD_PATH);
    assert_int_equal(syndrome_of(BOX(QUERY_HCA_CAP, {CAPABILITY_PAGE, 0})), 0);
    uint32_t function = box_get(&answer, IN(CAPABILITIES, CAP_VHCA_ID));
    uint32_t kept = create(ksm_command());
    uint32_t index = create(ksm_command());
    struct box allow = BOX(ALLOW_OTHER_VHCA_ACCESS, {ALLOW_OBJECT_TYPE, 0xff01},
                           {ALLOW_OBJECT_ID, index}, {secret, 42});
    struct box allow_nothing = allow;
    box_set(&allow_nothing, ALLOW_OBJECT_ID, NOTHING);
    assert_int_equal(syndrome_of(allow_nothing), BAD_KEY);
    assert_int_equal(syndrome_of(allow), 0);
    PLANT(BOX(CREATE_GENERAL_OBJECT, {GENERAL_OBJ_TYPE, 0xff01}, {GENERAL_ALIAS_OBJECT, 1},
              {IN(ALIAS, ALIAS_VHCA_ID), function}, {IN(ALIAS, ALIAS_OBJECT_ID), index},
              {IN(ALIAS, ALIAS_PD), domain_number(rig.pd)}, {secret, 42}),
          true, {secret, 43, BAD_KEY}, {IN(ALIAS, ALIAS_OBJECT_ID), kept, BAD_KEY},
          {IN(ALIAS, ALIAS_VHCA_ID), 0xffff, BAD_KEY}, {GENERAL_OBJ_TYPE, 0x2c, NO_FEATURE},
          {GENERAL_ALIAS_OBJECT, 0, NO_FEATURE});
    uint32_t alias = box_get(&answer, GENERAL_OBJ_ID);
    assert_int_equal(read_by(alias, 256), IBV_WC_SUCCESS);
    assert_memory_equal(rig.target, rig.source + 1000, 256);
    assert_int_equal(read_by(alias, 257), IBV_WC_REM_ACCESS_ERR);

    object_count--;
    assert_int_equal(mlx5dv_devx_obj_destroy(newest()), 0);
    objects[object_count - 1] = objects[object_count];
    assert_int_equal(read_by(alias, 256), IBV_WC_REM_ACCESS_ERR);
}

/* rdma-core's own DEVX tests learn their address in this way, so the offsets are those of its
 * mlx5_prm_structs.py, and not the device's own. */
TEST(the_firmware_gives_the_link_layer_and_lid_that_verbs_gives)
{
    struct ibv_port_attr port;
    assert_int_equal(ibv_query_port(rig.context, 1, &port), 0);
    assert_int_equal(syndrome_of(BOX(QUERY_HCA_VPORT_CONTEXT, {VPORT_PORT_NUM, 0})), 0);
    assert_int_equal(box_get(&answer, BITS(0x80 + 0x300, 16)), port.lid);
    assert_int_equal(syndrome_of(BOX(QUERY_HCA_CAP, {CAPABILITY_PAGE, 0})), 0);
    assert_int_equal(box_get(&answer, BITS(0x80 + 0x1b6, 10)), 1); /* InfiniBand, with one port */
}

#define ON_DEVX(name) cmocka_unit_test_setup_teardown(name, open_devx, close_devx)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVX(a_cq_and_an_rmp_must_lie_whole_and_aligned_in_their_umems),
        ON_DEVX(a_queue_pair_and_a_dct_need_parts_of_their_own_context),
        ON_DEVX(a_queue_pair_takes_its_states_in_order_and_then_carries_a_write),
        ON_DEVX(the_firmware_gives_the_link_layer_and_lid_that_verbs_gives),
        ON_DEVX(a_dct_drains_once_and_says_so),
        ON_DEVX(a_key_covers_only_keys_of_its_domain_or_bytes_of_its_umem),
        ON_DEVX(an_alias_needs_an_exported_key_and_its_secret_and_dies_with_that_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
