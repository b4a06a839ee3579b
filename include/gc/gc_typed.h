/* Objects whose layout the collector knows, so that it takes no other word for a pointer.
 *
 *     GC_word bitmap[GC_BITMAP_SIZE(struct node)] = {0};
 *     GC_set_bit(bitmap, GC_WORD_OFFSET(struct node, next));
 *     layout = GC_make_descriptor(bitmap, GC_WORD_LEN(struct node));
 *     node = GC_MALLOC_EXPLICITLY_TYPED(sizeof(struct node), layout);
 */
#ifndef GC_TYPED_H
#define GC_TYPED_H

#include "gc.h"

GC_BEGIN_DECLS

/* Bit n is set if word n of the object may be a pointer. Bit 0 is the lowest of the first word. */
typedef GC_word *GC_bitmap;

#define GC_WORDSZ (8 * sizeof(GC_word))
#define GC_get_bit(bitmap, n) (((bitmap)[(n) / GC_WORDSZ] >> ((n) % GC_WORDSZ)) & 1)
#define GC_set_bit(bitmap, n) ((bitmap)[(n) / GC_WORDSZ] |= (GC_word)1 << ((n) % GC_WORDSZ))

/* In words: the position of a field, the size of a type, and the size of that type's bitmap. */
#define GC_WORD_OFFSET(type, field) (offsetof(type, field) / sizeof(GC_word))
#define GC_WORD_LEN(type) (sizeof(type) / sizeof(GC_word))
#define GC_BITMAP_SIZE(type) ((GC_WORD_LEN(type) + GC_WORDSZ - 1) / GC_WORDSZ)

typedef GC_word GC_descr;

/* Describes an object's first `words` words; later ones hold no pointers. A descriptor may take
 * memory that is never freed, so make one for each type, not for each object. */
GC_API GC_descr GC_make_descriptor(const GC_word *bitmap, size_t words);

/* A zeroed object, at least as long as its layout. It must not be given to GC_realloc. */
GC_API void *GC_malloc_explicitly_typed(size_t size, GC_descr layout) GC_ALLOCATES(1);

/* The same, with a promise to keep a pointer near its start. */
GC_API void *GC_malloc_explicitly_typed_ignore_off_page(size_t size, GC_descr layout)
    GC_ALLOCATES(1);

/* A zeroed array in which each element has this layout. `size` is a whole number of words. */
GC_API void *GC_calloc_explicitly_typed(size_t count, size_t size, GC_descr layout) GC_ATTR_MALLOC
    GC_ATTR_CALLOC_SIZE(1, 2);

/* Under GC_DEBUG these make ordinary debugging objects. */
#ifdef GC_DEBUG
#  define GC_MALLOC_EXPLICITLY_TYPED(size, layout) ((void)(layout), GC_MALLOC(size))
#  define GC_CALLOC_EXPLICITLY_TYPED(count, size, layout)                                          \
    ((void)(layout), GC_MALLOC((count) * (size)))
#else
#  define GC_MALLOC_EXPLICITLY_TYPED(size, layout) GC_malloc_explicitly_typed(size, layout)
#  define GC_CALLOC_EXPLICITLY_TYPED(count, size, layout)                                          \
    GC_calloc_explicitly_typed(count, size, layout)
#endif

GC_END_DECLS

#endif
