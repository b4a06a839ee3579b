/* Running out of memory: a full collection, then the handler or NULL, and the heap stays usable. */
#include "tests/support/cases.h"

#include <gc/gc_typed.h>
#include <setjmp.h>

#define LIMIT (32 * MIB)

/* A table rather than a list, so that a stale pointer keeps one object at most. */
static slot hoard[LIMIT / 256];
static size_t handler_calls, requested;
static jmp_buf escape;

static void limit_heap(void)
{
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_heap_size(LIMIT);
}

static NOINLINE size_t fill_heap(size_t size)
{
    size_t count = 0;
    while ((hoard[count] = GC_MALLOC(size)))
        CHECK_THAT(++count * size, <=, LIMIT);
    return count * size;
}

static void drop_hoard(void)
{
    for (size_t i = 0; i < LENGTH(hoard); i++)
        hoard[i] = NULL;
    scrub_stack();
}

#define CHECK_REFUSED(call) CHECK((errno = 0, opaque_pointer(call) == NULL && errno == ENOMEM))

TEST(impossible_sizes_are_refused)
{
    GC_set_warn_proc(GC_ignore_warn_proc);
    size_t sizes[] = {SIZE_MAX,     SIZE_MAX - 1,     SIZE_MAX - 15,  SIZE_MAX - 4096,
                      SIZE_MAX / 2, SIZE_MAX / 2 + 1, (size_t)1 << 56};
    char *object = memset(GC_MALLOC(64), 7, 64);
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        size_t size = opaque(sizes[i]);
        void *result = NULL;
        CHECK_REFUSED(GC_MALLOC(size));
        CHECK_REFUSED(GC_MALLOC_ATOMIC(size));
        CHECK_REFUSED(GC_MALLOC_UNCOLLECTABLE(size));
        CHECK_REFUSED(GC_MALLOC_IGNORE_OFF_PAGE(size));
        CHECK_REFUSED(GC_memalign(4096, size));
        CHECK_REFUSED(GC_REALLOC(object, size));
        CHECK_REFUSED(GC_debug_malloc(size, __FILE__, __LINE__));
        CHECK(GC_posix_memalign(&result, 64, size) == ENOMEM);
    }
    churn_through_cycles(1);
    CHECK(is_filled(object, 7, 64));
}

TEST(overflowing_array_is_refused)
{
    GC_word bitmap[] = {1};
    GC_descr layout = GC_make_descriptor(bitmap, 2);
    GC_set_warn_proc(GC_ignore_warn_proc);
    CHECK_REFUSED(GC_calloc_explicitly_typed(opaque(SIZE_MAX / 16 + 2), 16, layout));
    CHECK_REFUSED(GC_calloc_explicitly_typed(opaque((size_t)1 << 32), (size_t)1 << 32, layout));
}

TEST(limit_gives_null_and_the_heap_recovers)
{
    limit_heap();
    for (size_t size = 500; size < MIB; size *= 10) {
        errno = 0;
        CHECK_THAT(fill_heap(size), >, LIMIT / 2);
        CHECK(errno == ENOMEM);
        CHECK_THAT(GC_get_heap_size(), <=, LIMIT);
        drop_hoard();
    }
}

TEST(garbage_is_collected_before_giving_up)
{
    limit_heap();
    size_t count = fill_heap(4000) / 4000;
    for (size_t i = 0; i < count / 10; i++)
        hoard[i] = NULL;
    churn(LIMIT);
    for (size_t done = 0; done < 2 * LIMIT; done += 4000)
        CHECK(GC_MALLOC(4000));
}

static void GC_CALLBACK do_nothing(void *object UNUSED, void *data UNUSED)
{
}

TEST(finalizers_run_before_giving_up)
{
    limit_heap();
    for (size_t done = 0; done < 8 * LIMIT; done += MIB) {
        void *object = GC_MALLOC_ATOMIC(MIB);
        CHECK(object);
        GC_register_finalizer(object, do_nothing, NULL, NULL, NULL);
    }
}

static void *GC_CALLBACK lend_reserve(size_t size)
{
    requested = size;
    return &handler_calls;
}

TEST(handler_supplies_the_result)
{
    limit_heap();
    GC_set_oom_fn(lend_reserve);
    CHECK(GC_get_oom_fn() == lend_reserve);
    CHECK(opaque_pointer(GC_MALLOC(2 * LIMIT)) == &handler_calls);
    CHECK_THAT(requested, >=, 2 * LIMIT);
}

static void *GC_CALLBACK jump_out(size_t size UNUSED)
{
    handler_calls++;
    longjmp(escape, 1);
}

static void *collect_elsewhere(void *unused)
{
    collect();
    return unused;
}

TEST(handler_may_longjmp)
{
    limit_heap();
    GC_set_oom_fn(jump_out);
    while (handler_calls < 3) {
        if (setjmp(escape) == 0) {
            fill_heap(1000);
            FAIL("the handler was not called");
        }
        drop_hoard();
        collect();
        join_thread(start_thread(collect_elsewhere, NULL));
        churn(MIB);
    }
}

static void *GC_CALLBACK raise_limit(size_t size)
{
    CHECK(handler_calls++ == 0);
    GC_gcollect();
    GC_set_max_heap_size(8 * LIMIT);
    return GC_MALLOC(size);
}

TEST(handler_may_collect_and_allocate)
{
    limit_heap();
    GC_set_oom_fn(raise_limit);
    CHECK(is_filled(GC_MALLOC(2 * LIMIT), 0, 2 * LIMIT));
    CHECK(handler_calls == 1);
}

TEST(failed_realloc_keeps_the_object)
{
    limit_heap();
    slot *slots = GC_MALLOC(BATCH * sizeof(slot));
    struct watch *watch = watch_slots(slots);
    CHECK(GC_REALLOC((void *)slots, 2 * LIMIT) == NULL);
    CHECK_KEPT(watch);
    GC_FREE((void *)slots);
}
