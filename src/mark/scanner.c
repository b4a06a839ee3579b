#include "src/mark/scanner.h"

GC_mark_proc mark_procedures[GC_MAX_MARK_PROCS];

unsigned mark_procedure_add(GC_mark_proc procedure)
{
    static unsigned next = GC_RESERVED_MARK_PROCS;
    if (next == GC_MAX_MARK_PROCS)
        return GC_MAX_MARK_PROCS;
    mark_procedures[next] = procedure;
    return next++;
}

static uintptr_t word_at(uintptr_t address)
{
    return AO_load((const AO_t *)address);
}

/* The descriptor is in the object, or in the type that the object's first word names. */
static GC_word fetch_descriptor(const struct object *object, GC_word per_object)
{
    GC_signed_word offset = (GC_signed_word)(per_object - GC_DS_PER_OBJECT);
    if (offset >= 0)
        return word_at(object->start + (size_t)offset);
    uintptr_t type = word_at(object->start);
    return type == 0 ? 0 : word_at(type + (size_t)(-offset - GC_INDIR_PER_OBJ_BIAS));
}

/* The top bit stands for the first word. */
static void scan_bitmap(struct scanner *scanner, const struct object *object, GC_word bitmap)
{
    for (bitmap &= ~(GC_word)GC_DS_TAGS; bitmap != 0; bitmap &= bitmap - 1) {
        size_t offset = (size_t)(63 - __builtin_ctzll(bitmap)) * WORD_BYTES;
        if (offset < object->bytes)
            scanner->word(scanner, word_at(object->start + offset));
    }
}

static void call_procedure(struct scanner *scanner, const struct object *object, GC_word descriptor)
{
    GC_word payload = descriptor >> GC_DS_TAG_BITS;
    struct GC_ms_entry *top = (struct GC_ms_entry *)scanner;
    /* The stack has no limit, but a procedure may compare the two. */
    struct GC_ms_entry *limit = (struct GC_ms_entry *)((uintptr_t)scanner + MIB);
    mark_procedures[payload % GC_MAX_MARK_PROCS]((GC_word *)object->start, top, limit,
                                                 payload / GC_MAX_MARK_PROCS);
}

void scan_object(struct scanner *scanner, const struct object *object)
{
    const struct kind *kind = &kinds[object->kind];
    GC_word descriptor = kind->descriptor + (kind->descriptor_adds_size ? object->bytes : 0);
    while ((descriptor & GC_DS_TAGS) == GC_DS_PER_OBJECT)
        descriptor = fetch_descriptor(object, descriptor);
    switch (descriptor & GC_DS_TAGS) {
    case GC_DS_LENGTH:
        scanner->range(scanner, range_at(object->start, min_size(descriptor, object->bytes)));
        break;
    case GC_DS_BITMAP:
        scan_bitmap(scanner, object, descriptor);
        break;
    default:
        call_procedure(scanner, object, descriptor);
    }
}
