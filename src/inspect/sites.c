/* A stack is known by a hash of its frames. A cache with no lock stands before the table. */
#include "src/inspect/sites.h"

#include "src/base/settings.h"
#include "src/base/table.h"
#include "src/thread/heap_lock.h"

enum { CACHE_BITS = 16 };

struct site {
    struct table_entry hash;
    size_t first_frame;
    size_t depth;
};

static struct table sites = {.entry_size = sizeof(struct site)};
static struct vector all_frames;
static AO_t *cache; /* half of a hash, and a site; NULL until there is an unwinder */

/* The unwinder may allocate. */
static OS_THREAD_LOCAL bool is_unwinding;
#define is_unwinding OS_OWN(bool, is_unwinding)

bool sites_start(void)
{
    static bool has_tried;
    heap_lock();
    void *rules = has_tried ? NULL : store_allocate(OS_UNWIND_CACHE_BYTES);
    AO_t *fresh = has_tried ? NULL : store_allocate(sizeof *cache << CACHE_BITS);
    has_tried = true;
    heap_unlock();
    if (rules != NULL && os_unwind_start(rules))
        AO_store_release((AO_t *)&cache, (AO_t)fresh);
    return cache != NULL;
}

void sites_close_fast_path(void)
{
    size_classes.none_is_quick = true;
    size_classes_set_padding(size_classes.padding);
}

static uint64_t hash_of(struct call_stack stack)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (size_t i = 0; i < stack.depth; i++)
        hash = (hash << 23 | hash >> 41) + stack.frames[i] * odd;
    hash = (hash ^ hash >> 32) * odd;
    return (hash ^ hash >> 32) | UINT64_C(1) << 63;
}

static struct site *add_site(uint64_t hash, struct call_stack stack)
{
    struct site *site;
    if (!vector_reserve(&all_frames, WORD_BYTES, all_frames.count + stack.depth) ||
        (site = table_add(&sites, hash)) == NULL)
        return NULL;
    site->first_frame = all_frames.count;
    site->depth = stack.depth;
    memcpy((uintptr_t *)all_frames.items + all_frames.count, stack.frames,
           stack.depth * WORD_BYTES);
    all_frames.count += stack.depth;
    return site;
}

static NOINLINE uint32_t find_or_add(uint64_t hash, struct call_stack stack)
{
    heap_lock();
    struct site *site = table_find(&sites, hash);
    if (site == NULL)
        site = add_site(hash, stack);
    uint32_t number = site != NULL ? (uint32_t)table_index(&sites, &site->hash) + 1 : SITE_UNKNOWN;
    heap_unlock();
    return number;
}

uint32_t site_of(struct os_caller caller, size_t usual_depth)
{
    AO_t *const known = (AO_t *)AO_load_acquire((AO_t *)&cache);
    if (known == NULL || is_unwinding)
        return SITE_UNKNOWN;
    uintptr_t frames[OS_MOST_FRAMES];
    size_t most = settings.stack_depth != 0 ? settings.stack_depth : usual_depth;
    is_unwinding = true;
    struct call_stack stack = {frames, os_unwind(caller, frames, min_size(most, OS_MOST_FRAMES))};
    is_unwinding = false;
    if (stack.depth == 0)
        return SITE_UNKNOWN;

    uint64_t hash = hash_of(stack);
    AO_t *place = &known[hash % (1 << CACHE_BITS)], entry = AO_load(place);
    if (UNLIKELY((entry ^ hash) >> 32 != 0)) {
        entry = hash >> 32 << 32 | find_or_add(hash, stack);
        AO_store(place, entry);
    }
    return (uint32_t)entry;
}

struct call_stack site_stack(uint32_t site)
{
    if (site == SITE_UNKNOWN)
        return (struct call_stack){0};
    const struct site *entry = (const struct site *)table_at(&sites, site - 1);
    return (struct call_stack){(uintptr_t *)all_frames.items + entry->first_frame, entry->depth};
}
