/* Marking waits on memory and on mispredicted branches, so it works in batches of four stages:
 *
 *   fetch    take the next batch of pieces off the stack, and prefetch them;
 *   filter   pick out, with vector instructions, the heap pointers in the batch before it;
 *   locate   take each pointer to its slot, and prefetch the slot's state;
 *   mark     mark and push those that are white.
 *
 * A linked list never fills a batch. While the stack is that shallow, a plain loop is quicker. */
#include "src/mark/marker.h"

#include "os/memory.h"
#include "src/mark/neighbours.h"
#include "src/mark/pool.h"
#include "src/mark/rescan.h"

#include <string.h>

enum {
    SHALLOW = 3,
    TARGETS_AT_ONCE = 64,
    EFFORT_PER_POINTER = 8,
    EFFORT_PER_TASK = 32,
};

enum rule {
    RULE_DISPLACEMENTS = 1,
    RULE_WIDE = 2,
    RULE_OBSERVED = 4,
    RULE_TAGS = 8,
};

struct marking marking = {.displacements = {1}};

/* Storing a state could change anything, as far as the compiler knows. A local copy cannot. */
struct view {
    struct os_sieve sieve;
    const struct block *blocks;
    uint8_t *states;
    uint64_t near_displacements;
    uint8_t white;
    uint8_t black;
};

static ALWAYS_INLINE struct view current_view(unsigned rules)
{
    struct view view = {marking_sieve(),          heap.blocks,  heap.states,
                        marking.displacements[0], heap_white(), heap.black};
    if ((rules & RULE_TAGS) == 0)
        view.sieve.address_mask = UINT64_MAX;
    return view;
}

static unsigned rules_for(bool as_stack)
{
    return (marking.interior_pointers || as_stack ? 0 : RULE_DISPLACEMENTS) |
           (marking.wide ? RULE_WIDE | RULE_TAGS : 0) |
           (os_address_mask != UINT64_MAX ? RULE_TAGS : 0) |
           (marking.on_dangling != NULL ? RULE_OBSERVED : 0);
}

static ALWAYS_INLINE bool is_valid_displacement(const struct view *view, size_t inside)
{
    if (LIKELY(inside < 64))
        return view->near_displacements >> inside & 1;
    return inside < MOST_DISPLACEMENT && bits_get((struct bits){marking.displacements, 1}, inside);
}

struct target {
    uint8_t *state;
    uint64_t task; /* with a count of SCAN_NOTHING, if it has no pointers */
};

/* Whether the next word may start another slot. A large slot, and a span's tail, end with a block.
 */
static ALWAYS_INLINE bool is_last_word(size_t offset, struct slot slot)
{
    size_t next = align_down(offset, WORD_BYTES) + WORD_BYTES;
    return (next == slot.offset + (size_t)slot.block->granules * GRANULE) |
           (next % BLOCK_BYTES == 0);
}

/* `found` is a word less the heap's base, with any tag still on it. False if it does not count. */
static ALWAYS_INLINE bool locate(const struct view *view, uint64_t found, unsigned rules,
                                 struct target *target)
{
    size_t offset = found & view->sieve.address_mask;
    struct slot slot = slot_in(view->blocks, view->states, offset);
    size_t inside = offset - slot.offset;
    *target = (struct target){
        slot.state, task_make(TASK_WORDS, view->sieve.base + slot.offset, slot.block->scan)};
    if ((rules & RULE_OBSERVED) && AO_char_load(slot.state) == STATE_FREE)
        marking.on_dangling(view->sieve.base + offset);
    if (rules & RULE_WIDE) {
        if (UNLIKELY(found != offset))
            return inside < TAGGED_REACH;
        if (UNLIKELY(is_last_word(offset, slot)))
            neighbours_note(view->sieve.base + offset);
    }
    return (rules & RULE_DISPLACEMENTS) == 0 || is_valid_displacement(view, inside);
}

static ALWAYS_INLINE bool mark_if_white(const struct view *view, uint8_t *state, unsigned rules)
{
    uint8_t seen = AO_char_load(state);
    if ((seen & view->white) == 0)
        return false;
    AO_char_store(state, view->black | (rules & RULE_WIDE ? seen & STATE_FREED : 0));
    return true;
}

static ALWAYS_INLINE uint64_t *push_if_scanned(uint64_t *top, uint64_t task)
{
    *top = task;
    return top + (piece_words(task) != SCAN_NOTHING);
}

static ALWAYS_INLINE void resolve_with(struct marker *marker, size_t count, unsigned rules)
{
    const struct view view = current_view(rules);
    uint64_t *top = marker->stack + marker->depth;
    for (const uint64_t *found = marker->found, *end = found + count; found < end;) {
        struct target targets[TARGETS_AT_ONCE], *last = targets;
        for (const uint64_t *stop = found + min_size((size_t)(end - found), TARGETS_AT_ONCE);
             found < stop; found++) {
            if (LIKELY(locate(&view, *found, rules, last)))
                __builtin_prefetch(last++->state);
        }
        for (const struct target *target = targets; target < last; target++)
            if (mark_if_white(&view, target->state, rules))
                top = push_if_scanned(top, target->task);
    }
    marker->depth = (size_t)(top - marker->stack);
}

/* Working a task out takes several dependent loads, and in a list each node would wait for them.
 * The task is nearly always the word itself, with the length of the piece that held it. Checking
 * that guess is a branch, which the processor runs ahead of. */
static ALWAYS_INLINE uint64_t *push_by_guess(uint64_t *top, uint64_t task, uint64_t guess)
{
    uint64_t difference = task ^ guess;
    __asm__("" : "+r"(difference));
    if (UNLIKELY(difference != 0))
        return push_if_scanned(top, task);
    *top = guess;
    return top + 1;
}

static ALWAYS_INLINE void follow_shallow_with(struct marker *marker, size_t stop, unsigned rules)
{
    struct view view = current_view(rules);
    uint64_t *top = marker->stack + marker->depth;
    size_t work = marker->work;
    while (top > marker->stack && top <= marker->stack + SHALLOW && work < stop &&
           piece_words(top[-1]) <= CACHE_LINE / WORD_BYTES) {
        uint64_t piece = *--top;
        const AO_t *words = (const AO_t *)piece_address(piece);
        /* The piece may have gained a pointer into new memory while it was still unmarked, and no
         * rescan would make up for missing that. */
        view.sieve.extent = heap_extent();
        /* Lists tend to be laid out in order, one way or the other. */
        __builtin_prefetch(words + 64);
        __builtin_prefetch(words - 64);
        for (size_t i = 0; i < piece_words(piece); i++) {
            uintptr_t word = AO_load(words + i);
            uint64_t guess = task_make(TASK_WORDS, align_down(word, GRANULE), piece_words(piece));
            struct target target;
            if (os_sieve_passes(&view.sieve, word) &&
                locate(&view, word - view.sieve.base, rules, &target) &&
                mark_if_white(&view, target.state, rules))
                top = push_by_guess(top, target.task, guess);
        }
        work += 2 * EFFORT_PER_POINTER;
    }
    marker->work = work;
    marker->depth = (size_t)(top - marker->stack);
}

/* The common rules each get a loop of their own, with the tests compiled out. */
static void resolve(struct marker *marker, size_t count, unsigned rules)
{
    if (rules == 0)
        resolve_with(marker, count, 0);
    else if (rules == RULE_DISPLACEMENTS)
        resolve_with(marker, count, RULE_DISPLACEMENTS);
    else if (rules == (RULE_WIDE | RULE_TAGS))
        resolve_with(marker, count, RULE_WIDE | RULE_TAGS);
    else
        resolve_with(marker, count, rules);
}

/* The wide rules need the unaligned filter, so they always go by batches. */
static void follow_shallow(struct marker *marker, size_t stop, unsigned rules)
{
    if (rules == 0)
        follow_shallow_with(marker, stop, 0);
    else if (rules == RULE_DISPLACEMENTS)
        follow_shallow_with(marker, stop, RULE_DISPLACEMENTS);
    else if ((rules & RULE_WIDE) == 0)
        follow_shallow_with(marker, stop, rules);
}

void marker_give(struct marker *marker, size_t count)
{
    if (count == 0)
        return;
    pool_put(marker->stack, count);
    marker->depth -= count;
    memmove(marker->stack, marker->stack + count, marker->depth * sizeof *marker->stack);
}

/* The extra place is for the store that push_if_scanned makes even when it pushes nothing. */
static void make_room(struct marker *marker, size_t tasks)
{
    if (UNLIKELY(marker->depth + tasks + 1 > STACK_TASKS))
        marker_give(marker, marker->depth - marker->depth / 4);
}

struct batch {
    size_t count;
    uint64_t pieces[BATCH_PIECES];
    size_t object_count;
    uintptr_t objects[BATCH_PIECES]; /* to be scanned by their kinds */
};

static bool batch_is_empty(const struct batch *batch)
{
    return batch->count + batch->object_count == 0;
}

static void scan_pieces(struct marker *marker, const struct batch *batch, unsigned rules)
{
    const struct os_sieve sieve = marking_sieve();
    size_t found = marking.filters->aligned(batch->pieces, batch->count, &sieve, marker->found);
    if (rules & RULE_WIDE)
        found +=
            marking.filters->unaligned(batch->pieces, batch->count, &sieve, marker->found + found);
    make_room(marker, found);
    resolve(marker, found, rules);
    marker->work += found * EFFORT_PER_POINTER;
}

void marker_push(struct marker *marker, uint64_t task)
{
    make_room(marker, 1);
    marker->stack[marker->depth++] = task;
}

void marker_push_range(struct marker *marker, struct range range)
{
    range = range_shrink(range, WORD_BYTES);
    if (range_is_empty(range))
        return;
    size_t pieces = (range_size(range) - 1) / PIECE_BYTES;
    uintptr_t last = range.start + pieces * PIECE_BYTES;
    marker_push(marker, task_make(TASK_WORDS, last, (range.end - last) / WORD_BYTES));
    /* From the end, so that they come off the stack in address order. */
    while (pieces > 0) {
        size_t count = min_size(pieces, TASK_MOST_COUNT);
        pieces -= count;
        marker_push(marker, task_make(TASK_PIECES, range.start + pieces * PIECE_BYTES, count));
    }
}

void marker_scan_now(struct marker *marker, struct range range, bool as_stack)
{
    range = range_shrink(range, WORD_BYTES);
    while (!range_is_empty(range)) {
        struct batch batch;
        for (batch.count = 0; batch.count < BATCH_PIECES && !range_is_empty(range);
             range.start += PIECE_BYTES) {
            size_t words = min_size(range_size(range) / WORD_BYTES, PIECE_WORDS + marking.wide);
            batch.pieces[batch.count++] = task_make(TASK_WORDS, range.start, words);
            marker->work += words;
        }
        scan_pieces(marker, &batch, rules_for(as_stack));
    }
}

void marker_mark_word(struct marker *marker, uintptr_t word, bool as_stack)
{
    const unsigned rules = rules_for(as_stack);
    const struct view view = current_view(rules);
    struct target target;
    if (os_sieve_passes(&view.sieve, word) &&
        locate(&view, word - view.sieve.base, rules, &target) &&
        mark_if_white(&view, target.state, rules) && piece_words(target.task) != SCAN_NOTHING)
        marker_push(marker, target.task);
    marker->work += EFFORT_PER_POINTER;
}

void marker_mark_object(struct marker *marker, const struct object *object)
{
    uint8_t scan = heap.blocks[object->span].scan;
    AO_char_store(object->state, heap.black | (AO_char_load(object->state) & STATE_FREED));
    if (scan != SCAN_NOTHING)
        marker_push(marker, task_make(TASK_WORDS, object->start, scan));
}

/* Client code is skipped while the world runs. The next pause calls it for every marked object. */
static void scan_by_kind(struct marker *marker, uintptr_t start)
{
    struct object object;
    if (object_find(start, &object) &&
        (kinds[object.kind].layout != LAYOUT_CLIENT_CODE || AO_int_load(&marking.world_stopped)))
        scan_object(&marker->scanner, &object);
}

static void scan_batch(struct marker *marker, struct batch *batch, unsigned rules)
{
    if (batch->count > 0)
        scan_pieces(marker, batch, rules);
    for (size_t i = 0; i < batch->object_count; i++)
        scan_by_kind(marker, batch->objects[i]);
    batch->count = batch->object_count = 0;
}

/* A descriptor is often in the last word. */
static void take_object(uintptr_t start, struct batch *batch)
{
    size_t granules = heap.blocks[block_of(start)].granules;
    __builtin_prefetch((const void *)start);
    __builtin_prefetch((const void *)(start + max_size(granules, 1) * GRANULE - 1));
    batch->objects[batch->object_count++] = start;
}

static void take_pieces(struct marker *marker, uint64_t task, struct batch *batch)
{
    size_t count = min_size(task_count(task), BATCH_PIECES - batch->count);
    uintptr_t address = piece_address(task);
    for (size_t i = 0; i < count; i++, address += PIECE_BYTES) {
        __builtin_prefetch((const void *)address);
        batch->pieces[batch->count++] = task_make(TASK_WORDS, address, PIECE_WORDS + marking.wide);
    }
    marker->work += count * PIECE_WORDS;
    if (count < task_count(task))
        marker_push(marker, task_make(TASK_PIECES, address, task_count(task) - count));
}

static NOINLINE void run_other_task(struct marker *marker, uint64_t task, struct batch *batch)
{
    uintptr_t address = piece_address(task);
    marker->work += EFFORT_PER_TASK;
    switch (task_type(task)) {
    case TASK_WORDS:
        take_object(address, batch);
        break;
    case TASK_PIECES:
        take_pieces(marker, task, batch);
        break;
    case TASK_WRITTEN:
        rescan_written(marker, range_at(address, task_count(task) * SMALL_PAGE));
        break;
    case TASK_WATCHED:
        rescan_watched(marker, block_of(address));
        break;
    case TASK_CLEAN:
        rescan_clean_slice(marker, address);
        break;
    }
}

static ALWAYS_INLINE void fetch(struct marker *marker, struct batch *batch, size_t stop)
{
    while (batch->count < BATCH_PIECES && batch->object_count < BATCH_PIECES && marker->depth > 0 &&
           marker->work < stop) {
        size_t count = batch->count, depth = marker->depth, words = 0;
        for (; count < BATCH_PIECES && depth > 0 && task_is_piece(marker->stack[depth - 1]);) {
            uint64_t piece = marker->stack[--depth];
            const uint64_t *first = (const uint64_t *)piece_address(piece);
            __builtin_prefetch(first);
            __builtin_prefetch(first + piece_words(piece) - 1);
            words += piece_words(piece);
            batch->pieces[count++] = piece;
        }
        batch->count = count;
        marker->depth = depth;
        marker->work += words;
        if (count < BATCH_PIECES && depth > 0)
            run_other_task(marker, marker->stack[--marker->depth], batch);
    }
}

void marker_work(struct marker *marker, size_t effort)
{
    const size_t stop = saturating_add(marker->work, effort);
    const unsigned rules = rules_for(false);
    struct batch batches[2];
    struct batch *ready = &batches[0], *coming = &batches[1];
    ready->count = ready->object_count = coming->count = coming->object_count = 0;
    for (;;) {
        if (batch_is_empty(ready) && marker->depth <= SHALLOW)
            follow_shallow(marker, stop, rules);
        fetch(marker, coming, stop);
        if (batch_is_empty(ready) && batch_is_empty(coming))
            return;
        scan_batch(marker, ready, rules);
        struct batch *emptied = ready;
        ready = coming;
        coming = emptied;
        /* Two lists would keep one piece in each stage for ever. */
        if (ready->count + ready->object_count + marker->depth <= SHALLOW)
            scan_batch(marker, ready, rules);
    }
}

static void scanner_word(struct scanner *scanner, uintptr_t word)
{
    marker_mark_word((struct marker *)scanner, word, false);
}

static void push_written(struct range range, void *marker)
{
    marker_push_range(marker, range);
}

/* A program may malloc far more than it touches, and reading the rest would fault it in. */
static void scanner_range(struct scanner *scanner, struct range range)
{
    if (UNLIKELY(range_size(range) > OS_HUGE_PAGE) && marking.wide &&
        AO_int_load(&marking.world_stopped))
        os_memory_each_written(range, push_written, scanner);
    else
        marker_push_range((struct marker *)scanner, range);
}

void marker_create(struct marker *marker)
{
    marker->scanner = (struct scanner){scanner_word, scanner_range};
}
