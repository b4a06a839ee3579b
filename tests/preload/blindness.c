/* A process that has lost some of its means to see its own roots. */
#include "tests/preload/leaking.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { NOBODY = 65534 };

static struct node **places;

static void hide_lists_behind_protection(void)
{
    places = map_memory(64 * MIB);
    lists_fill(places, 1);
    CHECK(mprotect(places, 64 * MIB, PROT_NONE) == 0);
}

static void check_hidden_lists(void)
{
    CHECK(mprotect(places, PAGE, PROT_READ) == 0);
    lists_check(places, 1);
}

static void lose_the_page_map(void)
{
    CHECK(getuid() != 0 || setuid(NOBODY) == 0);
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
    CHECK(fopen("/proc/self/pagemap", "r") == NULL);
}

TEST(without_privileges)
{
    hide_lists_behind_protection();
    lose_the_page_map();
    leak_and_check_bounded();
    check_hidden_lists();
}

/* If sysinfo fails, the collector must assume that there is swap. */
TEST(without_privileges_where_pages_may_be_swapped)
{
    hide_lists_behind_protection();
    lose_the_page_map();
    forbid_system_call(SYS_sysinfo, ENOSYS);
    leak_and_check_bounded();
    check_hidden_lists();
}

TEST(without_privileges_or_a_way_to_copy)
{
    hide_lists_behind_protection();
    lose_the_page_map();
    forbid_system_call(SYS_process_vm_readv, EPERM);
    leak_and_check_refused();
    check_hidden_lists();
}

TEST(on_a_kernel_that_cannot_scan_pages)
{
    hide_lists_behind_protection();
    forbid_system_call(SYS_ioctl, ENOTTY);
    leak_and_check_bounded();
    check_hidden_lists();
}

TEST(without_proc)
{
    hide_lists_behind_protection();
    if (chroot("/dev") != 0)
        skip("chroot is not permitted");
    leak_and_check_refused();
    check_hidden_lists();
}

TEST(out_of_descriptors_for_a_while)
{
    enum { MOST = 32 };
    hide_lists_behind_protection();
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST, MOST}) == 0);
    while (dup(STDOUT_FILENO) >= 0)
        continue;
    leak_and_check_refused();
    for (int descriptor = STDERR_FILENO + 1; descriptor < MOST; descriptor++)
        close(descriptor);
    collect();
    leak_and_check_bounded();
    check_hidden_lists();
}

TEST(while_an_io_uring_is_open)
{
    uint64_t parameters[15] = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, parameters);
    if (ring < 0)
        skip("there is no io_uring");
    leak_and_check_refused();
    close(ring);
    collect();
}
