/* One thread's share of a trace: a stack of tasks, and the loops that work through it.
 *
 * An object is marked when it is first found, and its task is pushed only then. So at every moment
 * each marked object has been scanned, or has a task somewhere. */
#ifndef SRC_MARK_MARKER_H
#define SRC_MARK_MARKER_H

#include "src/mark/scanner.h"
#include "src/mark/task.h"

enum {
    BATCH_PIECES = 32,
    /* Two telling bytes never match at adjacent positions, so a word hides four pointers at most.
     */
    MOST_FOUND = BATCH_PIECES * (PIECE_WORDS + 1) * 4,
    STACK_TASKS = 2 * MOST_FOUND,
    MOST_DISPLACEMENT = 4096,
};

struct marker {
    struct scanner scanner;
    size_t depth;
    size_t work; /* a measure of effort, in about the time that it takes to scan a word */
    uint64_t stack[STACK_TASKS];
    uint64_t found[MOST_FOUND + OS_FILTER_SLACK];
};

/* What counts as a pointer. It changes only between traces, except for `world_stopped`. */
struct marking {
    _Alignas(CACHE_LINE) const struct os_filters *filters;
    bool wide;              /* the rules of a preloaded collector */
    bool interior_pointers; /* otherwise one in the heap must have a valid displacement */
    volatile unsigned world_stopped;
    /* GC_VERIFY's view of pointers to free slots, or NULL. */
    void (*on_dangling)(uintptr_t address);
    uint64_t displacements[MOST_DISPLACEMENT / 64];
};

INTERNAL struct marking marking;

static inline struct os_sieve marking_sieve(void)
{
    return (struct os_sieve){heap.base, heap_extent(),
                             marking.wide ? (UINT64_C(1) << 47) - 1 : os_address_mask};
}

/* Under the wide rules, a tagged word counts only this far into an object. Large blocks of random
 * bytes would otherwise keep one another alive. */
enum { TAGGED_REACH = 256 };

/* The object that a word keeps, by the plain statement of the rules that the loops apply. */
static inline bool marking_finds(uintptr_t word, bool as_stack, struct object *object)
{
    uintptr_t address = word & marking_sieve().address_mask;
    if (!object_find(address, object))
        return false;
    size_t inside = address - object->start;
    if (marking.wide && address != word)
        return inside < TAGGED_REACH;
    return marking.interior_pointers || as_stack ||
           (inside < MOST_DISPLACEMENT &&
            bits_get((struct bits){marking.displacements, 1}, inside));
}

/* `marker` is zeroed memory. */
void marker_create(struct marker *marker);

void marker_push(struct marker *marker, uint64_t task);

/* For later scanning, by any marker. */
void marker_push_range(struct marker *marker, struct range range);

/* Marks what the range or the word points to now. On a stack, any pointer into an object counts. */
void marker_scan_now(struct marker *marker, struct range range, bool as_stack);
void marker_mark_word(struct marker *marker, uintptr_t word, bool as_stack);

/* Marks an object that is white, and pushes it. */
void marker_mark_object(struct marker *marker, const struct object *object);

/* Works until the stack is empty, or until it has done about `effort`. */
void marker_work(struct marker *marker, size_t effort);

/* Moves the oldest `count` tasks, which tend to be the largest, to the pool. */
void marker_give(struct marker *marker, size_t count);

#endif
