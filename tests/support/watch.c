/* A disappearing link shows each object's death, and a pattern shows its reuse. */
#include "tests/support/test.h"

#include "tests/support/watch.h"

struct watch {
    size_t count;
    volatile hidden_pointer links[BATCH];
    unsigned char patterns[BATCH]; /* 0 if the contents are unknown */
};

struct watch *watch_new(void)
{
    struct watch *watch = GC_MALLOC_ATOMIC_UNCOLLECTABLE(sizeof *watch);
    CHECK(watch);
    return memset(watch, 0, sizeof *watch);
}

void *watch_object(struct watch *watch, void *object)
{
    CHECK(object && watch->count < BATCH);
    volatile hidden_pointer *link = &watch->links[watch->count++];
    *link = hide(object);
    CHECK(GC_general_register_disappearing_link((void **)link, GC_base(object)) == GC_SUCCESS);
    scrub_vector_registers(); /* the table of links may have been copied */
    return object;
}

void *watch_allocate(struct watch *watch)
{
    size_t index = watch->count;
    void *object = watch_object(watch, GC_MALLOC(WATCHED_SIZE));
    watch->patterns[index] = (unsigned char)(index + 1);
    return memset(object, watch->patterns[index], WATCHED_SIZE);
}

static NOINLINE struct watch *fill(slot *slots, size_t stride, size_t offset)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        slots[i * stride] = (char *)watch_allocate(watch) + offset;
    return watch;
}

struct watch *watch_pages(slot *table)
{
    return fill(table, PAGE_SLOTS, 0);
}

struct watch *watch_slots_at(slot *slots, size_t offset)
{
    return fill(slots, 1, offset);
}

struct watch *watch_slots(slot *slots)
{
    return fill(slots, 1, 0);
}

void clear_slots(slot *slots)
{
    for (size_t i = 0; i < BATCH; i++)
        slots[i] = NULL;
}

size_t watch_survivors(const struct watch *watch)
{
    size_t survivors = 0;
    for (size_t i = 0; i < watch->count; i++)
        survivors += watch->links[i] != 0;
    return survivors;
}

NOINLINE void check_intact(const struct watch *watch, const char *file, int line)
{
    size_t lost = watch->count - watch_survivors(watch);
    if (lost || !watch->count)
        fail_at(file, line, "%zu of %zu reachable objects were found dead", lost, watch->count);
    for (size_t i = 0; i < watch->count; i++)
        if (watch->patterns[i] &&
            !is_filled(reveal(watch->links[i]), watch->patterns[i], WATCHED_SIZE))
            fail_at(file, line, "reachable object %zu has changed", i);
}

void check_kept(const struct watch *watch, const char *file, int line)
{
    collect();
    churn(512 * KIB);
    collect();
    check_intact(watch, file, line);
}

void check_reclaimed(const struct watch *watch, const char *file, int line)
{
    collect();
    collect();
    size_t survivors = watch_survivors(watch);
    if (survivors > (watch->count + 9) / 10 || !watch->count)
        fail_at(file, line, "%zu of %zu unreachable objects survive", survivors, watch->count);
}

void check_scanned(slot *slots, const char *file, int line)
{
    struct watch *watch = watch_slots(slots);
    check_kept(watch, file, line);
    clear_slots(slots);
    check_reclaimed(watch, file, line);
}

void check_unscanned(slot *slots, const char *file, int line)
{
    check_reclaimed(watch_slots(slots), file, line);
    clear_slots(slots);
}
