/* The limits of control groups, in made-up trees. */
#include "tests/unit/scratch.h"

#include "os/linux/cgroup.h"

static void check_limits(uint64_t processors, uint64_t memory)
{
    ck_assert_uint_eq(cgroup_processors("membership", "root"), processors);
    ck_assert_uint_eq(cgroup_memory("membership", "root"), memory);
}

START_TEST(version_2_takes_the_tightest_on_the_way_up)
{
    scratch_write("membership", "0::/pods/my:pod\n");
    scratch_write("root/pods/my:pod/cpu.max", "max 100000\n");
    scratch_write("root/pods/my:pod/memory.max", "max\n");
    scratch_write("root/other/memory.max", "1\n");
    check_limits(UINT64_MAX, UINT64_MAX);

    scratch_write("root/pods/cpu.max", "350000 100000\n");
    scratch_write("root/pods/memory.max", "8192\n");
    scratch_write("root/memory.max", "16384\n");
    check_limits(3, 8192);

    scratch_write("root/pods/my:pod/cpu.max", "20000 100000\n");
    scratch_write("root/pods/my:pod/memory.max", "4096\n");
    check_limits(1, 4096);
}

/* A container has its own group mounted at the root, whatever path it is told. */
START_TEST(a_container_sees_its_limits_at_the_root)
{
    scratch_write("membership", _i == 0 ? "0::/\n" : "0::/docker/0123abcd\n");
    scratch_write("root/cpu.max", "200000 100000\n");
    scratch_write("root/memory.max", "4096\n");
    check_limits(2, 4096);
}

START_TEST(version_1_has_a_tree_for_each_controller)
{
    scratch_write("membership", "5:cpuset:/decoy\n4:cpuacct,cpu:/job\n3:memory:/job\n");
    scratch_write("root/cpu/decoy/cpu.max", "1 1\n");
    scratch_write("root/cpu/cpu.cfs_quota_us", "-1\n");
    scratch_write("root/cpu/cpu.cfs_period_us", "100000\n");
    scratch_write("root/cpu/job/cpu.cfs_quota_us", "400000\n");
    scratch_write("root/cpu/job/cpu.cfs_period_us", "100000\n");
    scratch_write("root/memory/memory.limit_in_bytes", "9223372036854771712\n");
    scratch_write("root/memory/job/memory.limit_in_bytes", "8192\n");
    check_limits(4, 8192);
}

START_TEST(nonsense_is_no_limit)
{
    check_limits(UINT64_MAX, UINT64_MAX);
    scratch_write("membership", "\nno colon\n1:cpu\n0::/\n");
    scratch_write("root/cpu.max", "100000 0\n");
    scratch_write("root/memory.max", "");
    check_limits(UINT64_MAX, UINT64_MAX);
}

void add_cgroup_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    tcase_add_test(tests, version_2_takes_the_tightest_on_the_way_up);
    tcase_add_loop_test(tests, a_container_sees_its_limits_at_the_root, 0, 2);
    tcase_add_test(tests, version_1_has_a_tree_for_each_controller);
    tcase_add_test(tests, nonsense_is_no_limit);
}
