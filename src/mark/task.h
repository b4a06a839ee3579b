/* A unit of marking work, in one word: an address, a count and a type. The commonest task is also a
 * piece as the filters take it, and the top half of its word is just a block's `scan`. */
#ifndef SRC_MARK_TASK_H
#define SRC_MARK_TASK_H

#include "os/filter.h"
#include "src/heap/heap.h"

enum task_type {
    TASK_WORDS,   /* scan `count` words; or one object by its kind, if that is SCAN_BY_KIND */
    TASK_PIECES,  /* scan `count` full pieces, which more of the same range follows */
    TASK_WRITTEN, /* scan the marked objects in `count` small pages of one block */
    TASK_WATCHED, /* do for one span what its kind needs in every pause */
    TASK_CLEAN,   /* find the written pages in one slice of the heap */
};

enum {
    PIECE_WORDS = SCAN_MOST_WORDS,
    PIECE_BYTES = PIECE_WORDS * WORD_BYTES,
    TASK_MOST_COUNT = UINT8_MAX,
    TASK_TYPE_SHIFT = PIECE_LENGTH_SHIFT + 8,
};

static inline uint64_t task_make(enum task_type type, uintptr_t address, size_t count)
{
    return address | (uint64_t)count << PIECE_LENGTH_SHIFT | (uint64_t)type << TASK_TYPE_SHIFT;
}

static inline enum task_type task_type(uint64_t task)
{
    return (enum task_type)(task >> TASK_TYPE_SHIFT);
}

static inline size_t task_count(uint64_t task)
{
    return (uint8_t)piece_words(task);
}

/* A piece may run one word into the next, so that no unaligned pointer falls between them. */
static inline bool task_is_piece(uint64_t task)
{
    return task < task_make(TASK_WORDS, 0, PIECE_WORDS + 2);
}

#endif
