/* The everyday ways to allocate, resize and free. */
#include "tests/support/cases.h"

static size_t next_size(size_t size)
{
    return size + 1 + size / 300;
}

TEST(every_size_is_zeroed_aligned_and_found)
{
    for (size_t size = 1; size < 300 * KIB; size = next_size(size)) {
        char *object = opaque_pointer(GC_MALLOC(size));
        CHECK(object && (uintptr_t)object % 16 == 0);
        CHECK(is_filled(object, 0, size));
        CHECK_THAT(GC_size(object), >=, size);
        CHECK(GC_base(object) == object && GC_base(object + size - 1) == object);
        CHECK(GC_base(object + size) == object);
        CHECK(GC_is_heap_ptr(object));
        memset(object, 0xff, size);
    }
    CHECK_THAT(GC_get_gc_no(), >, 1);
}

TEST_WITH(first_call_initializes, BEFORE_INIT)
{
    static slot slots[BATCH];
    CHECK(GC_malloc(10));
    CHECK(GC_is_init_called());
    GC_INIT();
    CHECK_SCANNED(slots);
}

TEST(size_zero_gives_distinct_objects)
{
    void *objects[] = {GC_MALLOC(0), GC_MALLOC(0), GC_MALLOC_ATOMIC(0), GC_MALLOC_UNCOLLECTABLE(0)};
    for (size_t i = 0; i < LENGTH(objects); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(objects[i] && objects[j] && opaque_pointer(objects[i]) != objects[j]);
    for (size_t i = 0; i < LENGTH(objects); i++)
        GC_FREE(objects[i]);
    GC_FREE(NULL);
}

TEST(other_memory_is_not_the_heap)
{
    static int global;
    int local = 0;
    void *addresses[] = {NULL, &global, &local, unscanned_memory(64), (void *)"text", (void *)-16};
    CHECK(GC_MALLOC(16));
    for (size_t i = 0; i < LENGTH(addresses); i++)
        CHECK(!GC_base(addresses[i]) && !GC_is_heap_ptr(addresses[i]));
}

TEST(scanned_kinds_keep_their_contents)
{
    size_t size = BATCH * sizeof(slot);
    slot *holders[] = {GC_MALLOC(size), GC_MALLOC_UNCOLLECTABLE(size), GC_memalign(256, size),
                       GC_MALLOC_IGNORE_OFF_PAGE(size), GC_MALLOC_IGNORE_OFF_PAGE(MIB)};
    for (size_t i = 0; i < LENGTH(holders); i++)
        CHECK_SCANNED(holders[i]);
    opaque_pointer(holders);
}

TEST(atomic_kinds_are_not_scanned)
{
    size_t size = BATCH * sizeof(slot);
    slot *holders[] = {GC_MALLOC_ATOMIC(size), GC_MALLOC_ATOMIC(MIB),
                       GC_MALLOC_ATOMIC_UNCOLLECTABLE(size), GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(MIB)};
    for (size_t i = 0; i < LENGTH(holders); i++)
        CHECK_UNSCANNED(holders[i]);
    opaque_pointer(holders);
}

static NOINLINE struct watch *fill_uncollectable(hidden_pointer *holder, size_t size)
{
    slot *slots = GC_MALLOC_UNCOLLECTABLE(size);
    *holder = hide((void *)slots);
    return watch_slots(slots);
}

TEST(uncollectable_objects_are_roots_until_freed)
{
    for (size_t size = KIB; size <= MIB; size *= 32) {
        hidden_pointer holder;
        struct watch *watch = fill_uncollectable(&holder, size);
        CHECK_KEPT(watch);
        GC_FREE(reveal(holder));
        CHECK_RECLAIMED(watch);
    }
}

TEST(alignment_is_honoured)
{
    for (size_t alignment = sizeof(void *); alignment <= 4096; alignment *= 2) {
        for (size_t size = 1; size < 100 * KIB; size = size * 3 + 1) {
            void *first = opaque_pointer(GC_memalign(alignment, size)), *second = NULL;
            CHECK(GC_posix_memalign(&second, alignment, size) == 0);
            CHECK(first && (uintptr_t)first % alignment == 0 && is_filled(first, 0, size));
            CHECK(second && (uintptr_t)second % alignment == 0);
            memset(first, 0xff, size);
        }
    }
}

TEST(bad_alignment_is_refused)
{
    size_t alignments[] = {0, 1, 4, 24, 100, SIZE_MAX};
    for (size_t i = 0; i < LENGTH(alignments); i++) {
        void *result = alignments;
        CHECK(GC_posix_memalign(&result, alignments[i], 16) == EINVAL);
        CHECK(result == alignments);
    }
}

TEST(strings_are_copied)
{
    CHECK(strcmp(GC_STRDUP("gleaner"), "gleaner") == 0);
    CHECK(strcmp(GC_STRDUP(""), "") == 0);
    CHECK(strcmp(GC_STRNDUP("gleaner", 5), "glean") == 0);
    CHECK(strcmp(GC_STRNDUP("gleaner", 100), "gleaner") == 0);
    CHECK(GC_is_heap_ptr(GC_STRDUP("gleaner")));
    CHECK(GC_STRDUP(NULL) == NULL);
}

TEST(realloc_keeps_contents_and_zeroes_the_rest)
{
    size_t size = 1;
    char *object = memset(GC_REALLOC(NULL, size), 7, size);
    for (size_t larger = 2; larger < 8 * MIB; size = larger, larger += 1 + larger / 4) {
        object = GC_REALLOC(object, larger);
        CHECK(is_filled(object, 7, size) && is_filled(object + size, 0, larger - size));
        memset(object, 7, larger);
    }
    for (; size > 0; size = size * 2 / 3) {
        object = GC_REALLOC(object, size);
        CHECK(GC_size(object) >= size && is_filled(object, 7, size));
    }
    CHECK(GC_REALLOC(object, 0) == NULL);
}

TEST(realloc_forgets_what_it_cuts_off)
{
    for (size_t size = 64; size < MIB; size *= 5) {
        char *object = memset(GC_MALLOC(size), 7, size);
        object = GC_REALLOC(GC_REALLOC(object, size - 8), size);
        CHECK(is_filled(object, 7, size - 8) && is_filled(object + size - 8, 0, 8));
    }
}

static NOINLINE struct watch *fill_grown_uncollectable(void)
{
    return watch_slots(GC_REALLOC(GC_MALLOC_UNCOLLECTABLE(8), 100 * KIB));
}

TEST(realloc_keeps_the_kind)
{
    CHECK_SCANNED(GC_REALLOC(GC_MALLOC(8), 100 * KIB));
    CHECK_UNSCANNED(GC_REALLOC(GC_MALLOC_ATOMIC(8), 100 * KIB));
    CHECK_KEPT(fill_grown_uncollectable());
}

TEST(freed_memory_is_reused_without_collecting)
{
    GC_disable();
    for (size_t size = 24; size < 2 * MIB; size *= 6) {
        for (size_t done = 0; done < 32 * MIB; done += size + 256) {
            char *object = GC_MALLOC(size);
            CHECK(is_filled(object, 0, size));
            GC_FREE(opaque_pointer(memset(object, 0xff, size)));
        }
    }
    CHECK_THAT(GC_get_heap_size(), <, 24 * MIB);
}

static NOINLINE struct watch *free_holders(void)
{
    struct watch *watch = watch_new();
    slot *holders[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        holders[i] = GC_MALLOC(8 * sizeof(slot));
        holders[i][4] = watch_allocate(watch);
    }
    for (size_t i = 0; i < BATCH; i++)
        GC_FREE((void *)holders[i]);
    return watch;
}

TEST(freed_objects_keep_nothing)
{
    CHECK_RECLAIMED(free_holders());
}

TEST(errno_is_left_alone)
{
    errno = EDOM;
    churn_through_cycles(2);
    GC_FREE(GC_REALLOC(GC_MALLOC(8 * MIB), 32 * MIB));
    GC_gcollect_and_unmap();
    CHECK(errno == EDOM);
}
