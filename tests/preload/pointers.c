/* The forms that a pointer may take. */
#include "tests/preload/leaking.h"

TEST(tagged)
{
    static volatile uint64_t boxed[LISTS];
    for (size_t i = 0; i < LISTS; i++)
        boxed[i] = UINT64_C(0xfffc) << 48 | (uintptr_t)list_new(i) | i % 8;
    leak_and_check_bounded();
    for (size_t i = 0; i < LISTS; i++)
        list_check((struct node *)(boxed[i] & UINT64_C(0xfffffffffff8)), i);
}

static NOINLINE void store_list(char *place, size_t seed)
{
    struct node *list = list_new(seed);
    memcpy(opaque_pointer(place), &list, sizeof(void *));
}

static void check_stored_list(const char *place, size_t seed)
{
    struct node *list;
    memcpy(&list, opaque_pointer(place), sizeof(void *));
    list_check(list, seed);
}

static void check_packed(char *records, size_t stride)
{
    for (size_t i = 0; i < LISTS; i++)
        store_list(records + i * stride, i);
    leak_and_check_bounded();
    for (size_t i = 0; i < LISTS; i++)
        check_stored_list(records + i * stride, i);
}

TEST(unaligned_in_a_block)
{
    check_packed((char *)must_malloc(1 + LISTS * 9) + 1, 9);
}

TEST(unaligned_across_pages_of_a_large_block)
{
    check_packed((char *)must_malloc((LISTS + 1) * 4 * PAGE) + PAGE - 3, 4 * PAGE);
}

TEST(unaligned_across_mappings)
{
    char *pages = map_memory((LISTS + 1) * PAGE);
    /* The advice splits the mapping. */
    for (size_t i = 0; i < LISTS; i += 2)
        CHECK(madvise(pages + i * PAGE, PAGE, MADV_DONTDUMP) == 0);
    check_packed(pages + PAGE - 3, PAGE);
}

TEST(one_before_and_one_past)
{
    static volatile uintptr_t before[LISTS], past[LISTS];
    for (size_t i = 0; i < LISTS; i++) {
        past[i] = (uintptr_t)(list_new(i) + 1);
        before[i] = (uintptr_t)list_new(LISTS + i) - sizeof(double);
        leak(MIB);
    }
    leak_and_check_bounded();
    for (size_t i = 0; i < LISTS; i++) {
        list_check((struct node *)past[i] - 1, i);
        list_check((struct node *)(before[i] + sizeof(double)), LISTS + i);
    }
}

TEST(one_before_all_along_a_chain)
{
    static volatile uintptr_t chain;
    for (size_t i = 0; i < LISTS; i++) {
        uintptr_t *link = must_malloc(sizeof(struct node));
        link[0] = chain;
        link[1] = (uintptr_t)list_new(i);
        chain = (uintptr_t)(link - 1);
        leak(64 * KIB);
    }
    leak_and_check_bounded();
    const uintptr_t *link = (const uintptr_t *)chain;
    for (size_t i = LISTS; i-- > 0; link = (const uintptr_t *)link[1])
        list_check((struct node *)link[2], i);
}

TEST(hidden_by_a_program_that_does_not_leak)
{
    static hidden_pointer hidden[LISTS];
    static struct node *growing[10000];
    for (size_t i = 0; i < LISTS; i++)
        hidden[i] = hide(list_new(i));
    for (size_t i = 0; i < LENGTH(growing); i++)
        growing[i] = list_new(0);
    list_check(growing[0], 0);
    CHECK_THAT(GC_get_gc_no(), >=, 2);
    for (size_t i = 0; i < LISTS; i++)
        list_check(reveal(hidden[i]), i);
}
