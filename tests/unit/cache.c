/* What a thread allocates from. Two caches stand for two threads. */
#include "tests/unit/heap_support.h"

#include "src/heap/cache.h"
#include "src/heap/sweep.h"

static const size_t sizes[] = {16, 48, 400, 5000};
static struct cache caches[2];

static struct bin *open_bin(size_t thread, size_t bytes)
{
    return cache_open_bin(&caches[thread], KIND_NORMAL, size_class_of(bytes));
}

static void start_caches(void)
{
    start_collector();
    cache_create(&caches[0]);
    cache_create(&caches[1]);
}

/* Checks that a new object is zero, and fills it. */
static uintptr_t take(struct bin *bin)
{
    bool is_reused = bin->free_list != NULL;
    REQUIRE(is_reused || bin_has_run(bin) || bin_next_run(bin) ||
            (bin_claim_window(bin) && bin_next_run(bin)));
    char *object = is_reused ? bin_pop(bin) : bin_bump(bin);
    REQUIRE(is_reused || (object[0] == 0 && memcmp(object, object + 1, bin->slot_bytes - 1) == 0));
    REQUIRE(!object_is_freed((uintptr_t)object) && !bin_withholds(bin, slot_at((uintptr_t)object)));
    return (uintptr_t)memset(object, 0xee, bin->slot_bytes);
}

static void give(struct bin *bin, uintptr_t object)
{
    if (bin->free_room == 0)
        bin_spill(bin, false);
    bin_push(bin, object);
}

static void collect_all_but(const uintptr_t *held, size_t count)
{
    sweep_finish();
    heap.black ^= STATE_EVEN | STATE_ODD;
    for (size_t i = 0; i < count; i++)
        if (held[i] != 0)
            *slot_at(held[i]).state = heap.black;
    cache_keep(&caches[0]);
    cache_keep(&caches[1]);
    sweep_begin(false);
}

/* Each object that is held carries its own index, which a second owner would overwrite. */
START_TEST(no_slot_is_handed_out_twice_across_collections)
{
    static uintptr_t held[3000];
    for (int round = 0; round < 40000; round++) {
        size_t index = random_below(COUNT_OF(held));
        REQUIRE(held[index] == 0 ||
                (*(size_t *)held[index] == index && *slot_at(held[index]).state != STATE_FREE));
        if (held[index] != 0 && random_below(3) == 0)
            give(open_bin(random_below(2), sizes[_i]), held[index]);
        held[index] = take(open_bin(random_below(2), sizes[_i]));
        *(size_t *)held[index] = index;
        if (random_below(1000) == 0)
            collect_all_but(held, COUNT_OF(held));
    }
    cache_destroy(&caches[0]);
    cache_destroy(&caches[1]);
    collect_all_but(held, COUNT_OF(held));
    sweep_finish();
    ck_assert_uint_eq(heap_used_bytes(), COUNT_OF(held) * open_bin(0, sizes[_i])->slot_bytes);
}

START_TEST(flushing_leaves_only_what_was_handed_out)
{
    struct bin *bin = open_bin(0, 32);
    uintptr_t kept = take(bin), freed = take(bin);
    ck_assert(bin_withholds(bin, slot_at(freed + 32)));
    give(bin, freed);
    ck_assert(object_is_freed(freed));
    cache_flush(&caches[0]);
    ck_assert(bin_is_used_up(bin) && *slot_at(kept).state == STATE_YOUNG);
    ck_assert(heap_used_bytes() == 32 && heap.claimed_bytes == 64 && heap.freed_bytes == 32);
}

START_TEST(a_diverted_cache_looks_empty_and_loses_nothing)
{
    struct bin *bin = open_bin(0, 32);
    uintptr_t first = take(bin);
    cache_divert(&caches[0]);
    const struct bin *seen = cache_bin(&caches[0], KIND_NORMAL, size_class_of(32));
    ck_assert(!bin_has_run(seen) && seen->free_list == NULL && seen->free_room == 0);
    ck_assert_ptr_eq(cache_restore(&caches[0], KIND_NORMAL, size_class_of(32)), bin);
    ck_assert_uint_eq(take(bin), first + 32);
}

START_TEST(a_list_that_was_written_over_is_dropped)
{
    struct bin *bin = open_bin(0, 32);
    uintptr_t object = take(bin);
    give(bin, object);
    *(uintptr_t *)object = 12345;
    cache_flush(&caches[0]);
    ck_assert(bin->free_list == NULL && bin->free_room > 0);
}

void add_cache_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_caches, check_heap);
    tcase_add_loop_test(tests, no_slot_is_handed_out_twice_across_collections, 0, COUNT_OF(sizes));
    tcase_add_test(tests, flushing_leaves_only_what_was_handed_out);
    tcase_add_test(tests, a_diverted_cache_looks_empty_and_loses_nothing);
    tcase_add_test(tests, a_list_that_was_written_over_is_dropped);
}
