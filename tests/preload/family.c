/* The rules of each function, which hold in every mode. */
#include "tests/preload/leaking.h"

#include <malloc.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");

#define CHECK_FAILS(call, error)                                                                   \
  CHECK((errno = 0, opaque_pointer(call) == NULL && errno == (error)))

TEST(every_size_is_usable_and_keeps_its_end_inside)
{
    for (size_t size = 0; size < 4 * MIB; size += 1 + size / 64) {
        char *block = must_malloc(size);
        size_t usable = malloc_usable_size(block);
        CHECK((uintptr_t)block % 16 == 0 && usable >= size);
        CHECK(GC_base(block + usable) == block);
        free(opaque_pointer(memset(block, 0xff, usable)));
        block = opaque_pointer(calloc(1, size));
        CHECK(block && is_filled(block, 0, size));
        free(block);
    }
    CHECK(malloc_usable_size(NULL) == 0);
}

TEST(alignment)
{
    for (size_t alignment = 8; alignment <= 8 * MIB; alignment *= 2) {
        for (size_t size = 0; size < MIB; size = 7 * size + 1) {
            void *blocks[] = {NULL, aligned_alloc(alignment, size), memalign(alignment - 1, size)};
            CHECK(posix_memalign(&blocks[0], alignment, size) == 0);
            for (size_t i = 0; i < LENGTH(blocks); i++) {
                CHECK(blocks[i] && opaque((uintptr_t)blocks[i]) % alignment == 0);
                CHECK_THAT(malloc_usable_size(blocks[i]), >=, size);
                free(blocks[i]);
            }
        }
    }
    size_t page = (size_t)getpagesize();
    CHECK(opaque((uintptr_t)valloc(1)) % page == 0);
    CHECK_THAT(malloc_usable_size(pvalloc(1)), >=, page);
}

TEST(realloc_keeps_contents)
{
    uint64_t random = 1;
    static struct {
        char *bytes;
        size_t size;
    } blocks[16];
    for (int step = 0; step < 20000; step++) {
        size_t i = random_below(&random, LENGTH(blocks));
        size_t size = 1 + random_below(&random, (size_t)2 << random_below(&random, 19));
        blocks[i].bytes = realloc(blocks[i].bytes, size);
        CHECK(blocks[i].bytes);
        CHECK(
            is_filled(blocks[i].bytes, (int)i + 1, size < blocks[i].size ? size : blocks[i].size));
        blocks[i].size = malloc_usable_size(blocks[i].bytes);
        CHECK_THAT(blocks[i].size, >=, size);
        memset(blocks[i].bytes, (int)i + 1, blocks[i].size);
    }
    CHECK(realloc(blocks[0].bytes, opaque(0)) == NULL);
}

TEST(impossible_requests)
{
    struct node *list = list_new(1);
    void *untouched = &untouched;
    for (size_t less = 0; less < 5000; less = 2 * less + 1) {
        size_t huge = opaque(SIZE_MAX - less);
        CHECK_FAILS(malloc(huge), ENOMEM);
        CHECK_FAILS(calloc(huge, 1), ENOMEM);
        CHECK_FAILS(calloc(huge / 2 + 2, 2), ENOMEM);
        CHECK_FAILS(realloc(opaque_pointer(list), huge), ENOMEM);
        CHECK_FAILS(memalign(64, huge), ENOMEM);
        CHECK_FAILS(memalign(huge, 1), EINVAL);
        CHECK_FAILS(pvalloc(huge), ENOMEM);
        CHECK(posix_memalign(&untouched, 64, huge) == ENOMEM);
    }
    CHECK(posix_memalign(&untouched, 24, 1) == EINVAL &&
          posix_memalign(&untouched, 0, 1) == EINVAL);
    CHECK(untouched == &untouched);
    list_check(list, 1);
}

TEST(errno_is_left_alone)
{
    for (size_t size = 1; size <= 128 * MIB; size *= 2) {
        errno = EDOM;
        free(must_malloc(size));
        free(opaque_pointer(libc_malloc(size)));
        CHECK(*(volatile int *)&errno == EDOM);
    }
}

TEST(blocks_of_libc_go_back_to_it)
{
    char *block = memset(libc_malloc(100), 7, 100);
    CHECK(GC_base(block) == NULL && malloc_usable_size(block) >= 100);
    block = realloc(block, 5000);
    CHECK(block && is_filled(block, 7, 100));
    size_t before = mallinfo2().uordblks;
    free(block);
    const char *mode = getenv("GC_MODE");
    CHECK((mallinfo2().uordblks < before) == (mode == NULL || strcmp(mode, "ignore-free") != 0));
}

static void *early_block;

static void allocate_early(void)
{
    early_block = list_new(1);
}

/* The loader calls this before any library's constructor. */
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = allocate_early;

TEST(before_any_constructor)
{
#ifndef __GLIBC__
    skip("only glibc runs .preinit_array");
#endif
    CHECK(GC_base(early_block) == early_block);
    collect();
    leak(MIB);
    list_check(early_block, 1);
}

TEST_WITH(exhaustion, UNLISTED)
{
    static void **chain;
    size_t count = 0;
    for (void **link; (link = malloc(1000)) != NULL; chain = link, count++) {
        CHECK_THAT(count, <, 100000);
        *link = chain;
    }
    CHECK(errno == ENOMEM);
    CHECK_THAT(count, >, 10000);
    for (void **next; chain != NULL; chain = next) {
        next = *chain;
        *(void *volatile *)chain = NULL;
        free(chain);
    }
    free(must_malloc(10 * MIB));
}

static size_t misused_size(void)
{
    return case_argument(48);
}

TEST_WITH(double_free, UNLISTED)
{
    void *block = memset(must_malloc(misused_size()), 1, misused_size());
    hidden_pointer again = hide(block);
    free(block);
    free(reveal(again));
}

/* By then the block has gone back to the heap, and its place is about to be handed out again. */
TEST_WITH(late_double_free, UNLISTED)
{
    static void *blocks[2000];
    for (size_t i = 0; i < LENGTH(blocks); i++)
        blocks[i] = memset(must_malloc(200), 1, 200);
    for (size_t i = 0; i < LENGTH(blocks); i++)
        if (i % 8 != 0)
            free(blocks[i]);
    collect();
    void **first = must_malloc(200);
    for (size_t i = 0; i < LENGTH(blocks); i++)
        if (i % 8 != 0 && blocks[i] > (void *)first)
            return free(blocks[i]);
}

TEST_WITH(free_of_interior, UNLISTED)
{
    char *block = memset(must_malloc(misused_size()), 1, misused_size());
    free(opaque_pointer(block + (misused_size() % 2 != 0 ? 1 : 16)));
}

TEST_WITH(realloc_after_free, UNLISTED)
{
    void *block = must_malloc(misused_size());
    hidden_pointer again = hide(block);
    free(block);
    opaque_pointer(realloc(reveal(again), misused_size()));
}

TEST_WITH(free_of_static_data, UNLISTED)
{
    static uint64_t data[8];
    free(opaque_pointer(&data[3]));
}
