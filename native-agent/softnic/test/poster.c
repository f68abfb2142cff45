/* poster STYLE COUNT [BYTES [PATIENCE_MS [DEVICE]]]
 *
 * Posts inline RDMA writes by hand, one at a time, and checks each. A style is a way of storing to
 * the register, or a deliberate bug. It prints what became of the posts, and exits 0 if all
 * arrived.
 */
#include "raw_wqe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK = 64,
    HALF = 256,
    EXIT_NO_SUCH_STYLE = 77
};

static struct rig rig;
static struct mlx5dv_qp queue;
static struct mlx5dv_cq completions;
static const char *style;
static uint16_t produced;
static uint32_t consumed;

static bool is(const char *name)
{
    return strcmp(style, name) == 0;
}

static void store_8(uint8_t *to, const uint8_t *from)
{
    *(volatile uint64_t *)to = *(const uint64_t *)from;
}

/* The width of each store is what is being tested, so none is left to the compiler. */
#define STORE(name, code, ...)                                                                     \
    static void name(void *to, const void *from)                                                   \
    {                                                                                              \
        __asm__ volatile(code : "+r"(to) : "r"(from) : "memory", __VA_ARGS__);                     \
    }

#if defined(__x86_64__)
STORE(store_16, "movdqu (%1), %%xmm9; movntdq %%xmm9, (%0)", "xmm9")
STORE(store_32, "vmovdqu (%1), %%ymm10; vmovdqa %%ymm10, (%0); vzeroupper", "xmm10")
STORE(store_64, "vmovdqu64 (%1), %%zmm3; vmovdqa64 %%zmm3, (%0); vzeroupper", "xmm3")
STORE(store_st64b, "ud2", "cc")

static bool cpu_has_style(void)
{
    return !is("st64b") && (!is("copy32") || __builtin_cpu_supports("avx")) &&
           (!is("copy64") || __builtin_cpu_supports("avx512f"));
}
#else
STORE(store_16, "ldr q9, [%1]; sub %0, %0, #32; str q9, [%0, #32]!", "v9")
STORE(store_32, "ldp q1, q2, [%1]; stp q1, q2, [%0], #32", "v1", "v2")
STORE(store_64, "ld4 {v0.2d-v3.2d}, [%1]; st4 {v0.2d-v3.2d}, [%0]", "v0", "v1", "v2", "v3")
STORE(store_st64b,
      "ldp x8, x9, [%1]; ldp x10, x11, [%1, #16]; ldp x12, x13, [%1, #32]; ldp x14, x15, [%1, #48];"
      "mov x16, %0; .inst 0xf83f9208",
      "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16")

static bool cpu_has_style(void)
{
    return true;
}
#endif

static void copy(uint8_t *to, const uint8_t *from, size_t bytes)
{
    for (size_t at = 0; at < bytes;) {
        if (is("copy8") || is("hesitant")) {
            store_8(to + at, from + at);
            if (is("hesitant") && at == 0) {
                usleep(30000);
            }
            at += 8;
        } else if (is("copy32")) {
            store_32(to + at, from + at);
            at += 32;
        } else if (is("copy64") || is("st64b")) {
            (is("st64b") ? store_st64b : store_64)(to + at, from + at);
            at += 64;
        } else {
            size_t place = is("reversed") ? bytes - 16 - at : at;
            store_16(to + place, from + place);
            at += 16;
        }
    }
}

static void ring(struct raw *wqe, size_t bytes, unsigned turn)
{
    uint8_t *half = (uint8_t *)queue.bf.reg + (is("same-half") ? 0 : turn % 2 * HALF);
    if (is("doorbell") || is("late") || is("nop-doorbell") || is("overrun") || is("early")) {
        store_8(half, wqe->bytes);
    } else if (is("torn")) {
        ((volatile uint32_t *)half)[0] = ((uint32_t *)wqe->bytes)[0];
        ((volatile uint32_t *)half)[1] = ((uint32_t *)wqe->bytes)[1];
    } else if (is("stray")) {
        store_8(half - 1024, wqe->bytes);
    } else if (is("load")) {
        (void)*(volatile uint64_t *)half;
        store_8(half, wqe->bytes);
    } else if (!is("silent")) {
        wqe->bytes[wqe->length - 1] ^= is("differs");
        wqe->bytes[11] |= is("nop") ? SIGNALLED : 0;
        copy(half, wqe->bytes, bytes - (is("short") ? 16 : 0) + (is("long") ? 16 : 0));
    }
}

static void post(struct raw *wqe, unsigned turn)
{
    size_t blocks = (wqe->length + BLOCK - 1) / BLOCK;
    wqe->bytes[1] = (uint8_t)(produced >> 8);
    wqe->bytes[2] = (uint8_t)produced;
    for (size_t i = 0; i < blocks; i++, produced++) {
        memcpy((uint8_t *)queue.sq.buf + (size_t)(produced % queue.sq.wqe_cnt) * BLOCK,
               wqe->bytes + i * BLOCK, BLOCK);
    }
    volatile uint32_t *record = &queue.dbrec[MLX5_SND_DBR];
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!is("late")) {
        *record = htobe32(produced + (is("overrun") ? queue.sq.wqe_cnt : 0));
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    ring(wqe, blocks * BLOCK, turn);
    *record = htobe32(produced);
}

static const struct mlx5_err_cqe *next_completion(unsigned patience_ms)
{
    const struct mlx5_err_cqe *cqe =
        (const struct mlx5_err_cqe *)completions.buf + consumed % completions.cqe_cnt;
    uint64_t deadline_ms = 0;
    for (;;) {
        uint8_t op_own = __atomic_load_n(&cqe->op_own, __ATOMIC_ACQUIRE);
        if (op_own >> 4 != MLX5_CQE_INVALID && (op_own & 1) == consumed / completions.cqe_cnt % 2) {
            break;
        }
        if (!keep_waiting(&deadline_ms, patience_ms)) {
            return NULL;
        }
    }
    consumed++;
    completions.dbrec[0] = is("unpolled") ? 0 : htobe32(consumed);
    return cqe;
}

static bool post_writes(struct ibv_qp *qp, unsigned count, unsigned bytes, unsigned patience_ms)
{
    for (unsigned i = 1; i <= count; i++) {
        struct raw wqe = raw_begin(qp, MLX5_OPCODE_RDMA_WRITE, 0, SIGNALLED);
        raw_remote(&wqe, &rig, rig.target);
        raw_put(&wqe, 4, MLX5_INLINE_SEG | bytes);
        for (unsigned at = 0; at < bytes; at++) {
            raw_put(&wqe, 1, rig.source[i % 256 + at]);
        }
        post(&wqe, i);
        const struct mlx5_err_cqe *cqe = next_completion(patience_ms);
        if (cqe == NULL) {
            printf("lost at %u\n", i);
            return false;
        }
        if (cqe->op_own >> 4 != MLX5_CQE_REQ) {
            printf("syndrome 0x%02x at %u\n", cqe->syndrome, i);
            return false;
        }
        if (memcmp(rig.target, rig.source + i % 256, bytes) != 0) {
            printf("corrupt at %u\n", i);
            return false;
        }
    }
    printf("completed %u\n", count);
    return true;
}

/* The kernel's test of write-combining: only the copy of each NOP asks for a completion. */
static bool post_nops(struct ibv_qp *qp, unsigned count)
{
    unsigned combined = 0;
    for (unsigned i = 0; i <= count; i++) {
        struct raw wqe = raw_begin(qp, MLX5_OPCODE_NOP, 0, i == count ? SIGNALLED : 0);
        post(&wqe, i);
        for (const struct mlx5_err_cqe *cqe = next_completion(0); cqe != NULL;
             cqe = next_completion(0)) {
            combined += be16toh(cqe->wqe_counter) != count;
        }
    }
    printf("combined %u\n", combined);
    return consumed == combined + 1;
}

static unsigned argument(int argc, char **argv, int index, unsigned otherwise)
{
    return index < argc ? (unsigned)strtoul(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
    require(argc >= 3, "run without a style and a count");
    style = argv[1];
    if (!cpu_has_style()) {
        return EXIT_NO_SUCH_STYLE;
    }
    const struct qp_options options = {.impatient = true};
    rig_open(&rig, (int)argument(argc, argv, 5, 0));
    struct ibv_qp *qp = rig_rc(&rig, options);
    rig_connect(qp, &rig, qp->qp_num, options, is("early") ? IBV_QPS_RTR : IBV_QPS_RTS);
    struct mlx5dv_obj objects = {.qp = {qp, &queue}, .cq = {rig.cq, &completions}};
    require(mlx5dv_init_obj(&objects, MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ) == 0, "see the queues");
    struct ibv_td *domain = ibv_alloc_td(rig.context, &(struct ibv_td_init_attr){0});
    printf("blueflame %u, thread domain %s\n", queue.bf.size, domain != NULL ? "yes" : "no");
    require(domain == NULL || ibv_dealloc_td(domain) == 0, "free the thread domain");

    unsigned count = argument(argc, argv, 2, 0);
    bool arrived = strncmp(style, "nop", 3) == 0
                       ? post_nops(qp, count)
                       : post_writes(qp, count, argument(argc, argv, 3, 8),
                                     argument(argc, argv, 4, RIG_PATIENCE_MS));
    rig_close(&rig);
    return arrived ? EXIT_SUCCESS : EXIT_FAILURE;
}
