#include "datapath/completion_queue.h"
#include "support/testing.h"

#include <endian.h>
#include <stdalign.h>
#include <string.h>

enum {
    ENTRIES = 4
};

static alignas(64) uint8_t ring[ENTRIES * 128];
static __be32 record[2];

static struct completion_queue fresh_queue(uint32_t stride)
{
    memset(ring, 0xf0, sizeof ring);
    struct completion_queue queue;
    completion_queue_init(
        &queue,
        &(struct mlx5dv_cq){.buf = ring, .dbrec = record, .cqe_cnt = ENTRIES, .cqe_size = stride});
    return queue;
}

static uint8_t *deliver(size_t number, size_t stride, uint8_t opcode, uint16_t counter)
{
    uint8_t *cqe = ring + (number % ENTRIES + 1) * stride - 64;
    cqe[60] = (uint8_t)(counter >> 8);
    cqe[61] = (uint8_t)counter;
    cqe[63] = (uint8_t)((size_t)opcode << 4 | (number / ENTRIES & 1));
    return cqe;
}

static void each_cqe_is_taken_once_over_several_passes_at_either_stride(void **state)
{
    (void)state;
    for (uint32_t stride = 64; stride <= 128; stride *= 2) {
        struct completion_queue queue = fresh_queue(stride);
        struct completion completion;
        for (size_t number = 0; number < 3 * (size_t)ENTRIES; number++) {
            assert_false(completion_queue_poll(&queue, &completion));
            deliver(number, stride, 0, (uint16_t)(0x1200 + number));
            assert_true(completion_queue_poll(&queue, &completion));
            assert_true(completion_succeeded(&completion));
            assert_int_equal(completion.wqe_counter, 0x1200 + number);
            assert_int_equal(be32toh(record[0]), number + 1);
        }
    }
}

static const char *words_for(uint8_t opcode, uint8_t syndrome)
{
    static char words[200];
    struct completion_queue queue = fresh_queue(64);
    uint8_t *cqe = deliver(0, 64, opcode, 0);
    cqe[54] = 0x88;
    cqe[55] = syndrome;
    cqe[56] = 0x08;
    struct completion completion;
    assert_true(completion_queue_poll(&queue, &completion));
    assert_false(completion_succeeded(&completion));
    completion_describe(&completion, words, sizeof words);
    return words;
}

static void an_error_cqe_is_put_into_words(void **state)
{
    (void)state;
    assert_string_equal(words_for(13, 0x13),
                        "remote access error: a bad key, address or right "
                        "(syndrome 0x13, vendor syndrome 0x88, WQE opcode 0x08)");
    expect_contains(words_for(13, 0x03), "unknown error (syndrome 0x03");
    expect_contains(words_for(13, 0xff), "unknown error (syndrome 0xff");
    expect_contains(words_for(2, 0), "opcode 2, which no send gives");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cqe_is_taken_once_over_several_passes_at_either_stride),
        cmocka_unit_test(an_error_cqe_is_put_into_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
