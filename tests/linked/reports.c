/* What the collector tells a program: statistics, events, and the objects that are reachable. */
#include "tests/support/cases.h"

#include <gc/gc_mark.h>

static slot kept[BATCH];

static NOINLINE void keep_large_objects(void)
{
    for (size_t i = 0; i < BATCH; i++)
        kept[i] = GC_MALLOC_ATOMIC(200 * KIB);
}

TEST(byte_counts_follow_the_program)
{
    size_t bytes = 200 * KIB * BATCH, total = GC_get_total_bytes();
    GC_disable();
    keep_large_objects();
    GC_enable();
    CHECK_THAT(GC_get_bytes_since_gc(), >=, bytes);
    CHECK_THAT(GC_get_total_bytes() - total, >=, bytes);
    CHECK_THAT(GC_get_total_bytes() - total, <, bytes * 3 / 2);
    collect();
    CHECK_THAT(GC_get_bytes_since_gc(), <, MIB);
    CHECK_THAT(GC_get_heap_size() - GC_get_free_bytes(), >=, bytes);
    CHECK_THAT(GC_get_memory_use(), >=, bytes);
    GC_FREE(kept[0]);
    CHECK_THAT(GC_get_expl_freed_bytes_since_gc(), >=, 200 * KIB);
    clear_slots(kept);
    collect();
    CHECK_THAT(GC_get_memory_use(), <, bytes / 4);
    CHECK_THAT(GC_get_total_bytes() - total, >=, bytes);
}

TEST(small_objects_are_counted)
{
    size_t before = GC_get_total_bytes();
    churn(16 * MIB);
    CHECK_THAT(GC_get_total_bytes() - before, >=, 15 * MIB);
    CHECK_THAT(GC_get_total_bytes() - before, <, 32 * MIB);
}

TEST(total_never_falls)
{
    opaque_pointer(GC_MALLOC(8));
    size_t before = GC_get_total_bytes();
    collect();
    CHECK_THAT(before, >, 0);
    CHECK_THAT(GC_get_total_bytes(), >=, before);
}

TEST(summaries_agree)
{
    keep_large_objects();
    collect();
    GC_word heap, free_bytes, unmapped, since, total;
    struct GC_prof_stats_s stats;
    GC_get_heap_usage_safe(&heap, &free_bytes, &unmapped, &since, &total);
    GC_get_heap_usage_safe(NULL, NULL, NULL, NULL, NULL);
    CHECK_THAT(GC_get_prof_stats(&stats, sizeof stats), ==, sizeof stats);
    CHECK(free_bytes <= heap && since <= total && total == GC_get_total_bytes());
    CHECK_THAT(stats.gc_no, ==, GC_get_gc_no());
    CHECK_THAT(stats.heapsize_full - stats.free_bytes_full, ==, heap - free_bytes);
    CHECK_THAT(stats.allocd_bytes_before_gc + stats.bytes_allocd_since_gc, ==, total);
    CHECK_THAT(GC_get_obtained_from_os_bytes(), >=, heap - free_bytes);
}

TEST(statistics_fit_the_callers_structure)
{
    union {
        struct GC_prof_stats_s stats;
        char bytes[sizeof(struct GC_prof_stats_s) + 16];
    } buffer = {0};
    CHECK_THAT(GC_get_prof_stats(&buffer.stats, 16), ==, 16);
    CHECK(is_filled(buffer.bytes + 16, 0, sizeof buffer - 16));
    CHECK_THAT(GC_get_prof_stats(&buffer.stats, sizeof buffer), ==, sizeof buffer.stats);
    CHECK(is_filled(buffer.bytes + sizeof buffer.stats, 0xff, 16));
}

static GC_EventType events[256];
static atomic_size_t event_count;

static void GC_CALLBACK record_event(GC_EventType event)
{
    CHECK(event_count < LENGTH(events));
    events[event_count++] = event;
}

static void GC_CALLBACK record_thread_event(GC_EventType event, void *thread UNUSED)
{
    record_event(event);
}

static void check_order(const GC_EventType *wanted, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < event_count && found < count; i++)
        found += events[i] == wanted[found];
    CHECK_THAT(found, ==, count);
}

TEST(collection_events)
{
    GC_EventType phases[] = {GC_EVENT_START,         GC_EVENT_MARK_START,  GC_EVENT_MARK_END,
                             GC_EVENT_RECLAIM_START, GC_EVENT_RECLAIM_END, GC_EVENT_END};
    GC_EventType pause[] = {
        GC_EVENT_START,           GC_EVENT_PRE_STOP_WORLD,   GC_EVENT_POST_STOP_WORLD,
        GC_EVENT_PRE_START_WORLD, GC_EVENT_POST_START_WORLD, GC_EVENT_END};
    GC_set_on_collection_event(record_event);
    CHECK(GC_get_on_collection_event() == record_event);
    collect();
    check_order(phases, LENGTH(phases));
    check_order(pause, LENGTH(pause));
}

static void *wait_for_stage_2(void *unused)
{
    reach_stage(1);
    await_stage(2);
    return unused;
}

TEST(thread_events)
{
    GC_EventType wanted[] = {GC_EVENT_THREAD_SUSPENDED, GC_EVENT_THREAD_UNSUSPENDED};
    pthread_t thread = start_thread(wait_for_stage_2, NULL);
    await_stage(1);
    GC_set_on_thread_event(record_thread_event);
    collect();
    reach_stage(2);
    join_thread(thread);
    check_order(wanted, LENGTH(wanted));
}

static GC_word announced_size;

static void GC_CALLBACK record_size(GC_word size)
{
    announced_size = size;
}

TEST(heap_growth_is_announced)
{
    GC_set_on_heap_resize(record_size);
    for (size_t i = 0; i < 8; i++)
        kept[i] = GC_MALLOC_ATOMIC(16 * MIB);
    CHECK_THAT(announced_size, >=, 64 * MIB);
}

enum { ODD_SIZE = 3000 };

struct census {
    size_t kept, others;
};

static void GC_CALLBACK count_object(void *object, size_t size, void *data)
{
    struct census *census = data;
    size_t matches = 0;
    for (size_t i = 0; i < BATCH; i++)
        matches += kept[i] == object;
    CHECK(GC_is_marked(object) && (!matches || size >= ODD_SIZE));
    census->kept += matches;
    census->others += !matches && size >= ODD_SIZE && size < ODD_SIZE + ODD_SIZE / 2;
}

static void *GC_CALLBACK take_census(void *census)
{
    GC_enumerate_reachable_objects_inner(count_object, census);
    return census;
}

static NOINLINE void keep_every_other(void)
{
    for (size_t i = 0; i < BATCH + BATCH; i++)
        kept[i / 2] = GC_MALLOC(ODD_SIZE);
}

TEST(enumeration)
{
    struct census census = {0};
    keep_every_other();
    collect();
    CHECK(GC_call_with_alloc_lock(take_census, &census) == &census);
    CHECK_THAT(census.kept, ==, BATCH);
    CHECK_THAT(census.others, <=, BATCH / 4);
}

TEST(mark_bits)
{
    kept[0] = GC_MALLOC(32);
    collect();
    GC_alloc_lock();
    CHECK(GC_is_marked(kept[0]));
    GC_clear_mark_bit(kept[0]);
    CHECK(!GC_is_marked(kept[0]));
    GC_set_mark_bit(kept[0]);
    CHECK(GC_is_marked(kept[0]));
    GC_alloc_unlock();
    CHECK(GC_is_marked(GC_MALLOC_UNCOLLECTABLE(32)) && !GC_is_marked(GC_MALLOC(32)));
}

TEST_WITH(dump, UNLISTED)
{
    keep_large_objects();
    GC_dump();
    GC_dump_regions();
    GC_dump_finalization();
    GC_dump_named("a-name-to-find");
}

TEST(changed_marks_lose_nothing)
{
    static slot holder[1];
    slot *slots = holder[0] = GC_MALLOC(BATCH * sizeof(slot));
    collect();
    for (int round = 0; round < 4; round++) {
        struct watch *watch = watch_slots(slots);
        GC_alloc_lock();
        for (size_t i = 0; i < BATCH; i++)
            GC_set_mark_bit(slots[i]);
        GC_clear_mark_bit((void *)slots);
        GC_alloc_unlock();
        churn_through_cycles(1);
        CHECK_INTACT(watch);
    }
}

static void GC_CALLBACK count_odd_size(void *object UNUSED, size_t size, void *count)
{
    *(size_t *)count += size >= ODD_SIZE / 10 && size < ODD_SIZE / 8;
}

static void *allocate_one_and_wait(void *unused)
{
    kept[0] = GC_MALLOC_UNCOLLECTABLE(ODD_SIZE / 10);
    return wait_for_stage_2(unused);
}

TEST(enumeration_leaves_out_unused_slots)
{
    size_t count = 0;
    pthread_t thread = start_thread(allocate_one_and_wait, NULL);
    await_stage(1);
    collect();
    GC_alloc_lock();
    GC_enumerate_reachable_objects_inner(count_odd_size, &count);
    GC_alloc_unlock();
    CHECK_THAT(count, ==, 1);
    reach_stage(2);
    join_thread(thread);
}
