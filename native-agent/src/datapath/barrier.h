/* Every barrier and every store to the device. They are the instructions that UCX uses, so that a
 * probe exercises what a job would. */
#pragma once

#include <stdint.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* NOLINTBEGIN(bugprone-macro-parentheses): an asm template must be a bare literal */
#if defined(__x86_64__)
#define ARCH_INSTRUCTION(x86_64, aarch64) __asm__ volatile(x86_64 ::: "memory")
#elif defined(__aarch64__)
#define ARCH_INSTRUCTION(x86_64, aarch64) __asm__ volatile(aarch64 ::: "memory")
#else
#error "The doorbell barriers are known only for x86-64 and AArch64."
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* The NIC may read the doorbell record at any time, and must not find it ahead of the WQE. */
static ALWAYS_INLINE void barrier_wqe_before_record(void)
{
    ARCH_INSTRUCTION("", "dmb ishst");
}

/*
 * The record must reach memory before the doorbell does. Otherwise the NIC reads the old record and
 * finds no work, and nothing rings it again.
 */
static ALWAYS_INLINE void barrier_record_before_doorbell(void)
{
    ARCH_INSTRUCTION("sfence", "dmb oshst");
}

/* A store left in this core's write-combining buffer is late, and can be overtaken by the next
 * thread's. */
static ALWAYS_INLINE void barrier_flush_doorbell(void)
{
    ARCH_INSTRUCTION("sfence", "dmb oshst");
}

/* Orders nothing: DGH only asks the core not to wait for more stores to gather. */
static ALWAYS_INLINE void hint_stop_gathering(void)
{
    ARCH_INSTRUCTION("", "hint #6");
}

/* The rest of a CQE, and the data that it announces, must not be loaded before its owner bit. */
static ALWAYS_INLINE void barrier_owner_before_cqe(void)
{
    ARCH_INSTRUCTION("", "dmb ishld");
}

/* The NIC may overwrite a CQE as soon as it is released, so it must have been loaded by then. */
static ALWAYS_INLINE void barrier_cqe_before_release(void)
{
    ARCH_INSTRUCTION("", "dmb oshld");
}

/* The first 8 bytes of a control segment, in one store. */
static ALWAYS_INLINE void mmio_store_doorbell(void *to, const void *control)
{
    typedef uint64_t __attribute__((may_alias)) word;
    *(volatile word *)to = *(const word *)control;
}

/* One block as four ascending 16-byte stores. In assembly, since a compiler may merge, split or
 * reorder the stores of a C loop. */
static ALWAYS_INLINE void mmio_copy_block_generic(void *to, const void *block)
{
#if defined(__x86_64__)
    __asm__ volatile("movdqa   (%1), %%xmm0\n\t"
                     "movdqa 16(%1), %%xmm1\n\t"
                     "movdqa 32(%1), %%xmm2\n\t"
                     "movdqa 48(%1), %%xmm3\n\t"
                     "movups %%xmm0,   (%0)\n\t"
                     "movups %%xmm1, 16(%0)\n\t"
                     "movups %%xmm2, 32(%0)\n\t"
                     "movups %%xmm3, 48(%0)"
                     :
                     : "r"(to), "r"(block)
                     : "xmm0", "xmm1", "xmm2", "xmm3", "memory");
#else
    __asm__ volatile("ldp q0, q1, [%1]\n\t"
                     "ldp q2, q3, [%1, #32]\n\t"
                     "str q0, [%0]\n\t"
                     "str q1, [%0, #16]\n\t"
                     "str q2, [%0, #32]\n\t"
                     "str q3, [%0, #48]"
                     :
                     : "r"(to), "r"(block)
                     : "v0", "v1", "v2", "v3", "memory");
#endif
}

#if defined(__aarch64__)
/* One block as one 64-byte store. The instruction is spelt as its encoding, with its registers
 * pinned: binutils 2.40 rejects the mnemonic below Armv8.6, and raising the baseline would let the
 * compiler use other instructions that older CPUs lack. */
static ALWAYS_INLINE void mmio_copy_block_st64b(void *to, const void *block)
{
    register void *destination __asm__("x7") = to;
    __asm__ volatile("ldp x8, x9, [%1]\n\t"
                     "ldp x10, x11, [%1, #16]\n\t"
                     "ldp x12, x13, [%1, #32]\n\t"
                     "ldp x14, x15, [%1, #48]\n\t"
                     ".inst 0xf83f9000 + (7 << 5) + 8" /* st64b x8, [x7] */
                     :
                     : "r"(destination), "r"(block)
                     : "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "memory");
}
#endif
