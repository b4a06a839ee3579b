/* What sets the modes apart. The list of runs says in which of them each case holds. */
#include "tests/preload/leaking.h"

static void free_list(struct node *list)
{
    for (struct node *next; list != NULL; list = next) {
        next = list->next;
        free(list);
    }
}

static void *allocate_and_free(void *bytes)
{
    for (size_t done = 0; done < (size_t)bytes; done += sizeof(struct node))
        free(opaque_pointer(memset(must_malloc(sizeof(struct node)), 0xab, sizeof(struct node))));
    return NULL;
}

TEST_WITH(freeing_needs_no_collection, UNLISTED)
{
    allocate_and_free((void *)LEAK_BYTES);
    CHECK_THAT(GC_get_gc_no(), ==, 0);
    CHECK_THAT(peak_bytes(), <=, PEAK_BYTES);
}

TEST_WITH(leaks_are_reclaimed, UNLISTED)
{
    leak_and_check_bounded();
}

TEST_WITH(freed_blocks_last_while_they_are_reachable, UNLISTED)
{
    struct node *lists[LISTS];
    lists_fill(lists, 1);
    for (size_t i = 0; i < 2 * LISTS; i++)
        free_list(lists[i % LISTS]);
    allocate_and_free((void *)LEAK_BYTES);
    check_bounded();
    lists_check(lists, 1);
}

TEST_WITH(realloc_leaves_the_old_block_alone, UNLISTED)
{
    struct node *list = list_new(1);
    char *large = memset(must_malloc(MIB), 7, MIB);
    CHECK(realloc(opaque_pointer(list), 1000) && realloc(opaque_pointer(large), MIB / 4));
    for (size_t done = 0; done < LEAK_BYTES; done += MIB / 4)
        free(opaque_pointer(memset(must_malloc(MIB / 4), 0xab, MIB / 4)));
    allocate_and_free((void *)(40 * MIB));
    check_bounded();
    list_check(list, 1);
    CHECK(is_filled(large, 7, MIB));
}

static void *free_a_few_large_blocks(void *unused)
{
    for (int i = 0; i < 10; i++)
        free(opaque_pointer(memset(must_malloc(100 * KIB), 0xab, 100 * KIB)));
    return unused;
}

TEST_WITH(what_brief_threads_free_is_reused, UNLISTED)
{
    for (int i = 0; i < 300; i++)
        join_thread(start_thread(free_a_few_large_blocks, NULL));
    check_bounded();
}

TEST_WITH(threads_free_at_once, UNLISTED)
{
    pthread_t threads[4];
    struct node *list = list_new(1);
    free_list(list);
    for (size_t i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(allocate_and_free, (void *)(LEAK_BYTES / LENGTH(threads)));
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    check_bounded();
    list_check(list, 1);
}

TEST_WITH(hidden_pointers_are_safe, UNLISTED)
{
    static hidden_pointer hidden[LISTS];
    for (size_t i = 0; i < LISTS; i++)
        hidden[i] = hide(list_new(i));
    leak(20 * MIB);
    collect();
    leak(20 * MIB);
    for (size_t i = 0; i < LISTS; i++)
        list_check(reveal(hidden[i]), i);
}
