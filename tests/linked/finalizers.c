/* Finalizers: when they run, in which order, and what they may do. */
#include "tests/support/cases.h"

#include <gc/javaxfc.h>
#include <setjmp.h>

typedef void registrar(void *object, GC_finalization_proc finalizer, void *data,
                       GC_finalization_proc *old_finalizer, void **old_data);

struct item {
    struct item *other;
    size_t index;
};

struct tally {
    size_t total;
    bool has_run[BATCH];
};

static struct tally firsts, seconds;
static slot kept[BATCH];

static void GC_CALLBACK record(void *object, void *data)
{
    struct item *item = object;
    struct tally *tally = data;
    CHECK(!tally->has_run[item->index]);
    CHECK(!item->other || item->other->index == item->index);
    tally->has_run[item->index] = true;
    tally->total++;
}

static struct item *item_new(size_t index, struct item *other)
{
    struct item *item = GC_NEW(struct item);
    *item = (struct item){other, index};
    return item;
}

static NOINLINE void drop_items(GC_finalization_proc finalizer)
{
    for (size_t i = 0; i < BATCH; i++)
        GC_register_finalizer(item_new(i, NULL), finalizer, &firsts, NULL, NULL);
}

static void collect_thrice(void)
{
    for (int i = 0; i < 3; i++)
        collect();
}

static NOINLINE void keep_items(void)
{
    for (size_t i = 0; i < BATCH; i++)
        GC_register_finalizer(kept[i] = item_new(i, NULL), record, &firsts, NULL, NULL);
}

TEST(run_once_and_only_when_unreachable)
{
    keep_items();
    collect_thrice();
    CHECK_THAT(firsts.total, ==, 0);
    clear_slots(kept);
    collect();
    CHECK_THAT(firsts.total, >=, MOST);
    collect_thrice();
}

TEST(run_during_allocation)
{
    drop_items(record);
    scrub_stack();
    churn_through_cycles(3);
    CHECK_THAT(firsts.total, >=, MOST);
}

static void GC_CALLBACK never(void *object UNUSED, void *data UNUSED)
{
    FAIL("a finalizer ran after it was replaced");
}

static NOINLINE void replace_and_remove(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        GC_finalization_proc old = never;
        void *old_data = &old, *replaced = item_new(i, NULL), *removed = item_new(i, NULL);
        GC_register_finalizer(replaced, never, &seconds, &old, &old_data);
        CHECK(!old && !old_data);
        GC_register_finalizer_no_order(replaced, record, &firsts, &old, &old_data);
        CHECK(old == never && old_data == &seconds);
        GC_register_finalizer(removed, never, NULL, NULL, NULL);
        GC_register_finalizer(removed, NULL, NULL, &old, NULL);
        CHECK(old == never);
    }
}

TEST(replaced_and_removed)
{
    replace_and_remove();
    collect();
    CHECK_THAT(firsts.total, >=, MOST);
}

TEST(outside_the_heap_is_ignored)
{
    static struct item item;
    GC_finalization_proc old = never;
    GC_register_finalizer(&item, never, NULL, NULL, NULL);
    GC_register_finalizer(&item, never, NULL, &old, NULL);
    CHECK(!old);
    collect();
}

static void GC_CALLBACK record_after_first(void *object, void *data)
{
    CHECK(firsts.has_run[((struct item *)object)->index]);
    record(object, data);
}

static NOINLINE void drop_chains(registrar *for_first, registrar *for_second)
{
    for (size_t i = 0; i < BATCH; i++) {
        struct item *second = item_new(i, NULL), *first = item_new(i, item_new(i, second));
        for_second(second, record_after_first, &seconds, NULL, NULL);
        for_first(first, record, &firsts, NULL, NULL);
    }
}

static void check_chains(registrar *for_first, registrar *for_second)
{
    drop_chains(for_first, for_second);
    collect_thrice();
    CHECK_THAT(seconds.total, >=, MOST);
}

TEST(ordered_chain)
{
    check_chains(GC_register_finalizer, GC_register_finalizer);
}

TEST(ignore_self_is_still_ordered)
{
    check_chains(GC_register_finalizer_ignore_self, GC_register_finalizer_ignore_self);
}

TEST(unreachable_waits_for_unordered)
{
    check_chains(GC_register_finalizer_no_order, GC_register_finalizer_unreachable);
}

static NOINLINE void drop_cycles(registrar *enrol, bool is_pair)
{
    for (size_t i = 0; i < BATCH; i++) {
        struct item *first = item_new(i, NULL);
        first->other = is_pair ? item_new(i, first) : first;
        enrol(first, record, &firsts, NULL, NULL);
        if (is_pair)
            enrol(first->other, record, &seconds, NULL, NULL);
    }
}

TEST(ignore_self_breaks_a_loop)
{
    drop_cycles(GC_register_finalizer_ignore_self, false);
    collect();
    CHECK_THAT(firsts.total, >=, MOST);
}

TEST(unordered_cycle_runs_at_once)
{
    drop_cycles(GC_register_finalizer_no_order, true);
    collect();
    CHECK(firsts.total >= MOST && seconds.total >= MOST);
}

static size_t warnings;

static void GC_CALLBACK count_warning(char *format UNUSED, GC_word argument UNUSED)
{
    warnings++;
}

TEST(ordered_cycle_never_runs_and_is_warned_of_once)
{
    GC_set_warn_proc(count_warning);
    drop_cycles(GC_register_finalizer, true);
    for (int i = 0; i < 50; i++)
        collect();
    CHECK(firsts.total == 0 && seconds.total == 0);
    CHECK_THAT(warnings, <=, BATCH + BATCH);
}

static void GC_CALLBACK resurrect(void *object, void *data)
{
    record(object, data);
    kept[((struct item *)object)->index] = object;
}

static NOINLINE void drop_parents(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        struct item *parent = item_new(i, item_new(i, item_new(i, NULL)));
        GC_register_finalizer_no_order(parent, resurrect, &firsts, NULL, NULL);
    }
}

TEST(resurrection_keeps_children)
{
    drop_parents();
    collect_thrice();
    churn(4 * MIB);
    CHECK_THAT(firsts.total, >=, MOST);
    for (size_t i = 0; i < BATCH; i++) {
        struct item *item = kept[i];
        CHECK(!item || (item->index == i && item->other->other->index == i));
    }
}

static void GC_CALLBACK check_data(void *object, void *data)
{
    CHECK(is_filled(data, (int)((struct item *)object)->index + 1, WATCHED_SIZE));
    record(object, &firsts);
}

static NOINLINE struct watch *attach_data(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        kept[i] = item_new(i, NULL);
        GC_register_finalizer(kept[i], check_data, watch_allocate(watch), NULL, NULL);
    }
    return watch;
}

TEST(data_is_a_root_until_the_finalizer_has_run)
{
    GC_set_finalize_on_demand(1);
    struct watch *watch = attach_data();
    CHECK_KEPT(watch);
    clear_slots(kept);
    CHECK_KEPT(watch);
    CHECK_THAT(GC_invoke_finalizers(), >=, MOST);
    CHECK_RECLAIMED(watch);
}

static size_t notices, queued;

static void GC_CALLBACK notice(void)
{
    notices++;
    CHECK(GC_get_finalizer_notifier() == notice); /* would deadlock if the lock were held */
}

static void GC_CALLBACK count_queued(void *object UNUSED)
{
    queued++;
}

TEST(on_demand_with_a_notifier)
{
    GC_set_finalize_on_demand(1);
    GC_set_finalizer_notifier(notice);
    GC_set_await_finalize_proc(count_queued);
    GC_word before = GC_get_gc_no();
    CHECK(!GC_should_invoke_finalizers());
    drop_items(record);
    collect();
    churn_through_cycles(2);
    CHECK(firsts.total == 0 && GC_should_invoke_finalizers());
    CHECK(notices >= 1 && notices <= GC_get_gc_no() - before);
    size_t count = (size_t)GC_invoke_finalizers();
    CHECK(count >= MOST && count == firsts.total && count == queued);
    CHECK(!GC_should_invoke_finalizers());
}

static void GC_CALLBACK allocate_and_collect(void *object, void *data)
{
    churn(16 * KIB);
    if (((struct item *)object)->index % 10 == 0)
        GC_gcollect();
    record(object, data);
}

TEST(may_allocate_and_collect)
{
    drop_items(allocate_and_collect);
    collect();
    GC_invoke_finalizers();
    CHECK_THAT(firsts.total, >=, MOST);
}

static void GC_CALLBACK allocate_below_a_large_frame(void *object UNUSED, void *data UNUSED)
{
    static bool is_running;
    char buffer[100 * KIB];
    CHECK(!is_running);
    is_running = true;
    opaque_pointer(buffer);
    for (int i = 0; i < 20; i++)
        GC_FREE(GC_MALLOC_ATOMIC(200 * KIB));
    is_running = false;
    firsts.total++;
}

TEST(that_allocate_do_not_nest)
{
    drop_items(allocate_below_a_large_frame);
    collect();
    CHECK_THAT(firsts.total, >=, MOST);
}

static size_t depth, deepest;

static void GC_CALLBACK allocate_at_length(void *object UNUSED, void *data UNUSED)
{
    if (++depth > deepest)
        deepest = depth;
    for (int i = 0; i < 1500; i++)
        GC_FREE(GC_MALLOC_ATOMIC(200 * KIB));
    depth--;
    firsts.total++;
}

/* The first looks as if it had left by longjmp. */
TEST(that_allocate_at_length_hardly_nest)
{
    drop_items(allocate_at_length);
    collect();
    CHECK_THAT(firsts.total, >=, MOST);
    CHECK_THAT(deepest, <=, 2);
}

static jmp_buf way_out;

static void GC_CALLBACK leave_once(void *object, void *data)
{
    record(object, data);
    if (firsts.total == 1)
        longjmp(way_out, 1);
}

static NOINLINE void collect_from_deeper_down(void)
{
    char frame[32 * KIB] = {0};
    opaque_pointer(frame);
    collect();
    opaque_pointer(frame);
}

TEST(go_on_after_one_leaves_by_longjmp)
{
    drop_items(leave_once);
    if (setjmp(way_out) == 0)
        collect();
    CHECK_THAT(firsts.total, ==, 1);
    collect_from_deeper_down();
    CHECK_THAT(firsts.total, >=, MOST);
}

static void GC_CALLBACK rearm(void *object, void *data)
{
    firsts.total++;
    GC_register_finalizer_no_order(object, rearm, data, NULL, NULL);
}

TEST(may_register_itself_again)
{
    drop_items(rearm);
    for (size_t round = 1; round <= 5; round++) {
        collect();
        CHECK_THAT(firsts.total, >=, round * MOST);
    }
}

TEST(finalize_all_includes_the_reachable)
{
    keep_items();
    GC_finalize_all();
    CHECK_THAT(firsts.total, ==, BATCH);
}
