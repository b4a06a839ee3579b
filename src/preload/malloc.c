/* The malloc family, with glibc's rules for errno and for odd arguments. */
#include "os/displaced.h"
#include "os/lifespan.h"
#include "os/memory.h"
#include "src/alloc/allocate.h"
#include "src/alloc/free.h"
#include "src/base/zone.h"
#include "src/collect/startup.h"
#include "src/preload/modes.h"
#include "src/preload/quarantine.h"
#include "src/preload/scrubbing.h"

#include <errno.h>

#define HUGE_BLOCK (8 * MIB)

#pragma GCC visibility push(default)
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void free(void *block);
void cfree(void *block);
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);
void *memalign(size_t alignment, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
int posix_memalign(void **result, size_t alignment, size_t size);
void *valloc(size_t size);
void *pvalloc(size_t size);
size_t malloc_usable_size(void *block);
#pragma GCC visibility pop

static void *fail(int error)
{
    errno = error;
    return NULL;
}

static NOINLINE void *pop_and_scrub(struct bin *bin, size_t size)
{
    if (allocation_observer.allocated != NULL)
        return allocate_slowly(size, KIND_MALLOC);
    scrubbing_count_reuse();
    return memset(bin_pop(bin), 0, bin->slot_bytes);
}

/* Programs ask for large buffers and stacks that they hardly touch, which huge pages would make
 * resident. So where such a block breaks new ground, the heap keeps to small pages. */
static void *with_small_pages(void *block, size_t size)
{
    static AO_t frontier;
    struct range entered = {align_up((uintptr_t)block, OS_HUGE_PAGE),
                            align_up((uintptr_t)block + size, OS_HUGE_PAGE)};
    if (size >= LARGEST_SMALL && block != NULL && !range_is_empty(entered) &&
        entered.end > AO_load(&frontier)) {
        AO_store(&frontier, entered.end);
        os_memory_prefer_small_pages(entered);
    }
    return block;
}

/* The first call can come before libc has started. */
static void prepare_refill(size_t size)
{
    if (UNLIKELY(!AO_int_load(&startup_is_done)))
        os_find_environment();
    scrubbing_count_refill(size);
}

static void *take_exactly(size_t size, size_t alignment, bool zeroed)
{
    prepare_refill(size);
    struct request request = {allocate_padded(size), alignment, KIND_MALLOC, zeroed};
    return with_small_pages(allocate_or_null(request), size);
}

static NOINLINE void *take_slowly(size_t size)
{
    if (size >= LARGEST_SMALL)
        return take_exactly(size, 0, false);
    prepare_refill(size);
    return allocate_slowly(size, KIND_MALLOC);
}

/* What was freed last is still in the nearest cache, so the list comes before the run. */
static ALWAYS_INLINE void *take(size_t size)
{
    unsigned size_class;
    if (LIKELY(size <= LARGEST_QUICK))
        size_class = size_classes.of_request[size];
    else if (size < LARGEST_SMALL && !size_classes.none_is_quick)
        size_class = size_class_of(size + 1);
    else
        return take_slowly(size);
    struct bin *bin = cache_bin(current.cache, KIND_MALLOC, size_class);
    if (LIKELY(bin->free_list != NULL))
        return UNLIKELY(scrubbing_is_on()) ? pop_and_scrub(bin, size) : bin_pop(bin);
    return LIKELY(bin_has_run(bin)) ? bin_bump(bin) : take_slowly(size);
}

void *malloc(size_t size)
{
    return take(size);
}

void *calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return fail(ENOMEM);
    /* The heap knows which part of a large block is zero already. */
    if (bytes >= LARGEST_SMALL)
        return take_exactly(bytes, 0, true);
    void *block = take(bytes);
    return block != NULL ? memset(block, 0, bytes) : NULL;
}

static inline bool is_foreign(uintptr_t address)
{
    return !heap_holds(address) && !range_holds(zones_space(), address);
}

/* The bin of a small block that is plainly live, or NULL. This is a quicker is_live_start, which
 * does not ask whether the slot waits in a window. Two zero words give away one that is new or has
 * been on a list. One with stale words passes, as it would once it had been handed out again. */
static ALWAYS_INLINE struct bin *bin_if_plainly_live(uintptr_t address)
{
    enum { SHIFT = RECIPROCAL_SHIFT + GRANULE_SHIFT };
    if (UNLIKELY(!heap_holds(address)))
        return NULL;
    const struct block *block = &heap.blocks[block_of(address)];
    /* The whole part is the slot's index, and the fraction is tiny only at the slot's start. */
    const uint64_t place = (address - block_address(block->span)) * block->reciprocal;
    const struct freed_object *words = (const struct freed_object *)address;
    if (UNLIKELY(place % (UINT64_C(1) << SHIFT) >= block->reciprocal) ||
        UNLIKELY(heap.states[(size_t)block->states * STATES_UNIT + (place >> SHIFT)] ==
                 STATE_FREE) ||
        UNLIKELY(object_is_freed(address)) || UNLIKELY(((uintptr_t)words->next | words->key) == 0))
        return NULL;
    return bin_of_slot((struct slot){.block = block});
}

static NOINLINE void give_slowly(uintptr_t address)
{
    if (address == 0 || settings.malloc_mode == MODE_IGNORE_FREE)
        return;
    if (is_foreign(address)) {
        int saved_errno = errno;
        os_displaced_free((void *)address);
        errno = saved_errno;
    } else if (!heap_holds(address)) {
        free_slowly(address, "free");
    } else if (free_is_immediate()) {
        free_object(address, "free");
    } else {
        quarantine_free(address);
    }
}

static ALWAYS_INLINE void give(void *block)
{
    struct bin *bin =
        LIKELY(settings.malloc_mode == MODE_COLLECT) ? bin_if_plainly_live((uintptr_t)block) : NULL;
    if (LIKELY(bin != NULL && bin->free_room > 0))
        bin_push(bin, (uintptr_t)block);
    else
        give_slowly((uintptr_t)block);
}

void free(void *block)
{
    give(block);
}

void cfree(void *block)
{
    give(block);
}

void free_sized(void *block, size_t size)
{
    (void)size;
    give(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    (void)size;
    give(block);
}

static ALWAYS_INLINE void *move(void *block, size_t old_size, size_t size)
{
    void *moved = take(size);
    if (LIKELY(moved != NULL)) {
        memcpy(moved, block, min_size(old_size, size));
        give(block);
    }
    return moved;
}

/* The old pages go as they are copied, so that the two copies are never resident together. */
static void *move_huge(const struct object *object, size_t size)
{
    char *moved = allocate_slowly(size, KIND_MALLOC);
    if (moved == NULL)
        return NULL;
    for (size_t done = 0, step; done < object->bytes; done += step) {
        step = min_size(object->bytes - done, OS_HUGE_PAGE);
        memcpy(moved + done, (const char *)object->start + done, step);
        os_memory_discard(range_shrink(range_at(object->start + done, step), os_page_size()));
    }
    give_slowly(object->start);
    return moved;
}

static NOINLINE void *resize_slowly(void *block, size_t size)
{
    if (is_foreign((uintptr_t)block))
        return os_displaced_realloc(block, size);
    struct object object = object_to_change((uintptr_t)block, "realloc");
    if (size == 0) {
        give_slowly(object.start);
        return NULL;
    }
    /* To shrink a large block where it lies is to free its tail at once. */
    bool stays = free_is_immediate() || size >= object.bytes
                     ? resize_in_place(&object, saturating_add(size, 1))
                     : size >= object.bytes / 2;
    if (stays)
        return block;
    if (free_is_immediate() && object.bytes >= HUGE_BLOCK && size >= object.bytes)
        return move_huge(&object, size);
    return move(block, object.bytes, size);
}

void *realloc(void *block, size_t size)
{
    if (block == NULL)
        return take(size);
    struct bin *bin = bin_if_plainly_live((uintptr_t)block);
    const size_t room = bin != NULL ? bin->slot_bytes : 0;
    if (UNLIKELY(room == 0 || size < room / 2 || allocation_observer.allocated != NULL))
        return resize_slowly(block, size);
    return size < room ? block : move(block, room, size);
}

void *memalign(size_t alignment, size_t size)
{
    if (alignment <= GRANULE)
        return take(size);
    if (alignment > SIZE_MAX / 2 + 1)
        return fail(EINVAL);
    size_t power_of_two = (size_t)2 << (63 - __builtin_clzll(alignment - 1));
    return take_exactly(size, power_of_two, false);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block == NULL)
        return ENOMEM;
    *result = block;
    return 0;
}

void *valloc(size_t size)
{
    return memalign(os_page_size(), size);
}

void *pvalloc(size_t size)
{
    size_t whole_pages = align_up(size, os_page_size());
    return whole_pages < size ? fail(ENOMEM) : valloc(whole_pages);
}

/* The last byte is kept back, so that a pointer to the end of the usable part stays inside. */
size_t malloc_usable_size(void *block)
{
    struct object object;
    if (LIKELY(object_find((uintptr_t)block, &object)))
        return object.bytes - 1;
    return block != NULL && is_foreign((uintptr_t)block) ? os_displaced_usable_size(block) : 0;
}
