/* The entry points that GC_DEBUG selects, and the pointer checks. */
#define GC_DEBUG
#include "tests/support/cases.h"

#include <gc/gc_inspect.h>
#include <gc/gc_mark.h>

TEST(allocation)
{
    size_t size = BATCH * sizeof(slot);
    slot *object = GC_MALLOC(size);
    CHECK(is_filled((void *)object, 0, size));
    CHECK(GC_USR_PTR_FROM_BASE(GC_base((void *)object)) == object);
    CHECK_SCANNED(object);
    CHECK_SCANNED(GC_MALLOC_UNCOLLECTABLE(size));
    CHECK_SCANNED(GC_MALLOC_IGNORE_OFF_PAGE(size));
    CHECK_UNSCANNED(GC_MALLOC_ATOMIC(size));
    CHECK_UNSCANNED(GC_MALLOC_ATOMIC_UNCOLLECTABLE(size));
    CHECK_UNSCANNED(GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(size));
    GC_FREE((void *)object);
    GC_FREE(NULL);
}

TEST(resizing_and_strings)
{
    char *text = GC_REALLOC(GC_STRDUP("gleaner"), 100 * KIB);
    CHECK(strcmp(text, "gleaner") == 0);
    CHECK(strcmp(GC_STRNDUP(text, 5), "glean") == 0);
    CHECK_UNSCANNED((slot *)text);
    text = memset(GC_debug_malloc_replacement(16), 7, 16);
    CHECK(is_filled(GC_debug_realloc_replacement(text, 1000), 7, 16));
}

static size_t finalized;

static void GC_CALLBACK count(void *object, void *data)
{
    CHECK(is_filled(object, 7, 32) && data == &finalized);
    finalized++;
}

static void *new_object(void)
{
    return memset(GC_MALLOC(32), 7, 32);
}

static NOINLINE void drop_finalizable(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        GC_REGISTER_FINALIZER(new_object(), count, &finalized, NULL, NULL);
        GC_REGISTER_FINALIZER_IGNORE_SELF(new_object(), count, &finalized, NULL, NULL);
        GC_REGISTER_FINALIZER_NO_ORDER(new_object(), count, &finalized, NULL, NULL);
        GC_REGISTER_FINALIZER_UNREACHABLE(new_object(), count, &finalized, NULL, NULL);
    }
}

TEST(finalizers)
{
    drop_finalizable();
    collect();
    CHECK_THAT(finalized / 4, >=, MOST);
}

TEST(pointer_arithmetic)
{
    char *object = GC_malloc(64);
    void *cursor = object;
    CHECK(GC_same_obj(object + 63, object) == object + 63);
    CHECK(GC_pre_incr(&cursor, 8) == object + 8);
    CHECK(GC_post_incr(&cursor, 8) == object + 8 && cursor == object + 16);
    CHECK(GC_is_valid_displacement(cursor) == cursor && GC_is_visible(cursor) == cursor);
}

static unsigned complaints;

static void GC_CALLBACK complain(void *first UNUSED, void *second UNUSED)
{
    complaints++;
}

TEST(stray_arithmetic_is_reported)
{
    GC_same_obj_print_proc = complain;
    GC_same_obj(GC_malloc(64), GC_malloc(64));
    CHECK_THAT(complaints, ==, 1);
}

static void GC_CALLBACK complain_of_one(void *address UNUSED)
{
    complaints++;
}

TEST_WITH(unseen_pointers_are_reported, BEFORE_INIT)
{
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_is_visible_print_proc = GC_is_valid_displacement_print_proc = complain_of_one;
    char *object = GC_MALLOC(64);
    GC_PTR_STORE_AND_DIRTY(object, object);
    CHECK_THAT(complaints, ==, 0);
    GC_is_valid_displacement(object + 8);
    GC_is_visible(GC_MALLOC_ATOMIC(64));
    CHECK_THAT(complaints, ==, 2);
    GC_REGISTER_DISPLACEMENT(8);
    GC_is_valid_displacement(object + 8);
    CHECK_THAT(complaints, ==, 2);
}

TEST(replaced_finalizer_is_returned)
{
    GC_finalization_proc old;
    void *object = new_object(), *old_data;
    GC_REGISTER_FINALIZER(object, count, &finalized, &old, &old_data);
    CHECK(!old && !old_data);
    GC_REGISTER_FINALIZER(object, NULL, NULL, &old, &old_data);
    CHECK(old == count && old_data == &finalized);
}

TEST_WITH(finalizer_is_no_leak, BEFORE_INIT)
{
    GC_set_find_leak(1);
    GC_INIT();
    for (size_t i = 0; i < BATCH; i++) {
        void *object = new_object();
        GC_REGISTER_FINALIZER(object, count, &finalized, NULL, NULL);
        GC_FREE(object);
    }
    scrub_stack();
    CHECK_THAT(GC_report_leaks(), ==, 0);
}

/* The list of runs holds the messages for the rest. */
static char *write_at(ptrdiff_t offset)
{
    char *object = opaque_pointer(GC_MALLOC_ATOMIC(10));
    object[offset] = 1;
    return object;
}

TEST_WITH(overrun_found_by_free, UNLISTED)
{
    GC_FREE(write_at(10));
}

TEST_WITH(overrun_found_by_collection, UNLISTED)
{
    write_at(10);
    collect();
}

TEST_WITH(underrun, UNLISTED)
{
    GC_FREE(write_at(-1));
}

TEST_WITH(double_free, UNLISTED)
{
    char *object = write_at(0);
    GC_FREE(object);
    GC_FREE(object);
}
