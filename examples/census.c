/* Takes a census during a collection: how many objects there are, and how many words of each
 * thread's registers, stack and thread-local data point to one.
 *
 *     cc census.c -lgc -pthread
 *
 * The callback uses stdio with the world stopped. That is safe in cooperative mode, where no thread
 * stops inside libc. A signal could stop one there with a lock held. */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_coop.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 3, OBJECTS_PER_STEP = 10 };

static pthread_t workers[WORKERS];
static atomic_int workers_ready;
static atomic_bool finished;

struct census {
    size_t objects;
    size_t bytes;
    size_t roots[WORKERS];
};

static void count_object(void *object, size_t size, void *data)
{
    struct census *census = data;
    (void)object;
    census->objects++;
    census->bytes += size;
}

static void count_roots(void *thread, void *const *words, size_t count, void *data)
{
    struct census *census = data;
    for (int worker = 0; worker < WORKERS; worker++)
        if (thread == (void *)workers[worker])
            for (size_t i = 0; i < count; i++)
                census->roots[worker] += GC_base(words[i]) != NULL;
}

static void on_event(GC_EventType event)
{
    struct census census = {0};
    if (event != GC_EVENT_PRE_START_WORLD || !GC_walk_heap(count_object, &census) ||
        !GC_walk_thread_roots(count_roots, &census))
        return;
    for (int worker = 0; worker < WORKERS; worker++)
        printf("worker %d: %zu roots\n", worker, census.roots[worker]);
    printf("%zu objects in %zu bytes\n", census.objects, census.bytes);
}

/* Worker n keeps 10(n + 1) objects on its stack, and drops as many. */
static void *work(void *position)
{
    void *volatile kept[WORKERS * OBJECTS_PER_STEP] = {0};
    long count = OBJECTS_PER_STEP * ((pthread_t *)position - workers + 1);
    for (long i = 0; i < 2 * count; i++)
        kept[i / 2] = GC_MALLOC(100);
    workers_ready++;
    while (!finished)
        GC_SAFEPOINT();
    return kept[0];
}

int main(void)
{
    GC_set_suspend_mode(GC_SUSPEND_COOPERATIVE);
    GC_INIT();
    for (int worker = 0; worker < WORKERS; worker++)
        if (pthread_create(&workers[worker], NULL, work, &workers[worker]) != 0)
            return EXIT_FAILURE;
    while (workers_ready < WORKERS)
        GC_SAFEPOINT();

    GC_set_on_collection_event(on_event);
    GC_gcollect();

    finished = 1;
    for (int worker = 0; worker < WORKERS; worker++)
        pthread_join(workers[worker], NULL);
    return EXIT_SUCCESS;
}
