/* cmocka, with the headers that it needs first. */
#ifndef SOFTNIC_TEST_SUITE_H
#define SOFTNIC_TEST_SUITE_H

#include "rig.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* For a suite that runs on the device: each test gets a fresh `rig`. */
static struct rig rig __attribute__((unused));

static inline int open_rig(void **state)
{
    (void)state;
    rig_open(&rig, 0);
    return 0;
}

static inline int close_rig(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

#define ON_RIG(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)
#define assert_completes(status_) assert_int_equal(rig_wait(rig.cq).status, status_)

#endif
