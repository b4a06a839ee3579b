/* The root hook and the push functions, used as language runtimes use them. */
#include "tests/support/cases.h"

#include <gc/gc_mark.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

GC_API GC_push_other_roots_proc GC_push_other_roots; /* exported, but in no header */

static GC_push_other_roots_proc previous_hook;
static void (*push)(void *start, void *end);
static slot *range;

static void GC_CALLBACK push_range(void)
{
    push((void *)range, (void *)(range + BATCH));
    previous_hook();
}

static void install(void (*how)(void *start, void *end))
{
    push = how;
    range = unscanned_memory(BATCH * sizeof(slot));
    previous_hook = GC_get_push_other_roots();
    CHECK(previous_hook);
    GC_set_push_other_roots(push_range);
    CHECK(GC_get_push_other_roots() == push_range);
}

/* Each round stores new objects, so cycles that keep their marks must ask the hook again. */
static void check_through_cycles(slot *slots)
{
    for (int round = 0; round < 3; round++) {
        struct watch *watch = watch_slots(slots);
        scrub_stack();
        churn_through_cycles(2);
        CHECK_INTACT(watch);
    }
}

TEST(push_all)
{
    slot locals[BATCH];
    install(GC_push_all);
    CHECK_SCANNED(range);
    CHECK_SCANNED(locals);
    check_through_cycles(range);
}

static slot *copy;

static void push_a_copy(void *start, void *end UNUSED)
{
    memcpy((void *)copy, start, BATCH * sizeof(slot));
    GC_push_all_eager((void *)copy, (void *)(copy + BATCH));
    clear_slots(copy);
}

TEST_WITH(eager_push_scans_at_once_and_like_a_stack, BEFORE_INIT)
{
    GC_set_all_interior_pointers(0);
    GC_INIT();
    copy = unscanned_memory(BATCH * sizeof(slot));
    install(push_a_copy);
    CHECK_KEPT(watch_slots_at(range, 27));
    CHECK_SCANNED(range);
}

TEST(hook_written_as_a_variable)
{
    push = GC_push_all;
    range = unscanned_memory(BATCH * sizeof(slot));
    previous_hook = GC_push_other_roots;
    GC_push_other_roots = push_range;
    CHECK_SCANNED(range);
}

static hidden_pointer hidden_stack;

static void push_hidden_stack(void *start UNUSED, void *end UNUSED)
{
    if (hidden_stack) {
        slot *stack = reveal(hidden_stack);
        GC_push_conditional((void *)stack, (void *)(stack + BATCH), true);
        GC_set_mark_bit((void *)stack);
    }
}

static NOINLINE struct watch *make_hidden_stack(void)
{
    struct watch *watch = watch_new();
    slot *stack = watch_object(watch, GC_MALLOC_ATOMIC(BATCH * sizeof(slot)));
    clear_slots(stack);
    hidden_stack = hide((void *)stack);
    return watch;
}

/* As ECL keeps its stacks: in pointer-free objects that only the hook marks and scans. */
TEST(pointers_in_an_atomic_object)
{
    install(push_hidden_stack);
    struct watch *watch = make_hidden_stack();
    CHECK_KEPT(watch);
    check_through_cycles(reveal(hidden_stack));
    CHECK_INTACT(watch);
}

static atomic_bool is_locked;
static atomic_uint pairs;

static void GC_CALLBACK take_lock(void)
{
    CHECK(!atomic_exchange(&is_locked, true));
}

static void release_lock(void *start UNUSED, void *end UNUSED)
{
    CHECK(atomic_exchange(&is_locked, false));
    pairs++;
}

/* Crystal takes a lock in the start callback and releases it in the hook. */
TEST(start_callback_and_hook_alternate)
{
    install(release_lock);
    GC_set_start_callback(take_lock);
    CHECK(GC_get_start_callback() == take_lock);
    churn_through_cycles(6);
    collect();
    CHECK_THAT(pairs, >=, 7);
}
