/* A .NET object. Its address is that of its type word; a header word comes before it, and counts
 * towards its size. The type says how large the object is and where its references lie. */
#ifndef SRC_DOTNET_LAYOUT_H
#define SRC_DOTNET_LAYOUT_H

#include "src/base/basics.h"

enum { HEADER_BYTES = 8, SMALLEST_OBJECT = 24 };

/* The start of a MethodTable. The map of references lies below it. */
struct type {
    uint32_t flags;
    uint32_t base_bytes;
};

#define TYPE_HAS_ELEMENTS UINT32_C(0x80000000)
enum {
    TYPE_ELEMENT_BYTES = 0xffff,   /* with TYPE_HAS_ELEMENTS */
    TYPE_CRITICAL_FINALIZER = 0x2, /* without */
    TYPE_COLLECTIBLE = 0x00200000,
    TYPE_HAS_REFERENCES = 0x01000000,
};

static inline const struct type *type_of(uintptr_t object)
{
    return *(const struct type *const *)object;
}

/* The lock, the hash code and some flags. */
static inline volatile unsigned *header_of(uintptr_t object)
{
    return (volatile unsigned *)object - 1;
}

/* An object with no elements has a first field where the length would be. */
static ALWAYS_INLINE size_t size_of(uintptr_t object)
{
    const struct type *type = type_of(object);
    size_t element_bytes = type->flags & TYPE_HAS_ELEMENTS ? type->flags & TYPE_ELEMENT_BYTES : 0;
    size_t length = *(const uint32_t *)(object + WORD_BYTES);
    return align_up(type->base_bytes + length * element_bytes, WORD_BYTES);
}

typedef void reference_visitor(uintptr_t reference, void *context);

static ALWAYS_INLINE void each_reference_in(struct range run, reference_visitor *visit,
                                            void *context)
{
    for (uintptr_t place = run.start; place < run.end; place += WORD_BYTES)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no object lies at 0
        visit(*(const uintptr_t *)place, context);
}

/* In an array of structs, a pattern of runs and gaps repeats with every element. */
static ALWAYS_INLINE void each_repeated_reference(uintptr_t object, struct range part,
                                                  reference_visitor *visit, void *context)
{
    const int64_t *map = (const int64_t *)type_of(object);
    const size_t period = type_of(object)->flags & TYPE_ELEMENT_BYTES;
    uintptr_t place = object + (size_t)map[-2];
    if (part.start > place)
        place += (part.start - place) / period * period;
    while (place < part.end) {
        for (int64_t i = 0; i > map[-1]; i--) {
            uint64_t step = (uint64_t)map[i - 3];
            struct range run = range_at(place, (step & UINT32_MAX) * WORD_BYTES);
            each_reference_in(range_overlap(run, part), visit, context);
            place = run.end + (step >> 32);
        }
    }
}

#define WHOLE_OBJECT ((struct range){0, UINTPTR_MAX})

/* Visits the fields that lie in `part`, of an object whose type has references. */
static ALWAYS_INLINE void each_reference(uintptr_t object, size_t bytes, struct range part,
                                         reference_visitor *visit, void *context)
{
    const int64_t *map = (const int64_t *)type_of(object);
    int64_t runs = map[-1];
    if (UNLIKELY(runs < 0)) {
        part.end = min_size(part.end, object + bytes - HEADER_BYTES);
        each_repeated_reference(object, part, visit, context);
        return;
    }
    /* A run's length is given less the object's size, so that one map serves any length. */
    for (; runs > 0; runs--, map -= 2) {
        struct range run = range_at(object + (size_t)map[-2], (size_t)map[-3] + bytes);
        each_reference_in(range_overlap(run, part), visit, context);
    }
}

#endif
