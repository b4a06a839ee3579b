#include "tests/preload/leaking.h"

#include <sys/resource.h>

enum { LIST_NODES = 200 };

/* The top bits keep it from looking like an address. */
static uint64_t stamp(size_t seed, size_t index)
{
    return UINT64_C(0xc5) << 56 | seed << 24 | index;
}

void *must_malloc(size_t size)
{
    void *block = malloc(size);
    CHECK(block);
    return opaque_pointer(block);
}

NOINLINE struct node *list_new(size_t seed)
{
    struct node *list = NULL;
    for (size_t index = LIST_NODES; index-- > 0;) {
        struct node *node = must_malloc(sizeof *node);
        node->next = list;
        for (size_t i = 0; i < LENGTH(node->stamps); i++)
            node->stamps[i] = stamp(seed, index);
        list = node;
    }
    return list;
}

NOINLINE void list_check(const struct node *list, size_t seed)
{
    for (size_t index = 0; index < LIST_NODES; index++, list = list->next)
        for (size_t i = 0; i < LENGTH(list->stamps); i++)
            CHECK_THAT(list->stamps[i], ==, stamp(seed, index));
    CHECK(list == NULL);
}

void lists_fill(struct node **places, size_t stride)
{
    for (size_t i = 0; i < LISTS; i++)
        places[i * stride] = list_new(i);
}

void lists_check(struct node *const *places, size_t stride)
{
    for (size_t i = 0; i < LISTS; i++)
        list_check(places[i * stride], i);
}

/* Less than scrub_stack does, so that it fits the smallest stack. */
static NOINLINE void scrub_a_page_of_stack(void)
{
    char area[PAGE];
    opaque_pointer(memset(area, 0, sizeof area));
}

NOINLINE void leak(size_t bytes)
{
    scrub_a_page_of_stack();
    for (size_t done = 0, count = 0; done < bytes; count++) {
        size_t size = count % 4 != 0 ? sizeof(struct node) : 8 + count / 4 % 64 * 16;
        opaque_pointer(memset(must_malloc(size), 0xab, size));
        done += size;
    }
}

size_t peak_bytes(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return (size_t)usage.ru_maxrss * KIB;
}

void check_bounded(void)
{
    CHECK_THAT(GC_get_gc_no(), >=, 3);
    CHECK_THAT(peak_bytes(), <=, PEAK_BYTES);
}

void leak_and_check_bounded(void)
{
    leak(LEAK_BYTES);
    check_bounded();
}

void leak_and_check_refused(void)
{
    GC_word before = GC_get_gc_no();
    leak(40 * MIB);
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no(), ==, before);
}
