/* The ways to get and give back memory. The time includes the collections that they cause. */
#include "bench/calls/calls.h"

#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>

enum { SMALL_BYTES = 24, BYTES_TO_ALLOCATE = 300000000, GRANULE = 16, WINDOW = 256 };

static int custom_kind;
static GC_descr first_word_only;

/* Inlined, so that `allocate` becomes a direct call. */
static inline uint64_t time_allocator(void *(*allocate)(size_t), double size)
{
    size_t bytes = scaled(SMALL_BYTES, size);
    size_t calls = BYTES_TO_ALLOCATE / (bytes + GRANULE);
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < calls; i++) {
        uint64_t *object = allocate(bytes);
        object[1] = i;
        escape(object);
    }
    print_time_per_call(began_ns, calls);
    return calls;
}

/* Each object is freed WINDOW allocations after it was made. */
static inline uint64_t time_allocator_with_free(void *(*allocate)(size_t), double size)
{
    uint64_t *window[WINDOW] = {0};
    size_t bytes = scaled(SMALL_BYTES, size);
    size_t calls = BYTES_TO_ALLOCATE / (bytes + GRANULE);
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < calls; i++) {
        uint64_t **slot = &window[i % WINDOW];
        require(*slot == NULL || (*slot)[1] == i - WINDOW, "an object lasts until it is freed");
        GC_free(*slot);
        *slot = allocate(bytes);
        (*slot)[1] = i;
    }
    print_time_per_call(began_ns, calls);
    return calls;
}

/* The length of a batch is the collector's choice, so the time is per object. */
static inline uint64_t time_batches(void *(*allocate_batch)(size_t), double size)
{
    size_t bytes = scaled(SMALL_BYTES, size);
    size_t objects = BYTES_TO_ALLOCATE / (bytes + GRANULE);
    void *batch = NULL;
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < objects; i++) {
        void *object = batch != NULL ? batch : allocate_batch(bytes);
        require(object != NULL, "a batch holds an object");
        batch = GC_NEXT(object);
        GC_NEXT(object) = NULL;
        escape(object);
    }
    print_time_per_call(began_ns, objects);
    return objects;
}

static void *allocate_generic_batch(size_t bytes)
{
    void *batch = NULL;
    GC_generic_malloc_many((bytes / GRANULE + 1) * GRANULE, GC_I_NORMAL, &batch);
    return batch;
}

static void *allocate_custom(size_t bytes)
{
    return GC_generic_malloc(bytes, custom_kind);
}

static void *allocate_typed(size_t bytes)
{
    return GC_malloc_explicitly_typed(bytes, first_word_only);
}

uint64_t time_malloc(double size)
{
    return time_allocator(GC_malloc, size);
}

uint64_t time_malloc_atomic(double size)
{
    return time_allocator(GC_malloc_atomic, size);
}

uint64_t time_generic_malloc(double size)
{
    custom_kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
    return time_allocator(allocate_custom, size);
}

uint64_t time_malloc_explicitly_typed(double size)
{
    GC_word bitmap[] = {1};
    first_word_only = GC_make_descriptor(bitmap, 1);
    return time_allocator(allocate_typed, size);
}

uint64_t time_malloc_many(double size)
{
    return time_batches(GC_malloc_many, size);
}

uint64_t time_generic_malloc_many(double size)
{
    return time_batches(allocate_generic_batch, size);
}

uint64_t time_free(double size)
{
    return time_allocator_with_free(GC_malloc, size);
}

uint64_t time_malloc_uncollectable(double size)
{
    return time_allocator_with_free(GC_malloc_uncollectable, size);
}

uint64_t time_strdup(double size)
{
    size_t length = scaled(SMALL_BYTES, size);
    size_t calls = BYTES_TO_ALLOCATE / (length + GRANULE);
    char *text = memset(GC_MALLOC(length + 1), 'x', length);
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < calls; i++)
        text = GC_strdup(text);
    print_time_per_call(began_ns, calls);
    require(strspn(text, "x") == length, "a copy has the text of its original");
    return calls;
}

/* Objects grow by half at each call, from the small size to a hundred times that. */
uint64_t time_realloc(double size)
{
    size_t smallest = scaled(SMALL_BYTES, size);
    size_t calls = 0;
    uint64_t began_ns = now_ns();
    for (size_t round = BYTES_TO_ALLOCATE / (100 * smallest); round > 0; round--) {
        size_t *object = GC_MALLOC(smallest);
        *object = round;
        for (size_t bytes = smallest; bytes < 100 * smallest; bytes += bytes / 2, calls++)
            object = GC_realloc(object, bytes);
        require(*object == round, "an object keeps its contents as it grows");
    }
    print_time_per_call(began_ns, calls);
    return calls;
}
