/* The other ways to have a say in an object's death: disclaim procedures and toggle references. */
#include "tests/support/cases.h"

#include <gc/gc_disclaim.h>
#include <gc/gc_mark.h>

struct item {
    uintptr_t tag; /* odd, and so unlike the link in a free object */
    size_t number; /* from 1; 0 in a free object */
    void *child;
};

static slot kept[BATCH];
static atomic_size_t calls[BATCH];
static atomic_bool vetoes;

static struct item *item_init(struct item *item, size_t index)
{
    CHECK(is_filled(item, 0, sizeof *item));
    item->child = memset(GC_MALLOC(32), 7, 32);
    item->tag = 1;
    item->number = index + 1;
    return item;
}

static void count_call(struct item *item)
{
    CHECK(is_filled(item->child, 7, 32));
    calls[item->number - 1]++;
}

static size_t count_called(size_t times)
{
    size_t count = 0;
    for (size_t i = 0; i < BATCH; i++)
        count += calls[i] >= times;
    return count;
}

/* Disclaiming may wait for the sweep, which the next collection completes. */
static void collect_and_sweep(void)
{
    collect();
    churn(MIB);
    collect();
}

static void GC_CALLBACK finalize(void *object, void *data)
{
    CHECK(data == calls);
    count_call(object);
}

static _Thread_local bool is_own_thread;

static void GC_CALLBACK check_thread(void *object UNUSED, void *data UNUSED)
{
    CHECK(is_own_thread);
    calls[0]++;
}

/* A helper ends the sweep of a program that has gone idle. */
TEST_WITH(runs_on_no_helper, UNLISTED)
{
    static const struct GC_finalizer_closure closure = {check_thread, NULL};
    is_own_thread = true;
    GC_start_mark_threads();
    for (GC_word before = GC_get_gc_no(); GC_get_gc_no() == before;)
        GC_finalized_malloc(64, &closure);
    sleep_milliseconds(1800);
    collect();
    CHECK_THAT(calls[0], >, 0);
}

static NOINLINE void keep_finalized(void)
{
    static const struct GC_finalizer_closure closure = {finalize, calls};
    for (size_t i = 0; i < BATCH; i++)
        kept[i] = item_init(GC_finalized_malloc(sizeof(struct item), &closure), i);
}

TEST(finalized_malloc)
{
    GC_init_finalized_malloc();
    keep_finalized();
    collect_and_sweep();
    CHECK_THAT(count_called(1), ==, 0);
    clear_slots(kept);
    collect_and_sweep();
    collect_and_sweep();
    CHECK_THAT(count_called(1), >=, MOST);
    CHECK_THAT(count_called(2), ==, 0);
}

static int GC_CALLBACK disclaim(void *object)
{
    struct item *item = object;
    if (item->number == 0)
        return 0;
    count_call(item);
    if (!vetoes)
        *item = (struct item){0};
    return vetoes;
}

static NOINLINE void keep_disclaimed(void)
{
    int kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, true, true);
    GC_register_disclaim_proc(kind, disclaim, true);
    for (size_t i = 0; i < BATCH; i++)
        kept[i] = item_init(GC_generic_malloc(sizeof(struct item), kind), i);
}

TEST(veto_keeps_the_object_and_its_child)
{
    vetoes = true;
    keep_disclaimed();
    clear_slots(kept);
    collect_and_sweep();
    collect_and_sweep();
    CHECK_THAT(count_called(2), >=, MOST);
    vetoes = false;
    collect_and_sweep();
    for (size_t i = 0; i < BATCH; i++)
        calls[i] = 0;
    collect_and_sweep();
    CHECK_THAT(count_called(1), <=, BATCH - MOST);
}

static GC_ToggleRefStatus answer;
static size_t questions;

static GC_ToggleRefStatus GC_CALLBACK decide(void *object UNUSED)
{
    questions++;
    return answer;
}

static NOINLINE struct watch *add_toggle_references(void)
{
    struct watch *watch = watch_new();
    answer = GC_TOGGLE_REF_STRONG;
    GC_set_toggleref_func(decide);
    CHECK(GC_get_toggleref_func() == decide);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(GC_toggleref_add(kept[i] = watch_allocate(watch), true) == GC_SUCCESS);
    return watch;
}

TEST(toggle_references_change_strength)
{
    struct watch *watch = add_toggle_references();
    answer = GC_TOGGLE_REF_WEAK;
    CHECK_KEPT(watch);
    answer = GC_TOGGLE_REF_STRONG;
    collect();
    clear_slots(kept);
    CHECK_KEPT(watch);
    answer = GC_TOGGLE_REF_WEAK;
    CHECK_RECLAIMED(watch);
    questions = 0;
    collect();
    CHECK_THAT(questions, <=, BATCH - MOST);
}

TEST(dropped_toggle_references_are_forgotten)
{
    struct watch *watch = add_toggle_references();
    answer = GC_TOGGLE_REF_DROP;
    collect();
    questions = 0;
    answer = GC_TOGGLE_REF_STRONG;
    clear_slots(kept);
    CHECK_RECLAIMED(watch);
    CHECK_THAT(questions, ==, 0);
}

static hidden_pointer dying_items[BATCH], late_children[BATCH];

static NOINLINE struct watch *drop_items_and_late_children(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        dying_items[i] = hide(kept[i]);
        late_children[i] = hide(watch_object(watch, memset(GC_MALLOC(32), 7, 32)));
    }
    clear_slots(kept);
    return watch;
}

static void GC_CALLBACK adopt_before_second_pause(GC_EventType event)
{
    static unsigned pauses;
    if (event == GC_EVENT_PRE_STOP_WORLD && ++pauses == 2)
        for (size_t i = 0; i < BATCH; i++)
            ((struct item *)reveal(dying_items[i]))->child = reveal(late_children[i]);
}

/* Old objects get new children after a concurrent cycle has scanned them, and die in that cycle. */
TEST(late_referents_outlast_a_dying_object)
{
    GC_enable_incremental();
    if (!GC_is_incremental_mode())
        skip("no write tracking");
    keep_finalized();
    collect();
    struct watch *watch = drop_items_and_late_children();
    scrub_stack();
    GC_set_on_collection_event(adopt_before_second_pause);
    GC_start_incremental_collection();
    while (GC_collect_a_little())
        GC_SAFEPOINT();
    CHECK_INTACT(watch);
    collect();
    CHECK_THAT(count_called(1), >=, MOST);
}
