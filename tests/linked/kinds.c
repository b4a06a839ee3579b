/* Custom kinds, mark procedures, and allocation by the list. */
#include "tests/support/cases.h"

#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

enum { POINTER_FREE_KIND = 0, NORMAL_KIND = 1 }; /* numbers that Guile has compiled in */
enum { ENVIRONMENT = 42 };

/* An object whose pointers lie outside the heap, where only its mark procedure finds them. */
struct handle {
    void *free_list_link;
    slot *slots; /* null in a free object */
    size_t count;
};

static struct GC_ms_entry *mark_handle(GC_word *object, struct GC_ms_entry *top,
                                       struct GC_ms_entry *limit, GC_word environment)
{
    struct handle *handle = (struct handle *)object;
    CHECK(top && environment == ENVIRONMENT);
    for (size_t i = 0; handle->slots && i < handle->count; i++)
        top = GC_MARK_AND_PUSH(handle->slots[i], top, limit, (void **)&handle->slots[i]);
    return top;
}

static int new_kind(GC_word descriptor, bool add_size)
{
    return (int)GC_new_kind(GC_new_free_list(), descriptor, add_size, true);
}

static int handle_kind(void)
{
    return new_kind(GC_MAKE_PROC(GC_new_proc(mark_handle), ENVIRONMENT), false);
}

static struct handle *handle_new(int kind, size_t count)
{
    struct handle *handle = GC_generic_malloc(sizeof *handle, kind);
    CHECK(is_filled(handle, 0, sizeof *handle));
    handle->count = count;
    handle->slots = unscanned_memory(count * sizeof(slot));
    return handle;
}

TEST(mark_procedure)
{
    struct handle *handle = handle_new(handle_kind(), BATCH);
    CHECK_SCANNED(handle->slots);
    opaque_pointer(handle);
}

/* No page of the heap is written when these pointers change. */
TEST(mark_procedure_sees_later_stores)
{
    struct handle *handle = handle_new(handle_kind(), BATCH);
    collect();
    for (int round = 0; round < 3; round++) {
        struct watch *watch = watch_slots(handle->slots);
        scrub_stack();
        churn_through_cycles(2);
        CHECK_INTACT(watch);
    }
    opaque_pointer(handle);
}

static NOINLINE struct watch *drop_handles(int kind)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        struct handle *handle = handle_new(kind, 1);
        handle->slots[0] = watch_allocate(watch);
        opaque_pointer(handle);
    }
    return watch;
}

TEST(dead_objects_are_not_marked_from)
{
    CHECK_RECLAIMED(drop_handles(handle_kind()));
}

TEST(mark_procedure_may_push_without_bound)
{
    size_t count = 500000;
    struct handle *handle = handle_new(handle_kind(), count);
    struct watch *watch = watch_new();
    GC_disable();
    for (size_t i = 0; i < count; i++) {
        void **child = GC_MALLOC(sizeof *child);
        *child = i % (count / BATCH) == 0 ? watch_allocate(watch) : NULL;
        handle->slots[i] = child;
    }
    GC_enable();
    CHECK_KEPT(watch);
    opaque_pointer(handle);
}

TEST(length_descriptor)
{
    size_t half = BATCH * sizeof(slot);
    slot *object = GC_generic_malloc(2 * half, new_kind(half | GC_DS_LENGTH, false));
    CHECK_SCANNED(object);
    CHECK_UNSCANNED(object + BATCH);
    CHECK_SCANNED((slot *)GC_generic_malloc(2 * half, new_kind(GC_DS_LENGTH, true)) + BATCH);
    opaque_pointer(object);
}

/* Makes objects of four words whose word 1 is `descriptor`, and points from one of their words. */
static NOINLINE struct watch *point_from(slot *holders, int kind, GC_word descriptor, size_t word)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        slot *holder = holders[i] = GC_generic_malloc(4 * sizeof(slot), kind);
        holder[1] = (void *)descriptor;
        holder[word] = watch_allocate(watch);
    }
    return watch;
}

static const GC_word only_word_2 = (GC_word)1 << 61 | GC_DS_BITMAP;

static void check_only_word_2_is_scanned(int kind)
{
    static slot holders[BATCH];
    CHECK_KEPT(point_from(holders, kind, only_word_2, 2));
    CHECK_RECLAIMED(point_from(holders, kind, only_word_2, 3));
}

TEST(bitmap_descriptor)
{
    check_only_word_2_is_scanned(new_kind(only_word_2, false));
}

TEST(per_object_descriptor)
{
    check_only_word_2_is_scanned(new_kind(sizeof(GC_word) | GC_DS_PER_OBJECT, false));
}

TEST(kind_and_size)
{
    int kind = new_kind(GC_DS_LENGTH, true);
    size_t size = 0;
    CHECK(GC_get_kind_and_size(GC_MALLOC_ATOMIC(8), NULL) == POINTER_FREE_KIND);
    CHECK(GC_get_kind_and_size(GC_MALLOC(8), NULL) == NORMAL_KIND);
    CHECK(GC_get_kind_and_size(GC_malloc_kind(100, kind), &size) == kind && size >= 100);
    CHECK(GC_get_kind_and_size(GC_generic_malloc_ignore_off_page(MIB, kind), NULL) == kind);
    CHECK(GC_get_kind_and_size(GC_REALLOC(GC_generic_malloc(8, kind), KIB), NULL) == kind);
    int uncollectable = GC_get_kind_and_size(GC_MALLOC_UNCOLLECTABLE(8), NULL);
    void *same = GC_generic_or_special_malloc(8, uncollectable);
    CHECK(GC_get_kind_and_size(same, NULL) == uncollectable);
}

/* Checks that members are objects, and zero but for the link. Returns their number. */
static size_t check_list(void *list, size_t size)
{
    size_t count = 0;
    for (char *member = list; member; member = GC_NEXT(member), count++) {
        CHECK(GC_base(member) == member && GC_size(member) >= size);
        CHECK(is_filled(member + sizeof(void *), 0, size - sizeof(void *)));
    }
    return count;
}

TEST(lists_are_zeroed_and_kept_by_their_links)
{
    for (size_t size = 8; size < 10 * KIB; size += size < 128 ? 8 : size) {
        churn(MIB);
        void *list = GC_malloc_many(size);
        size_t count = check_list(list, size);
        CHECK(count > 0);
        collect();
        churn(MIB);
        CHECK_THAT(check_list(list, size), ==, count);
    }
}

TEST_WITH(lists_of_a_kind, BEFORE_INIT)
{
    static void *list;
    GC_set_all_interior_pointers(0);
    GC_INIT();
    for (size_t size = 16; size <= 256; size += 16) {
        GC_generic_malloc_many(size, NORMAL_KIND, &list);
        CHECK(check_list(list, size) > 0);
        GC_generic_malloc_many(size, POINTER_FREE_KIND, &list);
        CHECK(list);
        for (void *member = list; member; member = GC_NEXT(member))
            CHECK(GC_get_kind_and_size(member, NULL) == POINTER_FREE_KIND);
    }
}

TEST(lists_count_towards_collection)
{
    for (size_t done = 0; done < 256 * MIB;)
        for (void *member = GC_malloc_many(240); member; member = GC_NEXT(member))
            done += 240;
    CHECK_THAT(GC_get_heap_size(), <, 128 * MIB);
}

TEST_WITH(inline_allocation, BEFORE_INIT)
{
    static void *free_lists[GC_TINY_FREELISTS];
    void **list = NULL;
    GC_set_all_interior_pointers(0);
    GC_INIT();
    for (uintptr_t i = 0; i < 100000; i++) {
        void *cell;
        GC_CONS(cell, (void *)i, list, free_lists);
        list = cell;
    }
    collect();
    churn(MIB);
    for (uintptr_t i = 100000; i-- > 0; list = list[1])
        CHECK_THAT((uintptr_t)list[0], ==, i);
}
