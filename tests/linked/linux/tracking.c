/* Write tracking under things that programs do to themselves. Each case checks that nothing is
 * lost; output.sh then reads, in the log after the line "upset", which schedules were used. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static slot *old_table;

static void grow_old(void)
{
    old_table = GC_MALLOC(sizeof(slot) * PAGE_SLOTS * BATCH);
    churn_through_cycles(3);
}

/* `earlier` follows stores that were made before the upset and that no cycle has seen yet. */
static void check_stores_are_seen(void *earlier)
{
    fputs("upset\n", stderr);
    scrub_stack();
    churn_through_cycles(2);
    CHECK_INTACT(earlier);
    for (int round = 0; round < 3; round++) {
        struct watch *watch = watch_pages(old_table);
        scrub_stack();
        churn_through_cycles(2);
        CHECK_INTACT(watch);
    }
}

static void check_across(void (*upset)(void))
{
    grow_old();
    struct watch *watch = watch_pages(old_table);
    upset();
    check_stores_are_seen(watch);
}

static void do_nothing(void)
{
}

/* This personality makes uname give a version of 2.6. */
TEST_WITH(on_an_early_kernel, BEFORE_INIT | UNLISTED)
{
    if (personality(UNAME26) < 0)
        skip("may not change personality");
    GC_INIT();
    check_across(do_nothing);
}

static void check_from_the_start(void *unused UNUSED)
{
    check_across(do_nothing);
}

/* The parent gets its descriptors, though no memory to start with. */
TEST_WITH(in_the_child_of_a_collector_that_could_not_start, BEFORE_INIT | UNLISTED)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_AS, &usual) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){4096, usual.rlim_max}) == 0);
    GC_enable_incremental();
    CHECK(setrlimit(RLIMIT_AS, &usual) == 0 && !GC_is_init_called());
    run_in_child(check_from_the_start, NULL);
}

TEST(undisturbed)
{
    check_across(do_nothing);
}

TEST(in_a_child)
{
    grow_old();
    run_in_child(check_stores_are_seen, watch_pages(old_table));
}

static void collect_in_child(void *unused UNUSED)
{
    churn_through_cycles(3);
}

static void let_a_child_collect(void)
{
    run_in_child(collect_in_child, NULL);
}

/* A child that used its parent's descriptors would take the parent's reports of written pages. */
TEST(in_a_parent)
{
    check_across(let_a_child_collect);
}

static void let_a_raw_child_collect(void)
{
    int status;
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        GC_enable_incremental();
        GC_start_incremental_collection();
        while (GC_collect_a_little())
            continue;
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* No fork handler runs, so this child still has them. */
TEST(in_the_parent_of_a_raw_clone)
{
    check_across(let_a_raw_child_collect);
}

static void close_descriptors(void)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 2048; descriptor++)
        close(descriptor);
}

TEST(descriptors_closed)
{
    check_across(close_descriptors);
}

static struct channel channels[16];

static void reuse_descriptors(void)
{
    close_descriptors();
    for (size_t i = 0; i < LENGTH(channels); i++)
        channels[i] = channel_open();
}

TEST(descriptors_reused)
{
    check_across(reuse_descriptors);
    for (size_t i = 0; i < LENGTH(channels); i++) {
        size_t received = SIZE_MAX;
        channel_copy(channels[i], &received, &i, sizeof i);
        CHECK_THAT(received, ==, i);
    }
}

static void allow_no_descriptors(void)
{
    close_descriptors();
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
}

TEST(descriptors_exhausted)
{
    check_across(allow_no_descriptors);
}

/* After either step the process may no longer open its own pagemap. */
static void drop_privileges(void)
{
    close_descriptors();
    CHECK(prctl(PR_SET_DUMPABLE, 0L) == 0);
    if (geteuid() == 0 && setuid(NOBODY) != 0)
        skip("there is no other user");
}

TEST(privileges_dropped)
{
    check_across(drop_privileges);
}

TEST_WITH(refused_from_the_start, BEFORE_INIT)
{
    forbid_system_call(SYS_userfaultfd, EPERM);
    GC_INIT();
    GC_enable_incremental();
    check_across(do_nothing);
}

static void refuse_reports(void)
{
    forbid_system_call(SYS_ioctl, EPERM);
}

TEST(refused_later)
{
    check_across(refuse_reports);
}

/* No cycle has shown how long a trace takes, so the first is a full one, and far too long. */
TEST_WITH(of_a_full_cycle_that_runs_out_of_time, BEFORE_INIT | UNLISTED)
{
    if (case_argument(0) != 0)
        forbid_system_call(SYS_userfaultfd, EPERM);
    GC_INIT();
    GC_set_time_limit(0);
    CHECK(GC_expand_hp(48 * MIB));
    old_table = GC_MALLOC(sizeof(slot) * PAGE_SLOTS * BATCH);
    struct watch *watch = watch_pages(old_table);
    void **list = NULL;
    for (uint64_t random = 1; GC_get_gc_no() == 0;) {
        /* Each new node takes over an object from the table, and hands back the last one's. */
        slot *place = &old_table[random_below(&random, BATCH) * PAGE_SLOTS];
        void **node = GC_MALLOC(2 * sizeof *node);
        node[0] = list;
        node[1] = *place;
        *place = list != NULL ? list[1] : NULL;
        if (list != NULL)
            list[1] = NULL;
        list = node;
    }
    scrub_stack();
    churn(16 * MIB);
    CHECK_INTACT(watch);
    opaque_pointer(list);
}

/* Many sandboxes kill a process for a call that they do not know. */
TEST_WITH(not_tried_under_a_filter, BEFORE_INIT | UNLISTED)
{
    forbid_system_call(SYS_userfaultfd, 0);
    GC_INIT();
    void *heap = work_beside_a_large_heap();
    check_across(do_nothing);
    opaque_pointer(heap);
}

/* Asks the kernel itself, so that a collector that fails to track is not excused. */
TEST_WITH(is_offered, BEFORE_INIT | UNLISTED)
{
    const long user_mode_only = 1, handshake = 0xc018aa3f;
    uint64_t request[3] = {0xaa, 1 << 13 /* WP_UNPOPULATED */ | 1 << 15 /* WP_ASYNC */};
    if (prctl(PR_GET_SECCOMP) != 0)
        skip("under a seccomp filter");
    long descriptor = syscall(SYS_userfaultfd, user_mode_only);
    if (descriptor < 0 || syscall(SYS_ioctl, descriptor, handshake, request) != 0)
        skip("the kernel offers no write tracking");
}
