/* Objects with a layout. Weak tables rely on the words that it leaves out being ignored. */
#include "tests/support/cases.h"

#include <gc/gc_gcj.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>

static slot holders[BATCH];
static size_t holder_words;
static GC_descr layout;

/* Every third word is a pointer, starting with word 2. */
static void describe(size_t words)
{
    GC_word bitmap[32] = {0};
    for (size_t word = 2; word < words; word += 3)
        GC_set_bit(bitmap, word);
    layout = GC_make_descriptor(bitmap, words);
    holder_words = words;
}

static NOINLINE struct watch *point_from(void *(*allocate)(void), size_t word)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        slot *holder = holders[i] = allocate();
        CHECK(is_filled((void *)(holder + 1), 0, (holder_words - 1) * sizeof(slot)));
        holder[word] = watch_allocate(watch);
    }
    return watch;
}

/* `words` is a multiple of three, so the last word is a pointer. */
static void check_layout(void *(*allocate)(void), size_t words)
{
    CHECK_KEPT(point_from(allocate, 2));
    CHECK_KEPT(point_from(allocate, words - 1));
    CHECK_RECLAIMED(point_from(allocate, 1));
    CHECK_RECLAIMED(point_from(allocate, words - 2));
}

static void *allocate_typed(void)
{
    return GC_malloc_explicitly_typed(holder_words * sizeof(slot), layout);
}

static void *allocate_off_page(void)
{
    return GC_malloc_explicitly_typed_ignore_off_page(holder_words * sizeof(slot), layout);
}

TEST(short_and_long_bitmaps)
{
    size_t lengths[] = {3, 60, 63, 66, 129, 1500};
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        describe(lengths[i]);
        check_layout(allocate_typed, lengths[i]);
    }
    check_layout(allocate_off_page, holder_words);
}

TEST(words_past_the_bitmap_are_ignored)
{
    describe(3);
    holder_words = 9;
    CHECK_RECLAIMED(point_from(allocate_typed, 5));
}

static size_t element_count;

static void *allocate_array(void)
{
    return GC_calloc_explicitly_typed(element_count, holder_words * sizeof(slot), layout);
}

TEST(arrays)
{
    for (size_t words = 3; words < 100; words *= 27) {
        describe(words);
        for (element_count = 1; element_count < 500; element_count *= 7)
            check_layout(allocate_array, element_count * words);
    }
}

/* A gcj object starts with a pointer to its class, whose second word is the descriptor. */
static GC_word class[2];

static struct GC_ms_entry *mark_word_2(GC_word *object, struct GC_ms_entry *top,
                                       struct GC_ms_entry *limit, GC_word is_debug)
{
    void **words = is_debug ? GC_USR_PTR_FROM_BASE(object) : object;
    return GC_MARK_AND_PUSH(words[2], top, limit, &words[2]);
}

static void *allocate_gcj(void)
{
    GC_word **object = GC_gcj_malloc(holder_words * sizeof(slot), class);
    CHECK(object[0] == class && GC_get_kind_and_size(object, NULL) == GC_gcj_kind);
    return object;
}

static void *allocate_gcj_off_page(void)
{
    return GC_gcj_malloc_ignore_off_page(64 * KIB, class);
}

static void *allocate_gcj_debug(void)
{
    return GC_debug_gcj_malloc(holder_words * sizeof(slot), class, __FILE__, __LINE__);
}

static void start_gcj(GC_word descriptor)
{
    GC_init_gcj_malloc(GC_GCJ_RESERVED_MARK_PROC_INDEX, (void *)mark_word_2);
    class[1] = descriptor;
    holder_words = 3;
}

TEST(gcj_bitmap)
{
    start_gcj((GC_word)1 << 61 | GC_DS_BITMAP);
    check_layout(allocate_gcj, 3);
    check_layout(allocate_gcj_off_page, 3);
}

TEST(gcj_mark_procedure)
{
    start_gcj(GC_MAKE_PROC(GC_GCJ_RESERVED_MARK_PROC_INDEX, 0));
    check_layout(allocate_gcj, 3);
    CHECK_KEPT(point_from(allocate_gcj_debug, 2));
}
