/* Heaps of known shape, for the profile, the timeline and GC_why_alive. */
#include "tests/inspect/subject.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { ROUNDS = 400000, BYTES = 40, LARGE_BYTES = 1000000 };

static struct {
    long count;
    void *volatile entries[2];
} registry;

SITE void *allocate_kept(void *previous)
{
    void **object = used(malloc(BYTES));
    *object = previous;
    return object;
}

SITE void allocate_freed(void)
{
    free(used(malloc(BYTES)));
}

SITE void allocate_dropped(void)
{
    used(malloc(BYTES));
}

SITE void *allocate_large(void)
{
    return used(malloc(LARGE_BYTES));
}

/* Sites of one size take strict turns, which a sampler with a rhythm of its own would not see. */
static void take_turns(void (*other)(void))
{
    for (int i = 0; i < ROUNDS; i++) {
        registry.entries[0] = allocate_kept(registry.entries[0]);
        other();
        other();
        other();
    }
    registry.entries[1] = allocate_large();
    free(allocate_large());
}

static void freeing(const char *path)
{
    take_turns(allocate_freed);
    if (path != NULL)
        _exit(GC_write_profile(path));
}

static void dropping(const char *unused)
{
    (void)unused;
    take_turns(allocate_dropped);
}

#ifdef LINKED
SITE size_t allocate_list(void)
{
    size_t count = 0;
    for (void *list = GC_malloc_many(BYTES); list != NULL; list = GC_NEXT(list))
        count++;
    return count;
}

/* Lists, as interpreters take them, between single objects of the same size. */
static void listing(const char *unused)
{
    (void)unused;
    for (size_t kept = 0, listed = 0; kept < ROUNDS / 10; kept++) {
        registry.entries[0] = allocate_kept(registry.entries[0]);
        while (listed < 30 * kept)
            listed += allocate_list();
    }
}
#endif

static void family(const char *program)
{
    if (fork() == 0)
        exit(0);
    if (fork() == 0) {
        /* An orphan, which starts its program after the first process has written its file. */
        for (pid_t parent = getppid(); kill(parent, 0) == 0 && getppid() == parent;)
            usleep(1000);
        _exit(execl(program, program, "clean", NULL));
    }
    wait(NULL);
    dropping(NULL);
}

static void oddly_named(const char *unused)
{
    prctl(PR_SET_NAME, "\"\\\n\xff\xc3\xa9\xed\xa0\x80\xe2\x82");
    dropping(unused);
}

static void killed(const char *unused)
{
    dropping(unused);
    usleep(100000);
    dropping(unused);
    raise(SIGKILL);
}

static uintptr_t hidden_target;

SITE void *make_target(void)
{
    void *target = used(malloc(100));
    hidden_target = ~(uintptr_t)target;
    return target;
}

/* Two paths lead to the target, and the longer is met first. */
SITE void *make_holder(void)
{
    struct node *holder = used(calloc(1, sizeof *holder));
    void *target = make_target();
    holder->next = allocate_kept(allocate_kept(target));
    holder->text = (char *)target + 24;
    return holder;
}

__attribute__((noinline)) void ready_to_ask(const void *target);

void ready_to_ask(const void *target)
{
    used((void *)target);
}

static void ask(void)
{
    long (*why_alive)(const void *) = used(GC_why_alive);
    scrub_stack();
    ready_to_ask((void *)~hidden_target);
    printf("length %ld\n", why_alive((void *)~hidden_target));
}

static sem_t is_holding;

static void *hold_on_stack(void *unused)
{
    void *volatile holder = make_holder();
    scrub_stack();
    sem_post(&is_holding);
    while (holder != NULL)
        pause();
    return unused;
}

SITE void store_holder(void *volatile *place)
{
    *place = make_holder();
}

SITE void store_long_path(void)
{
    registry.entries[0] = make_target();
    for (int i = 0; i < 100000; i++)
        registry.entries[0] = allocate_kept(registry.entries[0]);
}

static void held(const char *where)
{
    void *volatile local = NULL;
    if (strcmp(where, "global") == 0) {
        store_holder(&registry.entries[1]);
    } else if (strcmp(where, "far") == 0) {
        store_long_path();
    } else if (strcmp(where, "local") == 0) {
        store_holder(&local);
    } else if (strcmp(where, "mapping") == 0) {
        char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#ifdef LINKED
        GC_add_roots(page, page + 4096);
#endif
        store_holder((void **)page);
    } else if (strcmp(where, "thread") == 0) {
        pthread_t thread;
        sem_init(&is_holding, 0, 0);
        pthread_create(&thread, NULL, hold_on_stack, NULL);
        sem_wait(&is_holding);
    } else {
        store_holder(&local);
        local = NULL;
    }
    ask();
    used(local);
}

const struct subject heap_subjects[] = {
    {"freeing", freeing},
    {"dropping", dropping},
    {"family", family},
    {"oddly_named", oddly_named},
    {"killed", killed},
    {"held", held},
#ifdef LINKED
    {"listing", listing},
#endif
    {0},
};
