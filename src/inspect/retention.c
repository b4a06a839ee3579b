#include "src/inspect/retention.h"

#include "os/memory.h"
#include "os/symbols.h"
#include "src/base/log.h"
#include "src/base/store.h"
#include "src/collect/collector.h"
#include "src/collect/finalizers.h"
#include "src/collect/pause.h"
#include "src/inspect/names.h"
#include "src/inspect/profile.h"
#include "src/mark/marker.h"
#include "src/mark/roots.h"
#include "src/mark/stacks.h"
#include "src/thread/thread.h"

#include <stdio.h>

#define DEEPEST_FRAME (64 * KIB)

enum { SHOWN_AT_EACH_END = 20, ROOT_NAME_BYTES = 400 };

/* What holds a pointer: one of enum root_source, or one of these. */
enum { HELD_BY_OBJECT = ROOT_REGISTERED + 1, HELD_BY_ITS_KIND, HELD_BY_FINALIZER };

/* A link of a later rank is followed only when the earlier ranks have led nowhere. */
enum rank { RANK_PLAIN, RANK_OWN_STACK, RANK_LAST_RESORT, RANK_COUNT, RANK_IGNORED = RANK_COUNT };

struct link {
    uintptr_t target; /* the object's start */
    uintptr_t pointer;
    uintptr_t place;   /* of the pointer; 0 if unknown */
    uint32_t previous; /* the link to the holder, if that is an object */
    uint32_t holder;
};

struct search {
    struct scanner scanner;
    uintptr_t target;
    struct range registers, own_stack;
    struct bits reached;             /* by granule */
    struct vector links[RANK_COUNT]; /* the first is the queue, and the rest wait to join it */
    uint32_t holder, previous;       /* of what is being scanned */
    bool is_found;                   /* by the last link in the queue */
    bool is_out_of_memory;
    char root[ROOT_NAME_BYTES]; /* empty if it is named by its address */
};

/* The visitors of roots have no context. It points to the caller's stack, below all that counts. */
static struct search *search;

static struct link *link_at(enum rank rank, size_t index)
{
    return (struct link *)search->links[rank].items + index;
}

static void add_link(enum rank rank, struct link link)
{
    size_t granule = (link.target - heap.base) / GRANULE;
    if (search->is_found || bits_get(search->reached, granule))
        return;
    struct link *added = vector_append(&search->links[rank], sizeof link);
    search->is_out_of_memory |= added == NULL;
    if (added == NULL)
        return;
    *added = link;
    if (rank == RANK_PLAIN) {
        bits_set(search->reached, granule);
        search->is_found = link.target == search->target;
    }
}

/* Preloaded, what finished calls have left below a stack pointer may count as a root. */
static const struct thread *thread_just_above(uintptr_t place)
{
    for_each_thread (thread)
        if (thread_is_scanned(thread) && stacks_pointer_of(thread) - place < DEEPEST_FRAME)
            return thread;
    return NULL;
}

static enum rank rank_of(const struct link *link)
{
    if (link->holder == HELD_BY_OBJECT)
        return RANK_PLAIN;
    if (range_holds(search->own_stack, link->place))
        return link->place >= search->registers.start ? RANK_OWN_STACK : RANK_IGNORED;
    bool is_stale = link->holder == ROOT_MAPPING && thread_just_above(link->place) != NULL;
    return is_stale || link->holder == HELD_BY_FINALIZER ? RANK_LAST_RESORT : RANK_PLAIN;
}

static void consider(uintptr_t word, uintptr_t place)
{
    struct link link = {0, word, place, search->previous, search->holder};
    struct object object;
    const enum rank rank = rank_of(&link);
    if (rank == RANK_IGNORED)
        return;
    if (marking_finds(word, link.holder <= ROOT_OTHER, &object)) {
        link.target = object.start;
        add_link(rank, link);
    }
    if (marking.wide && object_find(word + WORD_BYTES, &object) && object.start > word) {
        link.target = object.start;
        add_link(RANK_LAST_RESORT, link);
    }
}

/* `origin` is where the range's contents belong. */
static void consider_range(struct range range, uintptr_t origin)
{
    const struct os_sieve sieve = marking_sieve();
    const size_t step = marking.wide ? 1 : WORD_BYTES;
    for (uintptr_t at = align_up(range.start, WORD_BYTES); at + WORD_BYTES <= range.end;
         at += step) {
        uintptr_t word;
        memcpy(&word, (const void *)at, sizeof word);
        if (os_sieve_passes(&sieve, word))
            consider(word, origin + (at - range.start));
    }
}

static void scan_word(struct scanner *scanner, uintptr_t word)
{
    (void)scanner;
    consider(word, 0);
}

static void scan_range(struct scanner *scanner, struct range range)
{
    (void)scanner;
    consider_range(range, range.start);
}

static struct range snapshots_of(const struct thread *thread)
{
    return range_at((uintptr_t)thread->snapshots.words, thread->snapshots.count * WORD_BYTES);
}

static void scan_root(const struct root *root)
{
    search->holder = root->source;
    if (!range_holds(snapshots_of(thread_self()), root->origin))
        consider_range(root->range, root->origin);
}

/* In quarantine, every block of malloc's that has not been freed is kept by its kind. */
static void add_if_kept_by_kind(const struct object *object, void *context)
{
    (void)context;
    if ((*object->state & STATE_FREED) == 0)
        add_link(object->kind == KIND_MALLOC ? RANK_LAST_RESORT : RANK_PLAIN,
                 (struct link){object->start, object->start, 0, 0, HELD_BY_ITS_KIND});
}

static void scan_referents(const struct object *object, void *context)
{
    (void)context;
    scan_object(&search->scanner, object);
}

static void add_collector_roots(void)
{
    search->holder = HELD_BY_FINALIZER;
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;) {
        if (span_kind(span)->uncollectable)
            span_each_object(span, STATE_IN_USE, add_if_kept_by_kind, NULL);
        else if (span_kind(span)->keeps_referents)
            span_each_object(span, STATE_IN_USE, scan_referents, NULL);
    }
    finalizers_show_survivors(&search->scanner);
}

static bool promote_waiting_links(void)
{
    for (enum rank rank = RANK_OWN_STACK; rank < RANK_COUNT; rank++) {
        size_t count = search->links[rank].count;
        for (size_t i = 0; i < count; i++)
            add_link(RANK_PLAIN, *link_at(rank, i));
        search->links[rank].count = 0;
        if (count > 0)
            return true;
    }
    return false;
}

static void follow_links(void)
{
    struct object object;
    search->holder = HELD_BY_OBJECT;
    search->previous = 0;
    do {
        for (; !search->is_found && search->previous < search->links[RANK_PLAIN].count;
             search->previous++)
            if (object_find(link_at(RANK_PLAIN, search->previous)->target, &object))
                scan_object(&search->scanner, &object);
    } while (!search->is_found && promote_waiting_links());
}

/* Turns the path round, so that `previous` leads on towards the target. Returns its length. */
static size_t reverse_path(uint32_t *first)
{
    uint32_t index = (uint32_t)search->links[RANK_PLAIN].count - 1, following = index;
    for (size_t length = 1;; length++) {
        struct link *link = link_at(RANK_PLAIN, index);
        uint32_t previous = link->previous;
        link->previous = following;
        if (link->holder != HELD_BY_OBJECT) {
            *first = index;
            return length;
        }
        following = index;
        index = previous;
    }
}

static const struct link *last_link(void)
{
    return link_at(RANK_PLAIN, search->links[RANK_PLAIN].count - 1);
}

static const struct link *first_link(void)
{
    const struct link *link = last_link();
    while (link->holder == HELD_BY_OBJECT)
        link = link_at(RANK_PLAIN, link->previous);
    return link;
}

static struct {
    uintptr_t place;
    const char *part; /* of the thread that has it, or NULL */
} sought;

static void note_if_sought(const struct root *root)
{
    if (sought.part == NULL &&
        range_holds(range_at(root->origin, range_size(root->range)), sought.place))
        sought.part = root->source == ROOT_STACK ? "stack" : "thread-local data";
}

static const char *part_of_thread(struct thread *thread, uintptr_t place)
{
    bool is_interrupted = AO_int_load(&thread->state) == THREAD_INTERRUPTED;
    if (range_holds(snapshots_of(thread), place) ||
        (is_interrupted && range_holds(thread->interruption.registers, place)) ||
        (thread == thread_self() && range_holds(search->registers, place)))
        return "registers";
    struct range mapping;
    if (thread == thread_just_above(place) && os_memory_mapping_at(place, &mapping) &&
        range_holds(mapping, stacks_pointer_of(thread)))
        return "disused stack";
    sought.place = place;
    sought.part = NULL;
    roots_each_of_thread(thread, note_if_sought);
    sought.place = 0;
    return sought.part;
}

static void name_root(const struct link *link)
{
    static const char *const names[HELD_BY_FINALIZER + 1] = {
        [ROOT_OTHER] = "a root that a hook, the kernel or the collector holds",
        [HELD_BY_ITS_KIND] = "its own kind, which is not collected until it is freed",
        [HELD_BY_FINALIZER] = "a finalizer that has yet to run",
    };
    if (names[link->holder] != NULL) {
        snprintf(search->root, sizeof search->root, "%s", names[link->holder]);
        return;
    }
    for_each_thread (thread) {
        const char *part = thread_is_scanned(thread) ? part_of_thread(thread, link->place) : NULL;
        if (part != NULL) {
            snprintf(search->root, sizeof search->root, "the %s of thread %u%s", part,
                     thread->os.id, thread == thread_self() ? ", which is asking" : "");
            return;
        }
    }
}

static const char *look(void)
{
    const char *failure = roots_each(scan_root);
    if (failure != NULL)
        return failure;
    add_collector_roots();
    follow_links();
    if (search->is_found)
        name_root(first_link());
    return search->is_out_of_memory && !search->is_found ? "out of memory" : NULL;
}

static struct provenance provenance_at(const struct link *link)
{
    struct object object;
    if (!object_find(link->target, &object))
        return (struct provenance){0};
    struct provenance provenance = provenance_of(&object);
    if (provenance.site == SITE_UNKNOWN)
        provenance.site = profile_site_of(&object);
    return provenance;
}

/* The address that the program knows the object by. */
static uintptr_t start_of(const struct link *link)
{
    return link->target + (provenance_at(link).file != NULL ? sizeof(struct label) : 0);
}

static void describe_pointer(const struct link *link, char *text, size_t capacity)
{
    uintptr_t address = link->pointer & marking_sieve().address_mask, start = start_of(link);
    const char *tag = address != link->pointer ? "tagged " : "";
    if (link->holder == HELD_BY_ITS_KIND)
        snprintf(text, capacity, "starting with");
    else if (address == start)
        snprintf(text, capacity, "%sexact pointer to", tag);
    else if (address > start)
        snprintf(text, capacity, "%sinterior pointer, +%zu, into", tag, address - start);
    else
        snprintf(text, capacity, "pointer to just before");
}

static void print_link(const struct link *link, const struct link *before)
{
    char offset[48] = "", pointer[80];
    struct provenance provenance = provenance_at(link);
    if (before != NULL && link->place != 0)
        snprintf(offset, sizeof offset, "at offset %zu, ", link->place - start_of(before));
    describe_pointer(link, pointer, sizeof pointer);
    log_report("  %s%s %p, %zu byte%s%s%s", offset, pointer, (void *)start_of(link),
               provenance.bytes, plural(provenance.bytes),
               object_is_freed(link->target) ? ", freed" : "",
               provenance_is_known(&provenance) ? ", allocated by" : "");
    names_print(&provenance, "      ");
}

static bool is_shown(size_t position, size_t length)
{
    return position < SHOWN_AT_EACH_END || position + SHOWN_AT_EACH_END >= length;
}

static long print_path(void)
{
    uint32_t first;
    const size_t length = reverse_path(&first);
    const struct link *link = link_at(RANK_PLAIN, first);
    if (search->root[0] == '\0')
        os_name_data(link->place, search->root, sizeof search->root);
    log_report("%p is kept alive by %s%s", (void *)start_of(last_link()), search->root,
               link->holder == ROOT_REGISTERED ? ", a registered root" : "");
    for (size_t i = 0; i < length; i++, link = link_at(RANK_PLAIN, link->previous)) {
        struct provenance provenance = provenance_at(link);
        if (is_shown(i, length))
            names_expect(&provenance);
    }
    const struct link *before = NULL;
    link = link_at(RANK_PLAIN, first);
    for (size_t i = 0; i < length; i++, link = link_at(RANK_PLAIN, link->previous)) {
        if (is_shown(i, length))
            print_link(link, before);
        else if (i == SHOWN_AT_EACH_END)
            log_report("  (%zu more)", length - 2 * SHOWN_AT_EACH_END);
        before = link;
    }
    return (long)length;
}

static struct range own_stack(struct range registers)
{
    struct range stack = thread_self()->stack;
    if (!range_holds(stack, registers.start) && !os_memory_mapping_at(registers.start, &stack))
        stack = (struct range){0, registers.end};
    return range_overlap(stack, (struct range){registers.start - DEEPEST_FRAME, UINTPTR_MAX});
}

static long search_and_print(void)
{
    const char *failure = search->reached.words != NULL ? pause_to_look(look) : "out of memory";
    if (failure != NULL) {
        log_problem("cannot tell why %p is alive: %s", (void *)search->target, failure);
        return -1;
    }
    if (search->is_found)
        return print_path();
    log_report("%p is unreachable", (void *)search->target);
    return 0;
}

long retention_explain(uintptr_t address, struct range registers)
{
    struct object object;
    collector_settle();
    if (!object_find(address, &object) || object_is_freed(object.start)) {
        log_report("%p is not in an allocated object", (void *)address);
        return 0;
    }
    const size_t bitmap_bytes = heap_extent() / GRANULE / 8;
    search = &(struct search){
        .scanner = {scan_word, scan_range},
        .target = object.start,
        .registers = registers,
        .own_stack = own_stack(registers),
        .reached = {store_allocate(bitmap_bytes), 1},
    };
    long length = search_and_print();
    store_free(search->reached.words, bitmap_bytes);
    for (enum rank rank = RANK_PLAIN; rank < RANK_COUNT; rank++)
        vector_free(&search->links[rank]);
    search = NULL;
    return length;
}
