/* Objects with a layout. The last word of the slot holds the descriptor, and doubles as padding.
 * It is zero, which means no pointers, until the allocation ends.
 *
 * Long bitmaps and arrays need mark procedures. These read nothing that can change but the object,
 * so unlike a program's own they may run at any time. */
#include "gc/gc_typed.h"
#include "src/alloc/allocate.h"
#include "src/api/entry.h"
#include "src/base/store.h"
#include "src/mark/scanner.h"

enum {
    WORD_BITS = 64,
    MOST_SHORT_WORDS = WORD_BITS - GC_DS_TAG_BITS,
    ENVIRONMENT_SHIFT = GC_LOG_MAX_MARK_PROCS + GC_DS_TAG_BITS,
};

/* As in a descriptor, the top bit of each chunk stands for its first word. */
struct long_bitmap {
    size_t words;
    uint64_t chunks[];
};

static volatile unsigned typed_kind;
static GC_word long_bitmap_procedure, array_procedure;

static uint64_t pointers_among_64(GC_descr layout, size_t first)
{
    if ((layout & GC_DS_TAGS) == GC_DS_LENGTH) {
        size_t count = excess_over(layout / WORD_BYTES, first);
        return count < WORD_BITS ? ~(UINT64_MAX >> count) : UINT64_MAX;
    }
    if ((layout & GC_DS_TAGS) == GC_DS_BITMAP)
        return first == 0 ? layout - GC_DS_BITMAP : 0;
    const struct long_bitmap *bitmap = (const void *)(layout >> ENVIRONMENT_SHIFT);
    return first < bitmap->words ? bitmap->chunks[first / WORD_BITS] : 0;
}

static void scan_element(struct scanner *scanner, const AO_t *words, size_t count, GC_descr layout)
{
    for (size_t first = 0; first < count; first += WORD_BITS) {
        for (uint64_t bits = pointers_among_64(layout, first); bits != 0; bits &= bits - 1) {
            size_t index = first + WORD_BITS - 1 - (size_t)__builtin_ctzll(bits);
            if (index < count)
                scanner->word(scanner, AO_load(words + index));
        }
    }
}

static struct GC_ms_entry *mark_by_long_bitmap(GC_word *object, struct GC_ms_entry *top,
                                               struct GC_ms_entry *limit, GC_word bitmap)
{
    (void)limit;
    scan_element((struct scanner *)top, object, GC_size(object) / WORD_BYTES,
                 GC_MAKE_PROC(long_bitmap_procedure, bitmap));
    return top;
}

/* The elements' layout is in the word before the descriptor. */
static struct GC_ms_entry *mark_array(GC_word *object, struct GC_ms_entry *top,
                                      struct GC_ms_entry *limit, GC_word element_words)
{
    (void)limit;
    size_t words = excess_over(GC_size(object) / WORD_BYTES, 2);
    AO_nop_read();
    GC_descr layout = words > 0 ? AO_load_acquire(object + words) : 0;
    /* If the array has been freed and its slot reused meanwhile, that was no layout. */
    if (words == 0 || AO_load(object + words + 1) != GC_MAKE_PROC(array_procedure, element_words))
        return top;
    for (size_t first = 0; first + element_words <= words; first += element_words)
        scan_element((struct scanner *)top, object + first, element_words, layout);
    return top;
}

static NOINLINE unsigned start_typed(void)
{
    api_lock();
    if (typed_kind == 0) {
        long_bitmap_procedure = GC_new_proc(mark_by_long_bitmap);
        array_procedure = GC_new_proc(mark_array);
        const struct kind kind = {
            .descriptor = (GC_word)-WORD_BYTES | GC_DS_PER_OBJECT,
            .layout = LAYOUT_DESCRIBED,
            .descriptor_adds_size = true,
            .zeroed = true,
        };
        AO_int_store_release(&typed_kind, api_add_kind(kind));
    }
    heap_unlock();
    return typed_kind;
}

static void copy_bitmap(uint64_t *chunks, const GC_word *bitmap, size_t words)
{
    for (size_t word = 0; word < words; word++)
        chunks[word / WORD_BITS] |= GC_get_bit(bitmap, word) << (WORD_BITS - 1 - word % WORD_BITS);
}

static GC_descr make_long_descriptor(const GC_word *bitmap, size_t words)
{
    start_typed();
    heap_lock();
    struct long_bitmap *copy =
        store_allocate(sizeof *copy + divide_up(words, WORD_BITS) * sizeof *copy->chunks);
    heap_unlock();
    if (copy == NULL)
        return words * WORD_BYTES | GC_DS_LENGTH;
    copy->words = words;
    copy_bitmap(copy->chunks, bitmap, words);
    return GC_MAKE_PROC(long_bitmap_procedure, (GC_word)copy);
}

GC_descr GC_make_descriptor(const GC_word *bitmap, size_t words)
{
    while (words > 0 && !GC_get_bit(bitmap, words - 1))
        words--;
    size_t leading = 0;
    while (leading < words && GC_get_bit(bitmap, leading))
        leading++;
    if (leading == words)
        return words * WORD_BYTES | GC_DS_LENGTH;
    if (words > MOST_SHORT_WORDS)
        return make_long_descriptor(bitmap, words);
    uint64_t chunk = 0;
    copy_bitmap(&chunk, bitmap, words);
    return chunk | GC_DS_BITMAP;
}

/* `trailer` is `count` words for the end of the slot, which are stored in order. An object from the
 * program's out-of-memory handler may be of any kind, and gets none. */
static ALWAYS_INLINE void *allocate_typed(size_t size, const GC_word *trailer, size_t count)
{
    unsigned kind = AO_int_load_acquire(&typed_kind);
    if (UNLIKELY(kind == 0))
        kind = start_typed();
    void *start = allocate(saturating_add(size, count * WORD_BYTES - size_classes.padding), kind);
    struct object object;
    if (LIKELY(object_find((uintptr_t)start, &object) && object.kind == kind))
        for (size_t i = 0; i < count; i++)
            AO_store_release((AO_t *)(object.start + object.bytes) - count + i, trailer[i]);
    return start;
}

void *GC_malloc_explicitly_typed(size_t size, GC_descr layout)
{
    return allocate_typed(size, &layout, 1);
}

void *GC_malloc_explicitly_typed_ignore_off_page(size_t size, GC_descr layout)
{
    return GC_malloc_explicitly_typed(size, layout);
}

void *GC_calloc_explicitly_typed(size_t count, size_t size, GC_descr layout)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    if (count <= 1 || layout == 0)
        return GC_malloc_explicitly_typed(bytes, layout);
    /* Scanning everything is right for elements that are all pointers, and safe for ragged ones. */
    if (layout == (size | GC_DS_LENGTH) || size % WORD_BYTES != 0 || size == 0)
        return allocate(bytes, KIND_NORMAL);
    if (AO_int_load_acquire(&typed_kind) == 0)
        start_typed();
    const GC_word trailer[] = {layout, GC_MAKE_PROC(array_procedure, size / WORD_BYTES)};
    return allocate_typed(bytes, trailer, COUNT_OF(trailer));
}
