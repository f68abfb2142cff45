#include "base/wait.h"
#include "device/port.h"
#include "device/smi.h"
#include "device/sysfs.h"
#include "runs/latency.h"
#include "runs/pattern.h"
#include "support/testing.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <string.h>

static void percentiles_are_by_nearest_rank_and_buckets_end_at_powers_of_two(void **state)
{
    (void)state;
    static struct latency latency;
    for (uint64_t sample = 100; sample >= 1; sample--) {
        latency_record(&latency, sample + 1000);
    }
    json_t *described = latency_describe(&latency);
    expect_json(described, "{'count':100,'sumNs':105050,'minNs':1001,'p50Ns':1050,'p90Ns':1090,"
                           "'p99Ns':1099,'maxNs':1100,"
                           "'buckets':[{'leNs':1024,'count':24},{'leNs':2048,'count':76}]}");
    json_decref(described);
}

static void a_minute_off_the_cpu_does_not_use_up_a_wait(void **state)
{
    (void)state;
    struct wait wait = {0};
    wait_account(&wait, NS_PER_S);
    wait_account(&wait, 61 * NS_PER_S);
    assert_true(wait.waited_ns < 100 * NS_PER_MS);
}

static void a_wait_allows_one_more_poll_after_it_expires(void **state)
{
    (void)state;
    struct wait wait = {.limit_ms = 1000, .last_ns = 1, .waited_ns = NS_PER_S - 1};
    assert_true(wait_continue(&wait));
    assert_false(wait_continue(&wait));
}

static int preference(const char *address, enum ibv_gid_type type)
{
    struct ibv_gid_entry entry = {.gid_type = type};
    assert_int_equal(inet_pton(AF_INET6, address, entry.gid.raw), 1);
    return gid_preference(&entry);
}

static void roce_v2_and_routable_gids_are_preferred(void **state)
{
    (void)state;
    const int best_first[] = {
        preference("::ffff:192.0.2.1", IBV_GID_TYPE_ROCE_V2),
        preference("2001:db8::1", IBV_GID_TYPE_ROCE_V2),
        preference("fe80::1", IBV_GID_TYPE_ROCE_V2),
        preference("::ffff:192.0.2.1", IBV_GID_TYPE_ROCE_V1),
        preference("fe80::1", IBV_GID_TYPE_ROCE_V1),
        0,
    };
    for (size_t i = 1; i < COUNT_OF(best_first); i++) {
        assert_true(best_first[i - 1] > best_first[i]);
    }
    assert_int_equal(preference("::", IBV_GID_TYPE_ROCE_V2), 0);
}

static void a_cpu_list_is_read_as_the_kernel_writes_it(void **state)
{
    (void)state;
    cpu_set_t cpus;
    assert_true(cpu_list_parse("0-3,8,72-73", &cpus));
    assert_int_equal(CPU_COUNT(&cpus), 7);
    assert_true(CPU_ISSET(73, &cpus) && !CPU_ISSET(4, &cpus));
    assert_true(cpu_list_parse("0-99999999999", &cpus));
    assert_false(cpu_list_parse("", &cpus));
    assert_false(cpu_list_parse("1,x", &cpus));
}

static void a_pattern_fills_its_length_and_never_has_the_poison_byte(void **state)
{
    (void)state;
    static uint8_t bytes[100004];
    memset(bytes, PATTERN_POISON, sizeof bytes);
    pattern_fill(bytes, sizeof bytes - 1, 7);
    assert_ptr_equal(memchr(bytes, PATTERN_POISON, sizeof bytes), &bytes[sizeof bytes - 1]);
}

static void an_smi_device_is_known_by_its_netlink_type_whatever_its_name(void **state)
{
    (void)state;
    /* The numbers are those that UCX's uct_ib_device_is_smi reads: attribute 99, with the value 1.
     */
    struct device_message {
        struct nlmsghdr header;
        struct nlattr name_header;
        char name[8];
        struct nlattr other_header;
        uint8_t other[4];
    };
    const struct nlmsghdr header = {.nlmsg_len = sizeof(struct device_message),
                                    .nlmsg_type = 0x1401};
    const struct device_message dump[] = {{header, {11, 2}, "plane0", {5, 99}, {1}},
                                          {header, {11, 2}, "smirk0", {5, 14}, {1}}};
    const struct nlmsghdr done = {.nlmsg_len = sizeof done, .nlmsg_type = NLMSG_DONE};
    struct smi_devices devices = {0};
    assert_true(smi_devices_include(&devices, "smi0"));
    assert_true(smi_devices_read(&devices, dump, sizeof dump));
    assert_false(smi_devices_read(&devices, &done, sizeof done));
    assert_true(smi_devices_include(&devices, "plane0"));
    assert_false(smi_devices_include(&devices, "smirk0"));
    for (size_t size = 0; size < sizeof dump[0]; size++) {
        struct smi_devices cut = {0};
        smi_devices_read(&cut, dump, size);
        assert_int_equal(cut.count, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank_and_buckets_end_at_powers_of_two),
        cmocka_unit_test(a_minute_off_the_cpu_does_not_use_up_a_wait),
        cmocka_unit_test(a_wait_allows_one_more_poll_after_it_expires),
        cmocka_unit_test(roce_v2_and_routable_gids_are_preferred),
        cmocka_unit_test(a_cpu_list_is_read_as_the_kernel_writes_it),
        cmocka_unit_test(a_pattern_fills_its_length_and_never_has_the_poison_byte),
        cmocka_unit_test(an_smi_device_is_known_by_its_netlink_type_whatever_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
