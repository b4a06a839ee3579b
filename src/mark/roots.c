#include "src/mark/roots.h"

#include "os/checkers.h"
#include "os/modules.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/base/table.h"
#include "src/mark/large_roots.h"
#include "src/mark/stacks.h"

#include <string.h>

struct registered_range {
    struct table_entry start;
    uintptr_t end;
};

static struct table registered = {.entry_size = sizeof(struct registered_range)};
static struct vector exclusions; /* ranges in order, none touching another */
static struct root_provider *providers;
static root_visitor *visitor;
static volatile unsigned some_are_lost;

static struct range registered_at(size_t index)
{
    const struct registered_range *entry = (const void *)table_at(&registered, index);
    return entry->start.key == 0 ? (struct range){0} : (struct range){entry->start.key, entry->end};
}

bool roots_register(struct range range)
{
    range = range_shrink(range, WORD_BYTES);
    if (range_is_empty(range) || range.start == 0)
        return true;
    struct registered_range *entry = table_find(&registered, range.start);
    if (entry != NULL)
        range.end = max_size(range.end, entry->end);
    else if ((entry = table_add(&registered, range.start)) == NULL)
        return false;
    entry->end = range.end;
    return true;
}

static void unregister_if_within(struct registered_range *entry, struct range range)
{
    if (entry != NULL && entry->start.key != 0 &&
        range_covers(range, (struct range){entry->start.key, entry->end}))
        table_remove(&registered, &entry->start);
}

void roots_unregister_within(struct range range)
{
    range = range_shrink(range, WORD_BYTES);
    if (range_is_empty(range))
        return;
    large_roots_forget(range);
    /* Try each word, or each entry, whichever are fewer. */
    if (range_size(range) / WORD_BYTES < registered.entries.count)
        for (uintptr_t start = range.start; start < range.end; start += WORD_BYTES)
            unregister_if_within(table_find(&registered, start), range);
    else
        for (size_t index = 0; index < registered.entries.count; index++)
            unregister_if_within((void *)table_at(&registered, index), range);
    table_compact(&registered);
}

bool roots_are_registered_at(uintptr_t address)
{
    for (size_t index = 0; index < registered.entries.count; index++)
        if (range_holds(registered_at(index), address))
            return true;
    return false;
}

static size_t first_exclusion_reaching(uintptr_t address)
{
    const struct range *all = exclusions.items;
    size_t low = 0, high = exclusions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].end < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool roots_exclude(struct range range)
{
    if (range_is_empty(range))
        return true;
    if (!vector_reserve(&exclusions, sizeof range, exclusions.count + 1))
        return false;
    large_roots_forget(range);
    struct range *all = exclusions.items;
    size_t first = first_exclusion_reaching(range.start), end = first;
    for (; end < exclusions.count && all[end].start <= range.end; end++)
        range = (struct range){min_size(range.start, all[end].start),
                               max_size(range.end, all[end].end)};
    memmove(&all[first + 1], &all[end], (exclusions.count - end) * sizeof range);
    exclusions.count += first + 1 - end;
    all[first] = range;
    return true;
}

void roots_clear_exclusions(void)
{
    vector_free(&exclusions);
}

void roots_add_provider(struct root_provider *provider)
{
    provider->next = providers;
    providers = provider;
}

/* A checker would follow an uninitialised word through the whole collector. Trusting the root
 * itself would hide the program's own faults, so the visitor gets copies. They overlap by a word,
 * for the sake of unaligned pointers. */
static NOINLINE void visit_trusted_copies(const struct root *whole)
{
    uintptr_t copy[PIECE_WORDS + 1];
    for (struct range range = range_shrink(whole->range, WORD_BYTES); !range_is_empty(range);
         range.start += PIECE_BYTES) {
        size_t words = min_size(range_size(range) / WORD_BYTES, COUNT_OF(copy));
        struct root root = {range_at((uintptr_t)copy, words * WORD_BYTES), whole->source,
                            whole->origin + (range.start - whole->range.start)};
        os_checker_look_away();
        for (size_t i = 0; i < words; i++)
            copy[i] = AO_load((const AO_t *)range.start + i);
        os_checker_look_back();
        os_checker_trust(root.range);
        visitor(&root);
    }
}

void roots_add_copy(struct range range, enum root_source source, uintptr_t origin)
{
    if (visitor == NULL || range_is_empty(range))
        return;
    if (os_checker_follows_values())
        visit_trusted_copies(&(struct root){range, source, origin});
    else
        visitor(&(struct root){range, source, origin});
}

void roots_add(struct range range, enum root_source source)
{
    roots_add_copy(range, source, range.start);
}

static void add_unless_excluded(struct range range, enum root_source source)
{
    const struct range *all = exclusions.items;
    /* GC_VERIFY reads a large root twice, and this one changes in between: it holds our own stack.
     */
    if (settings.verify && range_holds(range, (uintptr_t)__builtin_frame_address(0)))
        source = ROOT_PUSHED;
    for (size_t i = first_exclusion_reaching(range.start);
         i < exclusions.count && all[i].start < range.end; i++) {
        roots_add((struct range){range.start, all[i].start}, source);
        range.start = all[i].end;
    }
    roots_add(range, source);
}

static void add_segment(const char *path, struct range segment, void *context)
{
    (void)context;
    if (client.has_static_roots == NULL ||
        client.has_static_roots(path, (void *)segment.start, range_size(segment)))
        add_unless_excluded(segment, path[0] == '\0' ? ROOT_PROGRAM : ROOT_LIBRARY);
}

static const char *add_system_roots(void)
{
    if (host.find_roots != NULL) {
        stacks_add_registers();
        return host.find_roots();
    }
    if (!GC_no_dls && !os_modules_each_segment(add_segment, NULL))
        return "a library's headers cannot be read";
    stacks_add_registers();
    return stacks_add_stacks();
}

void roots_call_hook_in_vain(void)
{
    if (GC_push_other_roots != NULL)
        GC_push_other_roots();
}

/* The hook comes first, because it may say where the stacks end. */
const char *roots_each(root_visitor *visit)
{
    visitor = visit;
    os_checker_trust(range_at(heap.base, heap_extent()));
    if (GC_push_other_roots != NULL)
        GC_push_other_roots();
    os_checker_look_away();
    const char *failure = add_system_roots();
    os_checker_look_back();
    for (size_t index = 0; index < registered.entries.count; index++)
        add_unless_excluded(registered_at(index), ROOT_REGISTERED);
    for (const struct root_provider *provider = providers; provider != NULL;
         provider = provider->next)
        provider->add();
    visitor = NULL;
    return AO_int_load(&some_are_lost) ? "there was no memory to record a root" : failure;
}

void roots_note_lost(const char *what)
{
    if (AO_int_compare_and_swap_full(&some_are_lost, false, true))
        log_problem("no memory to record %s, so nothing more will be reclaimed", what);
}

const char *roots_each_of_thread(struct thread *thread, root_visitor *visit)
{
    root_visitor *outer = visitor;
    visitor = visit;
    const char *failure = stacks_add_thread(thread);
    visitor = outer;
    return failure;
}

bool roots_are_settled(void)
{
    /* With no other thread, as in the child of a fork, nothing is going to change. */
    return host.find_roots != NULL || GC_no_dls || all_threads->next == NULL ||
           os_modules_are_settled();
}
