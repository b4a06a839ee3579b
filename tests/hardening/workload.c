/* Everything kept is a chain, whose length and contents follow from a seed beside its root. */
#include "tests/hardening/workload.h"

#include <semaphore.h>

#include "tests/support/system.h"

enum { WORKERS = 4, SHELVES = 96, MAX_LINKS = 400, STEPS = 12, WATCHED = 16 };

struct link {
    struct link *next;
    unsigned char *payload;
};

struct chain {
    struct link *first;
    uint64_t seed;
    size_t length;
};

struct worker {
    uint64_t random;
    struct chain shelves[SHELVES];
    hidden_pointer weak[WATCHED];
};

struct workload_totals workload_totals;

static struct worker workers[WORKERS];
static _Thread_local struct chain own_chain;
static bool uses_malloc, must_free;
static pthread_t sleeper;
static sem_t alarm_clock;

static void *allocate(size_t size, bool has_pointers)
{
    void *object = uses_malloc    ? malloc(size)
                   : has_pointers ? GC_MALLOC(size)
                                  : GC_MALLOC_ATOMIC(size);
    if (object)
        workload_totals.bytes += size;
    else
        workload_totals.refusals++;
    return object;
}

static void release(void *object)
{
    if (uses_malloc)
        free(object);
    else
        GC_FREE(object);
}

static size_t payload_size(uint64_t key)
{
    return 1 + (key >> 32) % (key % 2048 == 0 ? 256 * KIB : key % 32 == 0 ? 4 * KIB : 128);
}

static int payload_byte(uint64_t key)
{
    return (int)(key >> 16 & 0xff);
}

/* It comes out shorter when memory is refused. */
static struct chain chain_new(uint64_t *random)
{
    struct chain chain = {.seed = random_below(random, UINT32_MAX)};
    for (size_t wanted = random_below(random, MAX_LINKS); chain.length < wanted; chain.length++) {
        uint64_t key = scramble(chain.seed + chain.length);
        struct link *link = allocate(sizeof *link, true);
        if (!link || !(link->payload = allocate(payload_size(key), false)))
            break;
        memset(link->payload, payload_byte(key), payload_size(key));
        link->next = chain.first;
        chain.first = link;
    }
    return chain;
}

static void chain_check(const struct chain *chain)
{
    size_t left = chain->length;
    for (const struct link *link = chain->first; link; link = link->next) {
        CHECK(left-- > 0);
        uint64_t key = scramble(chain->seed + left);
        CHECK(is_filled(link->payload, payload_byte(key), payload_size(key)));
    }
    CHECK_THAT(left, ==, 0);
    GC_SAFEPOINT();
}

/* Most chains are left to the collector, unless it reclaims only what was freed. */
static void chain_drop(struct chain *chain)
{
    chain_check(chain);
    struct link *link = must_free || chain->seed % 4 == 0 ? chain->first : NULL;
    *chain = (struct chain){0};
    for (struct link *next; link; link = next) {
        next = link->next;
        release(link->payload);
        release(link);
    }
}

static void chain_renew(struct chain *chain, uint64_t *random)
{
    struct chain fresh = chain_new(random);
    chain_drop(chain);
    *chain = fresh;
}

static void renew_shelves(struct worker *worker)
{
    for (int step = 0; step < STEPS; step++)
        chain_renew(&worker->shelves[random_below(&worker->random, SHELVES)], &worker->random);
}

static void check_shelves(const struct worker *worker)
{
    for (size_t shelf = 0; shelf < SHELVES; shelf++)
        chain_check(&worker->shelves[shelf]);
}

static void finalize_chain(void *object, void *data UNUSED)
{
    chain_drop(object);
    workload_totals.finalized++;
}

static void abandon_to_finalizer(struct worker *worker)
{
    struct chain *chain = GC_NEW(struct chain);
    if (!chain)
        return;
    GC_REGISTER_FINALIZER(chain, finalize_chain, NULL, NULL, NULL);
    *chain = chain_new(&worker->random);
    hidden_pointer *weak = &worker->weak[random_below(&worker->random, WATCHED)];
    GC_unregister_disappearing_link((void **)weak);
    *weak = hide(chain);
    GC_general_register_disappearing_link((void **)weak, chain);
}

/* Two chains are held only by a library, in its data and in its thread-local data. */
static void work_with_library(struct worker *worker)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/hardening/.libs/shelf.so", getenv("BUILD"));
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    size_t index = (size_t)(worker - workers);
    struct chain *shared = (struct chain *)dlsym(library, "shared_shelves") + index;
    struct chain *own = dlsym(library, "own_shelf");
    chain_renew(shared, &worker->random);
    chain_renew(own, &worker->random);
    renew_shelves(worker);
    chain_drop(shared);
    chain_drop(own);
    CHECK(dlclose(library) == 0);
}

static void work_in_child(void *argument)
{
    renew_shelves(argument);
    GC_gcollect();
    renew_shelves(argument);
    check_shelves(argument);
    chain_check(&own_chain);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct chain on_stack = chain_new(&worker->random);
    chain_renew(&own_chain, &worker->random);
    abandon_to_finalizer(worker);
    size_t lot = random_below(&worker->random, 32);
    if (lot == 0)
        run_in_child(work_in_child, worker);
    else if (lot < 8)
        work_with_library(worker);
    else
        renew_shelves(worker);
    chain_drop(&on_stack);
    chain_drop(&own_chain);

    struct chain *result = allocate(sizeof *result, true);
    if (result)
        *result = chain_new(&worker->random);
    return result;
}

/* Holds a chain in a blocking region from start to finish. */
static void *sleep_throughout(void *seed)
{
    uint64_t random = (uintptr_t)seed;
    struct chain chain = chain_new(&random);
    GC_PREPARE_BLOCKING;
    while (sem_wait(&alarm_clock) != 0)
        CHECK(errno == EINTR);
    GC_FINISH_BLOCKING;
    chain_drop(&chain);
    return NULL;
}

/* A thread, too, may be refused for lack of memory. */
static pthread_t start_at_last(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    for (int error; (error = pthread_create(&thread, NULL, body, argument)) != 0;)
        CHECK(error == EAGAIN || error == ENOMEM);
    return thread;
}

void workload_start(const char *allocator, uint64_t seed)
{
    const char *mode = getenv("GC_MODE");
    GC_INIT();
    uses_malloc = strcmp(allocator, "malloc") == 0;
    must_free = uses_malloc && mode && strcmp(mode, "quarantine") == 0;
    CHECK(uses_malloc || strcmp(allocator, "GC_malloc") == 0);
    CHECK(getenv("BUILD"));
    void *probe = allocate(1, false);
    CHECK(!probe || GC_base(probe) == probe);
    for (size_t index = 0; index < WORKERS; index++)
        workers[index].random = scramble(seed * WORKERS + index);
    CHECK(sem_init(&alarm_clock, 0, 0) == 0);
    sleeper = start_at_last(sleep_throughout, (void *)(uintptr_t)seed);
}

void workload_round(void)
{
    pthread_t threads[WORKERS];
    for (size_t index = 0; index < WORKERS; index++)
        threads[index] = start_at_last(work, &workers[index]);
    for (size_t index = 0; index < WORKERS; index++) {
        struct chain *result = join_thread(threads[index]);
        if (result) {
            chain_drop(result);
            release(result);
        }
    }
    GC_invoke_finalizers();
}

void workload_finish(void)
{
    CHECK(sem_post(&alarm_clock) == 0);
    join_thread(sleeper);
    for (size_t index = 0; index < WORKERS; index++)
        check_shelves(&workers[index]);
}
