/* Known leaks. No two sites lose the same number of bytes. */
#include "tests/inspect/subject.h"

#include <alloca.h>
#include <signal.h>

static void *volatile kept[8];
static _Thread_local void *volatile kept_by_thread;

SITE void lose_blocks(int count, size_t bytes)
{
    for (int i = 0; i < count; i++)
        used(malloc(bytes)); /* the line of lose_blocks */
}

SITE struct node *make_list(int length)
{
    struct node *list = NULL;
    for (volatile int i = 0; i < length; i++) {
        struct node *node = used(malloc(sizeof *node));
        *node = (struct node){list, NULL, i};
        list = node;
    }
    return used(list);
}

SITE void lose_list(void)
{
    used(make_list(10));
}

SITE void lose_ring(void)
{
    void **first = used(calloc(1, 50)), **second = used(calloc(1, 50));
    *first = second;
    *second = first;
    used(first);
}

SITE void lose_by_each_allocator(void)
{
    used(calloc(3, 111));
    used(aligned_alloc(256, 768));
    used(strdup(used("sixteen bytes...")));
    used(realloc(used(malloc(2000)), 2001));
    used(realloc(used(malloc(10)), 5000));
    used(malloc(3000000));
}

SITE void keep_and_free(void)
{
    kept[0] = make_list(100);
    kept[1] = (char *)used(malloc(640)) + 320;
    for (int i = 0; i < 1000; i++)
        free(used(malloc(1 + (size_t)i * 37)));
}

static void clean(const char *unused)
{
    (void)unused;
    keep_and_free();
}

static void mixed(const char *unused)
{
    (void)unused;
    keep_and_free();
    lose_blocks(7, 1000);
    lose_list();
    lose_ring();
    lose_by_each_allocator();
    used(NULL);
}

/* Such a pointer lies in the word before the next block. */
static void beside_end_pointers(const char *unused)
{
    (void)unused;
    for (size_t i = 0; i < 8; i++) {
        kept[i] = (char *)used(malloc(24)) + 24;
        lose_blocks(1, 24);
    }
}

static void *lose_in_thread(void *unused)
{
    lose_blocks(999, 77);
    kept_by_thread = malloc(77);
    return unused;
}

static void threads(const char *unused)
{
    (void)unused;
    pthread_t all[4];
    kept_by_thread = malloc(55);
    for (size_t i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, lose_in_thread, NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

SITE void in_signal_handler(int number)
{
    lose_blocks(1, 100 + (size_t)number);
    used(NULL);
}

SITE void with_alloca(size_t bytes, void (*next)(void))
{
    used(alloca(bytes));
    next();
    used(NULL);
}

SITE void with_aligned_frame(void)
{
    _Alignas(128) char area[128];
    used(alloca((size_t)used(area) % 64 + 8));
    lose_blocks(1, 201);
    used(area);
}

SITE void with_plain_frame(void)
{
    lose_blocks(1, 301);
    used(NULL);
}

static void odd_frames(const char *unused)
{
    (void)unused;
    signal(SIGUSR1, in_signal_handler);
    raise(SIGUSR1);
    with_alloca(100, with_aligned_frame);
    for (volatile size_t bytes = 16; bytes < 5000; bytes *= 4)
        with_alloca(bytes, with_plain_frame);
}

/* The two libraries differ only in the size of a frame, and the second takes the first's place. */
SITE void through_plugin(const char *directory, const char *name, void (*callback)(void))
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.so", directory, name);
    void *plugin = dlopen(path, RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_back"))(callback);
    dlclose(plugin);
}

SITE void lose_nothing(void)
{
    free(used(malloc(1)));
}

static void reloaded(const char *directory)
{
    through_plugin(directory, "wide", lose_nothing);
    through_plugin(directory, "narrow", with_plain_frame);
    used(NULL);
}

static void on_request(const char *unused)
{
    (void)unused;
    for (size_t round = 1; round <= 2; round++) {
        lose_blocks(3, 1000 * round);
        scrub_stack();
        printf("round %zu: %ld\n", round, GC_report_leaks());
    }
}

static void abort_on_child(int number)
{
    (void)number;
    abort();
}

/* As GNU's tools do. The report must not look like a child of the program's, either. */
static void closing_streams(const char *unused)
{
    (void)unused;
    signal(SIGCHLD, abort_on_child);
    lose_blocks(1, 42);
    fclose(stderr);
    printf("still buffered\n");
}

static void changing_environment(const char *unused)
{
    (void)unused;
    setenv("NEW_VARIABLE", "1", 1);
    unsetenv("GC_PROFILE_OWNER");
}

/* The process ends when its last thread does. */
static void outliving_main(const char *unused)
{
    (void)unused;
    pthread_t thread;
    pthread_create(&thread, NULL, lose_in_thread, NULL);
    pthread_exit(NULL);
}

static void deleting(const char *program)
{
    unlink(program);
    lose_blocks(1, 42);
    used(NULL);
}

const struct subject leak_subjects[] = {
    {"clean", clean},
    {"mixed", mixed},
    {"beside_end_pointers", beside_end_pointers},
    {"threads", threads},
    {"odd_frames", odd_frames},
    {"reloaded", reloaded},
    {"on_request", on_request},
    {"closing_streams", closing_streams},
    {"changing_environment", changing_environment},
    {"outliving_main", outliving_main},
    {"deleting", deleting},
    {0},
};
