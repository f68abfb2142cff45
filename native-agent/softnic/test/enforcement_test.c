/* What the kernel and the card would refuse. It runs on RoCE, which has the most rules. */
#include "suite.h"

#include <sys/mman.h>

static const struct qp_options plain;

static void assert_fails(struct qp_options options, struct request request,
                         enum ibv_wc_status status)
{
    rig_post(rig_loopback(&rig, options), request);
    assert_completes(status);
    assert_int_equal(rig.target[0] | rig.target[RIG_BYTES - 1], 0);
}

TEST(a_wrong_key_or_one_byte_out_of_bounds_is_refused)
{
    const struct request good = rig_request(&rig, IBV_WR_RDMA_WRITE, 64);
    struct request bad = good;
    bad.wr.wr.rdma.rkey ^= 1;
    assert_fails(plain, bad, IBV_WC_REM_ACCESS_ERR);
    bad = good;
    bad.wr.wr.rdma.remote_addr += RIG_BYTES - 63;
    assert_fails(plain, bad, IBV_WC_REM_ACCESS_ERR);
    bad = good;
    bad.wr.wr.rdma.remote_addr = UINT64_MAX - 8;
    assert_fails(plain, bad, IBV_WC_REM_ACCESS_ERR);
    bad = good;
    bad.sge.lkey ^= 1;
    assert_fails(plain, bad, IBV_WC_LOC_PROT_ERR);
    bad = good;
    bad.sge.addr--;
    assert_fails(plain, bad, IBV_WC_LOC_PROT_ERR);
}

TEST(a_key_works_only_in_its_own_domain_and_only_while_registered)
{
    struct ibv_pd *foreign = ibv_alloc_pd(rig.context);
    struct ibv_mr *mr = ibv_reg_mr(foreign, rig.target, 64, FULL_ACCESS);
    struct request request = rig_request(&rig, IBV_WR_RDMA_WRITE, 64);
    request.wr.wr.rdma.rkey = mr->rkey;
    assert_fails(plain, request, IBV_WC_REM_ACCESS_ERR);
    assert_int_equal(ibv_dealloc_pd(foreign), EBUSY);
    assert_int_equal(ibv_dereg_mr(mr) | ibv_dealloc_pd(foreign), 0);

    mr = ibv_reg_mr(rig.pd, rig.target, 64, FULL_ACCESS);
    request.wr.wr.rdma.rkey = mr->rkey;
    ibv_dereg_mr(mr);
    assert_fails(plain, request, IBV_WC_REM_ACCESS_ERR);
}

TEST(each_remote_operation_needs_its_right_on_both_the_region_and_the_queue)
{
    static const struct {
        enum ibv_wr_opcode opcode;
        unsigned right;
    } cases[] = {{IBV_WR_RDMA_WRITE, IBV_ACCESS_REMOTE_WRITE},
                 {IBV_WR_RDMA_READ, IBV_ACCESS_REMOTE_READ},
                 {IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_ACCESS_REMOTE_ATOMIC}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails((struct qp_options){.denied_access = cases[i].right},
                     rig_request(&rig, cases[i].opcode, 8), IBV_WC_REM_INV_REQ_ERR);
        struct rig narrow = rig;
        narrow.mr = ibv_reg_mr(rig.pd, rig.source, 2UL * RIG_BYTES, FULL_ACCESS & ~cases[i].right);
        assert_fails(plain, rig_request(&narrow, cases[i].opcode, 8), IBV_WC_REM_ACCESS_ERR);
        ibv_dereg_mr(narrow.mr);
    }
}

TEST(a_read_needs_local_write_access_and_an_atomic_an_aligned_target)
{
    struct ibv_mr *read_only = ibv_reg_mr(rig.pd, rig.target, 64, 0);
    struct request request = rig_request(&rig, IBV_WR_RDMA_READ, 64);
    request.sge.lkey = read_only->lkey;
    assert_fails(plain, request, IBV_WC_LOC_PROT_ERR);
    ibv_dereg_mr(read_only);

    request = rig_request(&rig, IBV_WR_ATOMIC_FETCH_AND_ADD, 8);
    request.wr.wr.atomic.remote_addr += 4;
    assert_fails(plain, request, IBV_WC_REM_INV_REQ_ERR);
}

TEST(registration_checks_the_memory_and_the_flags)
{
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(page, 4096);
    assert_null(ibv_reg_mr(rig.pd, page, 4096, 0));
    assert_int_equal(errno, EFAULT);
    assert_null(ibv_reg_mr(rig.pd, rig.source, 64, IBV_ACCESS_REMOTE_WRITE));
    assert_int_equal(errno, EINVAL);
}

TEST(an_error_flushes_receives_and_later_sends_until_the_queue_is_reset)
{
    struct ibv_qp *qp = rig_loopback(&rig, plain);
    rig_post_receive(&rig, qp, 99);
    rig_post_receive(&rig, qp, 100);
    rig_post(qp, rig_request(&rig, IBV_WR_SEND, 100));
    assert_completes(IBV_WC_LOC_LEN_ERR);
    assert_completes(IBV_WC_WR_FLUSH_ERR);
    assert_completes(IBV_WC_REM_INV_REQ_ERR);
    rig_post(qp, rig_request(&rig, IBV_WR_RDMA_WRITE, 8));
    assert_completes(IBV_WC_WR_FLUSH_ERR);

    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr created;
    assert_int_equal(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &created), 0);
    assert_int_equal(attributes.qp_state, IBV_QPS_ERR);
    attributes.qp_state = IBV_QPS_RESET;
    assert_int_equal(ibv_modify_qp(qp, &attributes, IBV_QP_STATE), 0);
    rig_connect(qp, &rig, qp->qp_num, plain, IBV_QPS_RTS);
    rig_post(qp, rig_request(&rig, IBV_WR_RDMA_WRITE, 8));
    assert_completes(IBV_WC_SUCCESS);
}

TEST(retries_run_out_on_a_peer_that_has_no_receive_or_is_not_connected)
{
    const struct qp_options impatient = {.impatient = true};
    assert_fails(impatient, rig_request(&rig, IBV_WR_SEND, 8), IBV_WC_RNR_RETRY_EXC_ERR);
    struct ibv_qp *qp = rig_rc(&rig, impatient);
    rig_connect(qp, &rig, rig_rc(&rig, plain)->qp_num, impatient, IBV_QPS_RTS);
    rig_post(qp, rig_request(&rig, IBV_WR_RDMA_WRITE, 8));
    assert_completes(IBV_WC_RETRY_EXC_ERR);
}

TEST(a_transition_needs_its_state_every_required_attribute_and_no_others)
{
    static const int required[] = {IBV_QP_PKEY_INDEX, IBV_QP_PORT, IBV_QP_ACCESS_FLAGS};
    const int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    struct ibv_qp *qp = rig_rc(&rig, plain);
    struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT, .port_num = 1};
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        assert_int_equal(ibv_modify_qp(qp, &init, mask & ~required[i]), EINVAL);
    }
    assert_int_equal(ibv_modify_qp(qp, &init, mask | IBV_QP_QKEY), EINVAL);
    struct ibv_qp_attr other = {.qp_state = IBV_QPS_INIT, .port_num = 2};
    assert_int_equal(ibv_modify_qp(qp, &other, mask), EINVAL);
    other = (struct ibv_qp_attr){.qp_state = IBV_QPS_RTS, .port_num = 1};
    assert_int_equal(ibv_modify_qp(qp, &other, mask), EINVAL);
    assert_int_equal(ibv_modify_qp(qp, &init, mask), 0);
    assert_int_equal(ibv_destroy_cq(rig.cq), EBUSY);
}

TEST(a_roce_path_needs_a_source_gid_that_exists_and_is_of_the_peers_family)
{
    struct ibv_gid_entry table[8];
    assert_int_equal(ibv_query_gid_table(rig.context, table, COUNT_OF(table), 0), 4);
    assert_int_equal(table[2].gid_index, 3);
    assert_int_equal(table[2].gid_type, IBV_GID_TYPE_ROCE_V1);
    assert_int_equal(table[3].gid_type, IBV_GID_TYPE_ROCE_V2);

    struct ibv_qp *qp = rig_rc(&rig, plain);
    struct ibv_qp_attr to = {.qp_state = IBV_QPS_INIT, .port_num = 1, .path_mtu = rig.mtu};
    assert_int_equal(
        ibv_modify_qp(qp, &to,
                      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
        0);
    const int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                     IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    to.qp_state = IBV_QPS_RTR;
    to.ah_attr = (struct ibv_ah_attr){.port_num = 1, .dlid = 1};
    assert_int_equal(ibv_modify_qp(qp, &to, mask), EINVAL);
    to.ah_attr = rig.address;
    to.ah_attr.grh.sgid_index = 2;
    assert_int_equal(ibv_modify_qp(qp, &to, mask), ENODATA);
    to.ah_attr.grh.sgid_index = 1;
    assert_int_equal(ibv_modify_qp(qp, &to, mask), EINVAL);
    to.ah_attr.grh.sgid_index = 3;
    assert_int_equal(ibv_modify_qp(qp, &to, mask), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_RIG(a_wrong_key_or_one_byte_out_of_bounds_is_refused),
        ON_RIG(a_key_works_only_in_its_own_domain_and_only_while_registered),
        ON_RIG(each_remote_operation_needs_its_right_on_both_the_region_and_the_queue),
        ON_RIG(a_read_needs_local_write_access_and_an_atomic_an_aligned_target),
        ON_RIG(registration_checks_the_memory_and_the_flags),
        ON_RIG(an_error_flushes_receives_and_later_sends_until_the_queue_is_reset),
        ON_RIG(retries_run_out_on_a_peer_that_has_no_receive_or_is_not_connected),
        ON_RIG(a_transition_needs_its_state_every_required_attribute_and_no_others),
        ON_RIG(a_roce_path_needs_a_source_gid_that_exists_and_is_of_the_peers_family),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
