/* What a program has said about its objects, for reports. An object from a debugging allocator has
 * a label before the program's bytes and a guard after them. */
#ifndef SRC_HEAP_LABEL_H
#define SRC_HEAP_LABEL_H

#include "src/heap/object.h"

struct label {
    const char *file;
    intptr_t line;
    size_t bytes; /* that the program asked for */
    AO_t seal;    /* stored last; it depends on the rest, and on the address */
};

enum { GUARD_BYTES = 8, GUARD_FILL = 0xa5 };

/* The top bit keeps it from being taken for a pointer. */
static inline uintptr_t label_seal(const struct label *label)
{
    uintptr_t sum = (uintptr_t)label + (uintptr_t)label->file + (uintptr_t)label->line;
    return (sum ^ label->bytes << 24) * UINT64_C(0x9e3779b97f4a7c15) | UINT64_C(1) << 63;
}

/* NULL if the object has none, or it has been overwritten. */
static inline struct label *label_of(const struct object *object)
{
    struct label *label = (struct label *)object->start;
    bool is_sealed = object->bytes >= sizeof *label + GUARD_BYTES &&
                     AO_load_acquire(&label->seal) == label_seal(label) &&
                     label->bytes <= object->bytes - sizeof *label - GUARD_BYTES;
    return is_sealed ? label : NULL;
}

/* By kind. An entry may be NULL. */
INTERNAL GC_describe_type_fn type_describers[KIND_COUNT];

#endif
