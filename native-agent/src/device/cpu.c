#include "device/cpu.h"

#include "base/text.h"

#if defined(__aarch64__)

#include <inttypes.h>
#include <sys/auxv.h>

/*
 * Headers older than Linux 7.0 lack these. Vendors backport the feature, so test the bit and not
 * the kernel's version.
 */
#ifndef AT_HWCAP3
#define AT_HWCAP3 29
#endif
#ifndef HWCAP3_LS64
#define HWCAP3_LS64 (1UL << 3)
#endif

struct cpu cpu_detect(void)
{
    struct cpu cpu = {.arch = "aarch64", .hwcap3 = getauxval(AT_HWCAP3)};
    cpu.ls64 = (cpu.hwcap3 & HWCAP3_LS64) != 0;
    text_format(cpu.ls64_reason, sizeof cpu.ls64_reason,
                "this CPU and kernel report HWCAP3=0x%" PRIx64 ", which %s HWCAP3_LS64", cpu.hwcap3,
                cpu.ls64 ? "has" : "lacks");
    return cpu;
}

#else

struct cpu cpu_detect(void)
{
    return (struct cpu){.arch = "x86_64",
                        .ls64_reason = "LS64 is an AArch64 feature, and this CPU is x86_64"};
}

#endif
