/* Allocating, filling and checking objects of every kind and size. */
#include "tests/model/object.h"

#include <gc/gc_typed.h>

enum {
    WORD = sizeof(uint64_t),
    TYPED_SIZE = 10 * WORD,
    BATCHED_SIZE = 6 * WORD,
    FIRST_PAGE = 256, /* how far into an ignore-off-page object a pointer must count */
};

static GC_descr typed_layout;

static size_t field_word(struct shape shape, size_t field)
{
    return field == 0 ? 0 : field * (shape.size / WORD - 1) / (field_count(shape) - 1);
}

void object_init(void)
{
    struct shape shape = {TYPED, TYPED_SIZE, 0};
    GC_word bitmap[1] = {0};
    for (size_t field = 0; field < field_count(shape); field++)
        GC_set_bit(bitmap, field_word(shape, field));
    typed_layout = GC_make_descriptor(bitmap, TYPED_SIZE / WORD);
}

/* Mostly small, and often next to a power of two, where size classes change. */
size_t random_size(uint64_t *random)
{
    size_t rarity = random_below(random, 8192);
    size_t max_bits = rarity == 0 ? 21 : rarity < 32 ? 17 : rarity < 512 ? 13 : 8;
    size_t power = (size_t)1 << (max_bits - random_below(random, 5));
    if (random_below(random, 4) == 0)
        return power - 1 + random_below(random, 3);
    return 1 + random_below(random, power);
}

struct shape random_shape(uint64_t *random)
{
    struct shape shape = {NORMAL, random_size(random), random_below(random, SIZE_MAX)};
    if (random_below(random, 2))
        shape.kind = (enum kind)random_below(random, KIND_COUNT);
    if (shape.kind == TYPED)
        shape.size = TYPED_SIZE;
    if (shape.kind == BATCHED)
        shape.size = BATCHED_SIZE;
    return shape;
}

size_t random_offset(uint64_t *random, struct shape shape)
{
    size_t end = shape.kind == OFF_PAGE && shape.size > FIRST_PAGE ? FIRST_PAGE : shape.size;
    size_t choices[] = {0, 0, random_below(random, end), end};
    return choices[random_below(random, LENGTH(choices))];
}

static bool is_atomic(struct shape shape)
{
    return shape.kind == ATOMIC || shape.kind == ATOMIC_UNCOLLECTABLE;
}

bool is_uncollectable(struct shape shape)
{
    return shape.kind == UNCOLLECTABLE || shape.kind == ATOMIC_UNCOLLECTABLE;
}

bool is_resizable(struct shape shape)
{
    return shape.size >= FULL_SIZE &&
           (shape.kind == NORMAL || shape.kind == ATOMIC || is_uncollectable(shape));
}

size_t field_count(struct shape shape)
{
    if (is_atomic(shape))
        return 0;
    return shape.size < FULL_SIZE ? shape.size / WORD : MAX_FIELDS;
}

char *volatile *field_address(char *object, struct shape shape, size_t field)
{
    return (char *volatile *)object + field_word(shape, field);
}

static void *take_from_batch(void **batch)
{
    if (!*batch)
        *batch = GC_malloc_many(BATCHED_SIZE);
    void *object = *batch;
    CHECK(object);
    *batch = GC_NEXT(object);
    GC_NEXT(object) = NULL;
    return object;
}

static void *allocate_aligned(struct shape shape)
{
    size_t alignment = (size_t)16 << (shape.pattern % 6);
    void *object = opaque_pointer(GC_memalign(alignment, shape.size));
    CHECK((uintptr_t)object % alignment == 0);
    return object;
}

static void *allocate(struct shape shape, void **batch)
{
    switch (shape.kind) {
    case ATOMIC:
        return GC_MALLOC_ATOMIC(shape.size);
    case UNCOLLECTABLE:
        return GC_MALLOC_UNCOLLECTABLE(shape.size);
    case ATOMIC_UNCOLLECTABLE:
        return GC_MALLOC_ATOMIC_UNCOLLECTABLE(shape.size);
    case OFF_PAGE:
        return GC_MALLOC_IGNORE_OFF_PAGE(shape.size);
    case ALIGNED:
        return allocate_aligned(shape);
    case TYPED:
        return GC_malloc_explicitly_typed(shape.size, typed_layout);
    case BATCHED:
        return take_from_batch(batch);
    default:
        return GC_MALLOC(shape.size);
    }
}

char *object_new(struct shape shape, void **batch)
{
    char *object = allocate(shape, batch);
    CHECK(object);
    if (!is_atomic(shape) && !is_filled(object, 0, shape.size))
        FAIL("new object %p (kind %d, %zu bytes) is not zero", object, shape.kind, shape.size);
    object_fill(object, shape);
    return object;
}

/* Every byte has its top bit set, so no word of it is an address. */
static unsigned char pattern_byte(struct shape shape, size_t offset)
{
    return (unsigned char)(shape.pattern >> (offset % WORD * 8)) | 0x80;
}

static uint64_t pattern_word(struct shape shape)
{
    return shape.pattern | 0x8080808080808080;
}

void object_fill(char *object, struct shape shape)
{
    for (size_t word = 0; word < shape.size / WORD; word++)
        ((uint64_t *)object)[word] = pattern_word(shape);
    for (size_t offset = shape.size / WORD * WORD; offset < shape.size; offset++)
        object[offset] = (char)pattern_byte(shape, offset);
    opaque_pointer(object); /* the fields are written through another type */
    for (size_t field = 0; field < field_count(shape); field++)
        *field_address(object, shape, field) = NULL;
}

static bool is_field(struct shape shape, size_t word)
{
    for (size_t field = 0; field < field_count(shape); field++)
        if (field_word(shape, field) == word)
            return true;
    return false;
}

static _Noreturn void report_change(const char *object, struct shape shape, size_t offset)
{
    FAIL("reachable object %p (kind %d, %zu bytes) has changed at offset %zu, after %zu cycles",
         object, shape.kind, shape.size, offset, (size_t)GC_get_gc_no());
}

void object_check(const char *object, struct shape shape, size_t limit)
{
    size_t size = limit < shape.size ? limit : shape.size;
    for (size_t word = 0; word < size / WORD; word++)
        if (((const uint64_t *)object)[word] != pattern_word(shape) && !is_field(shape, word))
            report_change(object, shape, word * WORD);
    for (size_t offset = shape.size / WORD * WORD; offset < size; offset++)
        if ((unsigned char)object[offset] != pattern_byte(shape, offset))
            report_change(object, shape, offset);
}
