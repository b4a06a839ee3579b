#include "src/preload/process_roots.h"

#include "os/survey.h"
#include "src/base/settings.h"
#include "src/base/store.h"
#include "src/base/zone.h"
#include "src/heap/blocks.h"
#include "src/heap/sweep.h"
#include "src/mark/marker.h"
#include "src/mark/roots.h"
#include "src/mark/stacks.h"
#include "src/thread/thread.h"

#define BUFFER_BYTES (64 * KIB)
#define LITTLE_TO_RETAIN (4 * MIB)

enum { MOST_IN_PIECE = 8 * (PIECE_WORDS + 1) + OS_FILTER_SLACK };

static uint64_t *buffer;
static struct vector dead_stacks; /* ranges, in address order */
static size_t dead_stacks_passed;

_Static_assert(MOST_IN_PIECE * sizeof *buffer <= BUFFER_BYTES, "the buffer serves the filters too");

static void add_word(uintptr_t word)
{
    roots_add(range_at((uintptr_t)&word, sizeof word), ROOT_OTHER);
}

static void add_malloc_blocks_in(struct range range)
{
    const struct os_sieve sieve = marking_sieve();
    for (; !range_is_empty(range); range.start += PIECE_BYTES) {
        size_t words = min_size(range_size(range) / WORD_BYTES, PIECE_WORDS + 1);
        uint64_t piece = task_make(TASK_WORDS, range.start, words);
        size_t count = marking.filters->aligned(&piece, 1, &sieve, buffer);
        count += marking.filters->unaligned(&piece, 1, &sieve, buffer + count);
        for (size_t i = 0; i < count; i++)
            if (heap.blocks[(buffer[i] & sieve.address_mask) >> BLOCK_SHIFT].kind == KIND_MALLOC)
                add_word(sieve.base + buffer[i]);
    }
}

/* Adjacent objects are searched as one range. */
static void extend_or_search(const struct object *object, void *context)
{
    struct range *run = context;
    if (run->end != object->start) {
        add_malloc_blocks_in(*run);
        run->start = object->start;
    }
    run->end = object_range(object).end;
}

/* A client of libgc may keep a block of malloc's where it has promised to keep no collected object.
 */
static void add_malloc_blocks_of_client(void)
{
    struct range run = {0};
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;)
        if (span_kind(span)->layout != LAYOUT_CONSERVATIVE)
            span_each_object(span, STATE_IN_USE, extend_or_search, &run);
    add_malloc_blocks_in(run);
}

/* Without memory for the note, the stack is scanned. */
static void note_dead_stack(struct range dead)
{
    if (range_is_empty(dead) || vector_append(&dead_stacks, sizeof dead) == NULL)
        return;
    struct range *all = dead_stacks.items;
    size_t place = dead_stacks.count - 1;
    for (; place > 0 && all[place - 1].start > dead.start; place--)
        all[place] = all[place - 1];
    all[place] = dead;
}

/* One stale word can retain a leaked queue without end. But a program might switch stacks in a way
 * that leaves no sign, so what lies below a stack pointer counts while it can cost little. */
static bool trusts_stack_pointers(bool is_client)
{
    static bool trusts;
    trusts |=
        is_client || settings.malloc_mode == MODE_LEAKS || sweep_survivors(true) > LITTLE_TO_RETAIN;
    return trusts;
}

static volatile bool signals_carry_pointers;

void process_roots_mind_signal_frames(void)
{
    signals_carry_pointers = true;
}

static bool may_hide_signal_frame(const struct thread *thread)
{
    return signals_carry_pointers && AO_int_load(&thread->state) == THREAD_HELD;
}

static void find_dead_stacks(bool below_pointers)
{
    dead_stacks.count = dead_stacks_passed = 0;
    for_each_thread (thread) {
        if (thread->role == ROLE_HELPER)
            note_dead_stack(os_stack_of_spawned(&thread->os));
        else if (thread->role == ROLE_MUTATOR && below_pointers && !may_hide_signal_frame(thread))
            note_dead_stack(os_stack_below(&thread->os, stacks_pointer_of(thread)));
    }
}

static void add_unless_dead(uintptr_t address, struct range view)
{
    const struct range *dead = dead_stacks.items;
    const uintptr_t shift = view.start - address, end = address + range_size(view);
    while (dead_stacks_passed < dead_stacks.count && dead[dead_stacks_passed].end <= address)
        dead_stacks_passed++;
    for (size_t i = dead_stacks_passed; i < dead_stacks.count && dead[i].start < end; i++) {
        if (dead[i].start > address)
            roots_add_copy((struct range){address + shift, dead[i].start + shift}, ROOT_MAPPING,
                           address);
        address = clamp_size(dead[i].end, address, end);
    }
    roots_add_copy((struct range){address + shift, view.end}, ROOT_MAPPING, address);
}

/* Such a thread runs on, and may unmap memory. The calls that the wrappers bracket never do. */
static bool some_thread_is_in_own_region(void)
{
    for_each_thread (thread)
        if (AO_int_load(&thread->state) == THREAD_HELD && thread->region.depth > 0 &&
            (!thread->region.implicit || thread->region.depth > 1))
            return true;
    return false;
}

const char *process_roots_find(void)
{
    if (buffer == NULL && (buffer = store_allocate(BUFFER_BYTES)) == NULL)
        return "out of memory";
    const char *failure = os_survey_descriptors(add_word);
    if (failure != NULL)
        return failure;
    const bool is_client = footprint.kind_bytes[KIND_MALLOC] < footprint.span_bytes;
    if (is_client)
        add_malloc_blocks_of_client();
    find_dead_stacks(trusts_stack_pointers(is_client));
    return os_survey_memory(&(struct os_survey){
        .skipped = zones_space(),
        .buffer = range_at((uintptr_t)buffer, BUFFER_BYTES),
        .visit = add_unless_dead,
        .may_be_unmapped = some_thread_is_in_own_region(),
    });
}
