/* Sizes are rounded up to a power of two, and each size has a list of freed pieces. Large pieces
 * give their pages back when freed, so rounding and freeing waste only address space. */
#include "src/base/store.h"

#include "os/memory.h"
#include "src/base/zone.h"

#include <string.h>

enum { LARGE_PIECE = 4 * OS_MAP_UNIT };

struct free_piece {
    struct free_piece *next;
    bool zero; /* apart from this header */
};

static struct zone zone;
static size_t used;
static struct free_piece *free_pieces[64];

void store_start(void)
{
    zone_create(&zone, 8);
    /* Most pieces are used only in part, and a huge page would make all of one resident. */
    zone.small_bytes = 64 * MIB;
}

static unsigned order_of(size_t bytes)
{
    return 64 - (unsigned)__builtin_clzll(max_size(bytes, CACHE_LINE) - 1);
}

void *store_allocate(size_t bytes)
{
    if (bytes > zone.capacity)
        return NULL;
    unsigned order = order_of(bytes);
    struct free_piece *piece = free_pieces[order];
    if (piece != NULL) {
        free_pieces[order] = piece->next;
        return memset(piece, 0, piece->zero ? sizeof *piece : bytes);
    }
    size_t size = (size_t)1 << order;
    size_t offset = align_up(used, size < LARGE_PIECE ? CACHE_LINE : min_size(size, OS_HUGE_PAGE));
    if (!zone_reach(&zone, offset + size))
        return NULL;
    used = offset + size;
    return (void *)(zone.start + offset);
}

void store_free(void *memory, size_t bytes)
{
    if (memory == NULL)
        return;
    unsigned order = order_of(bytes);
    struct range whole = range_at((uintptr_t)memory, (size_t)1 << order);
    bool zero = range_size(whole) >= LARGE_PIECE && os_memory_discard(whole);
    struct free_piece *piece = memory;
    *piece = (struct free_piece){free_pieces[order], zero};
    free_pieces[order] = piece;
}

bool vector_reserve(struct vector *vector, size_t item_size, size_t count)
{
    if (count * item_size <= vector->capacity_bytes)
        return true;
    size_t bytes = (size_t)1 << order_of(count * item_size);
    void *items = store_allocate(bytes);
    if (items == NULL)
        return false;
    if (vector->count > 0)
        memcpy(items, vector->items, vector->count * item_size);
    store_free(vector->items, vector->capacity_bytes);
    vector->items = items;
    vector->capacity_bytes = bytes;
    return true;
}

void vector_free(struct vector *vector)
{
    store_free(vector->items, vector->capacity_bytes);
    *vector = (struct vector){0};
}
