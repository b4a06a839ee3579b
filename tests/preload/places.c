/* The places where a pointer may be kept. */
#include "tests/preload/leaking.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

static void check_place(struct node **places, size_t stride)
{
    lists_fill(places, stride);
    leak_and_check_bounded();
    lists_check(places, stride);
}

TEST(mapping)
{
    check_place(map_memory(LISTS * 3 * PAGE), 3 * PAGE / sizeof(void *));
}

TEST(program_break)
{
    check_place(sbrk(PAGE), 1);
}

TEST(moved_mapping)
{
    struct node **places = map_memory(PAGE);
    lists_fill(places, 1);
    places = mremap(places, PAGE, MIB, MREMAP_MAYMOVE);
    CHECK(places != MAP_FAILED);
    leak_and_check_bounded();
    lists_check(places, 1);
}

static void *map_with(size_t size, int protection, int flags, int file)
{
    void *memory = mmap(NULL, size, protection, flags, file, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

/* Touching what lies past the file's end would raise SIGBUS. */
static void *map_short_file(int flags)
{
    FILE *file = tmpfile();
    CHECK(file && ftruncate(fileno(file), PAGE) == 0);
    return map_with(64 * MIB, PROT_READ | PROT_WRITE, flags, fileno(file));
}

TEST(private_mapping_past_the_end_of_its_file)
{
    char *shared = map_short_file(MAP_SHARED);
    *shared = 1;
    check_place(map_short_file(MAP_PRIVATE), 1);
}

TEST(anonymous_shared_mapping)
{
    check_place(map_with(MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1), 1000);
}

/* The kernel will not read into a page that is not writable, nor send from an unreadable one. */
static void check_protection(void *page, int protection)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    CHECK((write(ends[1], page, 1) == 1) == ((protection & PROT_READ) != 0));
    CHECK(write(ends[1], "", 1) == 1 && read(ends[0], page, 1) == -1);
}

static void check_protected(int protection)
{
    const size_t reserved = (size_t)64 << 30;
    char *area = map_with(reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    struct node **places = (struct node **)(area + reserved / 2);
    CHECK(mprotect(places, PAGE, PROT_READ | PROT_WRITE) == 0);
    lists_fill(places, 1);
    CHECK(mprotect(places, PAGE, protection) == 0);
    leak_and_check_bounded();
    check_protection(places, protection);
    CHECK(mprotect(places, PAGE, PROT_READ) == 0);
    lists_check(places, 1);
}

TEST(read_only_mapping)
{
    check_protected(PROT_READ);
}

TEST(executable_mapping)
{
    check_protected(PROT_READ | PROT_EXEC);
}

TEST(inaccessible_mapping)
{
    check_protected(PROT_NONE);
}

TEST(mapping_behind_a_protection_key)
{
    int key = pkey_alloc(0, 0);
    if (key < 0)
        skip("there are no protection keys");
    struct node **places = map_memory(PAGE);
    CHECK(pkey_mprotect(places, PAGE, PROT_READ | PROT_WRITE, key) == 0);
    lists_fill(places, 1);
    CHECK(pkey_set(key, PKEY_DISABLE_ACCESS) == 0);
    leak_and_check_bounded();
    CHECK(pkey_set(key, 0) == 0);
    lists_check(places, 1);
}

TEST(mapping_with_a_guard_region)
{
    enum { INSTALL_GUARD = 102 };
    char *area = map_memory(3 * PAGE);
    area[0] = 1;
    if (madvise(area + PAGE, PAGE, INSTALL_GUARD) != 0)
        skip("there are no guard regions");
    check_place((struct node **)(area + 2 * PAGE), 1);
}

/* The start-up arrays lie above the first frame. */
TEST(environment_and_arguments)
{
    CHECK(environ[0] != NULL && environ[-1] == NULL);
    char *volatile *last_argument = environ - 2, *volatile *first_variable = environ;
    *last_argument = (char *)list_new(1);
    char *variable = *first_variable;
    *first_variable = (char *)list_new(2);
    leak_and_check_bounded();
    list_check((struct node *)*last_argument, 1);
    list_check((struct node *)*first_variable, 2);
    *first_variable = variable;
}

TEST(thread_keys)
{
    static pthread_key_t keys[LISTS];
    for (size_t i = 0; i < LISTS; i++)
        CHECK(pthread_key_create(&keys[i], NULL) == 0 &&
              pthread_setspecific(keys[i], list_new(i)) == 0);
    leak_and_check_bounded();
    for (size_t i = 0; i < LISTS; i++)
        list_check(pthread_getspecific(keys[i]), i);
}

TEST(block_of_the_displaced_malloc)
{
    extern void *libc_malloc(size_t size) __asm__("__libc_malloc");
    check_place(libc_malloc(LISTS * sizeof(void *)), 1);
}

TEST(epoll_data)
{
    int epoll = epoll_create1(0);
    for (size_t i = 0; i < LISTS; i++) {
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = list_new(7)};
        CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, eventfd(1, 0), &event) == 0);
    }
    leak_and_check_bounded();
    struct epoll_event ready[LISTS];
    CHECK(epoll_wait(epoll, ready, LISTS, 0) == LISTS);
    for (size_t i = 0; i < LISTS; i++)
        list_check(ready[i].data.ptr, 7);
}
