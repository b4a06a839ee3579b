/* Each round has new threads, which take over the shelves of those before them. */
#include "tests/hardening/workload.h"

#include <semaphore.h>

#include "tests/support/system.h"

enum { WORKERS = 4, SHELVES = 96, STEPS = 12, WATCHED = 16 };

/* A thread, too, may be refused. */
struct errand {
    pthread_t thread;
    bool has_started;
};

struct worker {
    uint64_t random;
    size_t turns;
    struct chain shelves[SHELVES];
    hidden_pointer weak[WATCHED];
};

atomic_size_t workload_finalized;
bool workload_expects_refusals;

static struct worker workers[WORKERS];
static _Thread_local struct chain own_chain;
static struct errand sleeper;
static sem_t alarm_clock;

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
    workload_finalized++;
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
    CHECK(library || workload_expects_refusals);
    if (!library)
        return;
    size_t index = (size_t)(worker - workers);
    struct chain *shared = (struct chain *)dlsym(library, "shared_shelves") + index;
    /* libc ends the program if malloc refuses it a block of thread-local data. */
    bool is_risky = workload_expects_refusals && allocations.use_malloc;
    struct chain *own = is_risky ? &(struct chain){0} : dlsym(library, "own_shelf");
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
    size_t turn = worker->turns++ + 2 * (size_t)(worker - workers);
    if (turn % 32 == 2)
        run_in_child(work_in_child, worker);
    else if (turn % 4 == 0)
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

static struct errand errand_start(void *(*body)(void *), void *argument)
{
    struct errand errand;
    int error = pthread_create(&errand.thread, NULL, body, argument);
    CHECK(error == 0 || (error == EAGAIN && workload_expects_refusals));
    errand.has_started = error == 0;
    return errand;
}

static void *errand_join(struct errand errand)
{
    return errand.has_started ? join_thread(errand.thread) : NULL;
}

void workload_start(uint64_t seed)
{
    CHECK(getenv("BUILD"));
    for (size_t index = 0; index < WORKERS; index++)
        workers[index].random = scramble(seed * WORKERS + index);
    CHECK(sem_init(&alarm_clock, 0, 0) == 0);
    sleeper = errand_start(sleep_throughout, (void *)(uintptr_t)seed);
}

void workload_round(void)
{
    struct errand errands[WORKERS];
    for (size_t index = 0; index < WORKERS; index++)
        errands[index] = errand_start(work, &workers[index]);
    for (size_t index = 0; index < WORKERS; index++) {
        struct chain *result = errand_join(errands[index]);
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
    errand_join(sleeper);
    for (size_t index = 0; index < WORKERS; index++)
        check_shelves(&workers[index]);
}
