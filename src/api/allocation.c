/* Allocating, resizing, freeing and asking about objects. */
#include "gc/gc_inline.h"
#include "src/alloc/allocate.h"
#include "src/alloc/free.h"
#include "src/api/entry.h"

#include <errno.h>

void *GC_malloc(size_t size)
{
    return allocate(size, KIND_NORMAL);
}

void *GC_malloc_atomic(size_t size)
{
    return allocate(size, KIND_POINTER_FREE);
}

/* No pointer is needed to keep these, so they need no padding either. */
static ALWAYS_INLINE void *allocate_uncollectable(size_t size, unsigned kind)
{
    return allocate(excess_over(size, thread_self() != NULL ? size_classes.padding : 0), kind);
}

void *GC_malloc_uncollectable(size_t size)
{
    return allocate_uncollectable(size, KIND_UNCOLLECTABLE);
}

void *GC_malloc_atomic_uncollectable(size_t size)
{
    return allocate_uncollectable(size, KIND_POINTER_FREE_UNCOLLECTABLE);
}

/* With no blacklist, there is nothing to gain from ignoring pointers far into an object. */
void *GC_malloc_ignore_off_page(size_t size)
{
    return allocate(size, KIND_NORMAL);
}

void *GC_malloc_atomic_ignore_off_page(size_t size)
{
    return allocate(size, KIND_POINTER_FREE);
}

void *GC_malloc_stubborn(size_t size)
{
    return allocate(size, KIND_NORMAL);
}

void *GC_malloc_kind(size_t size, int kind)
{
    return allocate(size, api_kind(kind, __func__));
}

void *GC_malloc_kind_global(size_t size, int kind)
{
    return allocate(size, api_kind(kind, __func__));
}

void *GC_generic_malloc(size_t size, int kind)
{
    return allocate(size, api_kind(kind, __func__));
}

void *GC_generic_malloc_ignore_off_page(size_t size, int kind)
{
    return allocate(size, api_kind(kind, __func__));
}

void *GC_generic_or_special_malloc(size_t size, int kind)
{
    return allocate(size, api_kind(kind, __func__));
}

void GC_generic_malloc_many(size_t size, int kind, void **list)
{
    allocate_many(size, api_kind(kind, __func__), list);
}

void *GC_malloc_many(size_t size)
{
    void *list;
    allocate_many(allocate_padded(size), KIND_NORMAL, &list);
    return list;
}

void *GC_memalign(size_t alignment, size_t size)
{
    if (alignment <= GRANULE)
        return allocate(size, KIND_NORMAL);
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    void *object =
        allocate_or_null((struct request){allocate_padded(size), alignment, KIND_NORMAL, false});
    return object != NULL ? object : GC_oom_fn(size);
}

int GC_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *object = GC_memalign(alignment, size);
    if (object == NULL)
        return ENOMEM;
    *result = object;
    return 0;
}

static char *copy_string(const char *string, size_t length)
{
    char *copy = allocate(length + 1, KIND_POINTER_FREE);
    if (copy != NULL) {
        memcpy(copy, string, length);
        copy[length] = '\0';
    }
    return copy;
}

char *GC_strdup(const char *string)
{
    return string != NULL ? copy_string(string, strlen(string)) : NULL;
}

char *GC_strndup(const char *string, size_t limit)
{
    const char *end = memchr(string, '\0', limit);
    return copy_string(string, end != NULL ? (size_t)(end - string) : limit);
}

void GC_free(void *object)
{
    if (LIKELY(heap_holds((uintptr_t)object)))
        free_object((uintptr_t)object, __func__);
    else if (object != NULL)
        free_slowly((uintptr_t)object, __func__);
}

void *GC_realloc(void *old, size_t size)
{
    if (old == NULL)
        return allocate(size, KIND_NORMAL);
    struct object object = object_to_change((uintptr_t)old, __func__);
    void *moved = NULL;
    if (size != 0) {
        if (resize_in_place(&object, saturating_add(size, size_classes.padding)))
            return old;
        if ((moved = allocate(size, object.kind)) == NULL)
            return NULL;
        memcpy(moved, old, min_size(size, object.bytes));
    }
    free_object((uintptr_t)old, __func__);
    return moved;
}

void *GC_base(void *address)
{
    struct object object;
    return object_find((uintptr_t)address, &object) ? (void *)object.start : NULL;
}

size_t GC_size(const void *address)
{
    return heap_holds((uintptr_t)address)
               ? block_object_bytes(&heap.blocks[block_of((uintptr_t)address)])
               : 0;
}

int GC_is_heap_ptr(const void *address)
{
    return heap_holds((uintptr_t)address) && heap.blocks[block_of((uintptr_t)address)].states != 0;
}

/* The kernel reports writes, so the calls of a write barrier have nothing to do. */
void GC_end_stubborn_change(const void *object)
{
    (void)object;
}

void GC_change_stubborn(const void *object)
{
    (void)object;
}

void GC_ptr_store_and_dirty(void *slot, const void *value)
{
    *(const void **)slot = value;
}

void GC_noop1(GC_word value)
{
    (void)value;
}
