/* Allocation from free lists that the program owns, for compilers that generate C.
 *
 * The lists (see gc_tiny_fl.h) belong to one thread, start as zeros, and lie in memory that is
 * scanned. Sizes here are raw: with interior pointers on, the caller adds the byte of padding. */
#ifndef GC_INLINE_H
#define GC_INLINE_H

#include "gc.h"
#include "gc_tiny_fl.h"

#ifndef GC_ASSERT
#  include <assert.h>
#  define GC_ASSERT(condition) assert(condition)
#endif

#ifdef __GNUC__
#  define GC_EXPECT(value, usual) __builtin_expect(value, usual)
#else
#  define GC_EXPECT(value, usual) (value)
#endif

#ifndef GC_PREFETCH_FOR_WRITE
#  if defined(__GNUC__) && !defined(GC_NO_PREFETCH_FOR_WRITE)
#    define GC_PREFETCH_FOR_WRITE(address) __builtin_prefetch((address), 1)
#  else
#    define GC_PREFETCH_FOR_WRITE(address) (void)0
#  endif
#endif

GC_BEGIN_DECLS

/* The kinds of GC_malloc_atomic and of GC_malloc. */
#define GC_I_PTRFREE 0
#define GC_I_NORMAL 1

/* An object of a kind, padded as GC_malloc would pad it. */
GC_API void *GC_malloc_kind(size_t size, int kind) GC_ALLOCATES(1);

/* The same; libgc bypasses the thread's own lists. */
#ifdef GC_THREADS
GC_API void *GC_malloc_kind_global(size_t size, int kind) GC_ALLOCATES(1);
#else
#  define GC_malloc_kind_global GC_malloc_kind
#endif

/* Stores in *list some objects of a whole number of granules, linked through their first words, or
 * NULL if memory has run out. The links of an atomic kind are not traced: the caller must keep
 * each member of such a list alive. */
GC_API void GC_generic_malloc_many(size_t size, int kind, void **list);

/* Prints the collector's free objects of one kind and size. */
GC_API void GC_print_free_list(int kind, size_t granules);

/* The two steps of GC_FAST_MALLOC_GRANS. A list's entry is NULL, its first object, or a count of
 * the granules that have been allocated without it, which is too small to be an address. */

/* Whether this allocation should bypass the list. If so, it is counted. */
static __inline int GC_tiny_list_bypass(void **list, size_t granules, size_t direct)
{
    GC_word count = (GC_word)*list;
    if (count == 0 || count > direct)
        return 0;
    *list = (void *)(count + granules + 1);
    return 1;
}

/* Takes the first object, after a refill if there is none. NULL means that memory has run out. */
static __inline void *GC_tiny_list_pop(void **list, size_t granules, size_t direct, int kind)
{
    void *object = *list;
    void *rest;
    if (GC_EXPECT((GC_word)object <= direct + GC_TINY_FREELISTS + 1, 0)) {
        GC_generic_malloc_many(GC_RAW_BYTES_FROM_INDEX(granules ? granules : 1), kind, list);
        object = *list;
        if (!object)
            return object;
    }
    rest = GC_NEXT(object);
    /* The list must hold the rest before the caller overwrites the link. */
    *(void *volatile *)list = rest;
    GC_PREFETCH_FOR_WRITE(rest);
    if (kind != GC_I_PTRFREE) {
        GC_end_stubborn_change(list);
        GC_reachable_here(rest);
    }
    return object;
}

/* Sets `result` to an object from `lists`, and runs `init`, which should overwrite the link in its
 * first word. `fallback` allocates instead if the size has no list, and also for the first `direct`
 * granules of a list whose entry started as (void *)1. */
#define GC_FAST_MALLOC_GRANS(result, granules, lists, direct, kind, fallback, init)                \
  do {                                                                                             \
    size_t GC_index = (size_t)(granules);                                                          \
    void *GC_popped;                                                                               \
    if (GC_EXPECT(GC_index >= GC_TINY_FREELISTS, 0) ||                                             \
        GC_tiny_list_bypass((lists) + GC_index, GC_index, direct)) {                               \
      (result) = (fallback);                                                                       \
    } else if ((GC_popped = GC_tiny_list_pop((lists) + GC_index, GC_index, direct, kind)) != 0) {  \
      (result) = GC_popped;                                                                        \
      init;                                                                                        \
    } else {                                                                                       \
      (result) = GC_get_oom_fn()(GC_RAW_BYTES_FROM_INDEX(GC_index));                               \
    }                                                                                              \
  } while (0)

/* Rounds up. */
#define GC_WORDS_TO_WHOLE_GRANULES(words) GC_WORDS_TO_GRANULES((words) + GC_GRANULE_WORDS - 1)

/* Sets `result` to an object of a kind, with its size in words. */
#define GC_MALLOC_WORDS_KIND(result, words, lists, kind, init)                                     \
  do {                                                                                             \
    size_t GC_granules = GC_WORDS_TO_WHOLE_GRANULES(words);                                        \
    GC_FAST_MALLOC_GRANS(result, GC_granules, lists, 0, kind,                                      \
                         GC_malloc_kind(GC_RAW_BYTES_FROM_INDEX(GC_granules), kind), init);        \
  } while (0)

/* The same for an ordinary object, which is zeroed, and for an atomic one. Each kind needs its own
 * lists. */
#define GC_MALLOC_WORDS(result, words, lists)                                                      \
  GC_MALLOC_WORDS_KIND(result, words, lists, GC_I_NORMAL, GC_NEXT(result) = 0)
#define GC_MALLOC_ATOMIC_WORDS(result, words, lists)                                               \
  GC_MALLOC_WORDS_KIND(result, words, lists, GC_I_PTRFREE, (void)0)

/* Sets `result` to a new pair of pointers. */
#define GC_CONS(result, first, second, lists)                                                      \
  do {                                                                                             \
    void *GC_first = (void *)(first);                                                              \
    void *GC_second = (void *)(second);                                                            \
    GC_MALLOC_WORDS_KIND(result, 2, lists, GC_I_NORMAL, (void)0);                                  \
    if (result) {                                                                                  \
      *(void **)(result) = GC_first;                                                               \
      GC_PTR_STORE_AND_DIRTY((void **)(result) + 1, GC_second);                                    \
      GC_reachable_here(GC_first);                                                                 \
    }                                                                                              \
  } while (0)

GC_END_DECLS

#endif
