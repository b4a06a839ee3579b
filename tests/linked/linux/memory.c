/* Taking memory from the system, being refused it, and giving it back. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPIKE (128 * MIB)

/* The objects do not point at each other, so a stale pointer keeps one at most. */
static slot table[SPIKE / 4000];

static NOINLINE size_t make_and_drop_a_spike(void)
{
    size_t goal = resident_bytes() + SPIKE / 4;
    for (size_t i = 0; i < LENGTH(table); i++)
        table[i] = memset(GC_MALLOC_ATOMIC(4000), 1, 4000);
    CHECK_THAT(resident_bytes(), >, goal + SPIKE / 2);
    for (size_t i = 0; i < LENGTH(table); i++)
        table[i] = NULL;
    return goal;
}

TEST(returned_while_the_program_is_idle)
{
    size_t goal = make_and_drop_a_spike();
    collect();
    collect();
    for (double end = seconds_now() + 20; resident_bytes() > goal && seconds_now() < end;)
        sleep_milliseconds(50);
    CHECK_THAT(resident_bytes(), <=, goal);
}

TEST(returned_on_request)
{
    size_t goal = make_and_drop_a_spike();
    collect();
    GC_gcollect_and_unmap();
    CHECK_THAT(resident_bytes(), <=, goal);
    CHECK_THAT(GC_get_unmapped_bytes(), >, SPIKE / 2);
    CHECK(is_filled(GC_MALLOC(SPIKE / 4), 0, SPIKE / 4));
}

TEST(expanding_costs_only_addresses)
{
    size_t before = resident_bytes();
    CHECK(GC_expand_hp(384 * MIB));
    churn(MIB);
    CHECK_THAT(resident_bytes(), <, before + 32 * MIB);
}

static void GC_CALLBACK do_nothing(void *object UNUSED, void *data UNUSED)
{
}

/* The objects are tiny, so nearly all the memory is in the tables. */
TEST(tables_of_links_and_finalizers_stay_bounded)
{
    size_t before = resident_bytes();
    for (size_t i = 0; i < 2000000; i++) {
        void **object = GC_MALLOC_ATOMIC(sizeof *object);
        GC_register_finalizer_no_order(object, do_nothing, NULL, NULL, NULL);
        CHECK(GC_general_register_disappearing_link(object, object) == GC_SUCCESS);
    }
    CHECK_THAT(resident_bytes(), <, before + 64 * MIB);
}

static void set_limit(int resource, size_t bytes)
{
    GC_set_warn_proc(GC_ignore_warn_proc);
    CHECK(setrlimit(resource, &(struct rlimit){bytes, bytes}) == 0);
}

/* Returns how much could be had, up to `most`, having checked that the heap is usable after. */
static size_t exhaust(size_t most)
{
    static slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    size_t count = 0;
    while (count < most / MIB && (table[count] = GC_MALLOC_ATOMIC(MIB - 1)))
        count++;
    CHECK(count == most / MIB || errno == ENOMEM);
    for (size_t i = 0; i < count; i++)
        table[i] = NULL;
    scrub_stack();
    for (size_t i = 0; i < 2 * count; i++)
        CHECK(GC_MALLOC_ATOMIC(MIB - 1));
    churn(16 * MIB);
    CHECK_KEPT(watch);
    return count * MIB;
}

TEST_WITH(address_space_limited_from_the_start, BEFORE_INIT)
{
    struct rlimit limit = {512 * MIB, 512 * MIB};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    free(unscanned_memory(32 * MIB)); /* the heap has left the program some room */
    size_t obtained = exhaust(1024 * MIB);
    CHECK(obtained >= 128 * MIB && obtained < 512 * MIB);
}

TEST(address_space_limited_later)
{
    churn(16 * MIB);
    set_limit(RLIMIT_AS, 256 * MIB);
    exhaust(512 * MIB);
}

/* As under strict overcommit, it is making memory writable that fails. */
TEST(data_limited)
{
    churn(16 * MIB);
    set_limit(RLIMIT_DATA, 256 * MIB);
    exhaust(512 * MIB);
}

TEST_WITH(all_locked, BEFORE_INIT)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_MEMLOCK, &limit) == 0);
    if ((limit.rlim_cur < 1024 * MIB && geteuid() != 0) || mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        skip("may not lock enough memory");
    GC_INIT();
    churn_through_cycles(3);
    for (int round = 0; round < 3; round++) {
        char *buffer = GC_MALLOC(8 * MIB);
        CHECK(is_filled(buffer, 0, 8 * MIB));
        GC_FREE(opaque_pointer(memset(buffer, 7, 8 * MIB)));
        GC_gcollect_and_unmap();
    }
    CHECK_THAT(resident_bytes(), <, 256 * MIB);
}
