/* Checks on a program's pointer arithmetic and stores. */
#include "src/api/entry.h"
#include "src/mark/marker.h"

static void fail_same_object(void *first, void *second)
{
    log_fatal("GC_same_obj: %p and %p are not in the same object", first, second);
}

static void fail_visibility(void *address)
{
    log_fatal("GC_is_visible: a pointer stored at %p would not be seen", address);
}

static void fail_displacement(void *pointer)
{
    log_fatal("GC_is_valid_displacement: %p would not keep an object alive", pointer);
}

void (*GC_same_obj_print_proc)(void *first, void *second) = fail_same_object;
void (*GC_is_visible_print_proc)(void *address) = fail_visibility;
void (*GC_is_valid_displacement_print_proc)(void *pointer) = fail_displacement;

void *GC_same_obj(void *first, void *second)
{
    if (GC_base(first) != GC_base(second))
        GC_same_obj_print_proc(first, second);
    return first;
}

void *GC_pre_incr(void **pointer, ptrdiff_t bytes)
{
    return *pointer = GC_same_obj((void *)((uintptr_t)*pointer + (size_t)bytes), *pointer);
}

void *GC_post_incr(void **pointer, ptrdiff_t bytes)
{
    void *old = *pointer;
    GC_pre_incr(pointer, bytes);
    return old;
}

static bool may_be_scanned(uintptr_t address)
{
    struct object object;
    if (!object_find(address, &object))
        return !heap_holds(address);
    return kinds[object.kind].layout != LAYOUT_NO_POINTERS;
}

void *GC_is_visible(void *address)
{
    if ((uintptr_t)address % WORD_BYTES != 0 || !may_be_scanned((uintptr_t)address))
        GC_is_visible_print_proc(address);
    return address;
}

static bool keeps_its_object(uintptr_t address)
{
    struct object object;
    if (!object_find(address, &object))
        return !heap_holds(address);
    size_t inside = address - object.start;
    return marking.interior_pointers || (inside < MOST_DISPLACEMENT &&
                                         bits_get((struct bits){marking.displacements, 1}, inside));
}

void *GC_is_valid_displacement(void *pointer)
{
    if (!keeps_its_object((uintptr_t)pointer))
        GC_is_valid_displacement_print_proc(pointer);
    return pointer;
}
