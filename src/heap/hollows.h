/* A few survivors can pin a span that is nearly all free, and only their own size class can use the
 * rest. When that wastes too much, the span is made hollow: the pages that hold no object go back
 * to the system. They come back by themselves if it is allocated in again.
 *
 * Everything here needs the heap lock. */
#ifndef SRC_HEAP_HOLLOWS_H
#define SRC_HEAP_HOLLOWS_H

#include "src/heap/heap.h"

/* Gives back about `bytes`, from the top down, and returns how much went. */
size_t hollows_make(size_t bytes);

/* For a span that is about to be allocated in, or destroyed. */
void hollows_forget(size_t span);

#endif
