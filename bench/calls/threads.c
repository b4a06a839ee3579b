/* Calls that involve the collector's lock or its list of threads, beside idle threads. */
#define GC_NO_THREAD_REDIRECTS
#include "bench/calls/calls.h"

enum { FEW_THREADS = 4, CALLBACKS = 5000000, THREAD_STARTS = 4000, REGISTRATIONS = 50000 };

static pthread_barrier_t roll_call;

static void *idle(void *unused)
{
    pthread_barrier_wait(&roll_call);
    pthread_barrier_wait(&roll_call);
    return unused;
}

/* `repeat` makes the calls, and adds one to `*done` for each. */
static uint64_t time_beside_idlers(void (*repeat)(size_t *done), size_t calls, double size)
{
    size_t idler_count = scaled(FEW_THREADS, size);
    pthread_t *idlers = GC_MALLOC(idler_count * sizeof(pthread_t));
    pthread_barrier_init(&roll_call, NULL, (unsigned)idler_count + 1);
    for (size_t i = 0; i < idler_count; i++)
        require(GC_pthread_create(&idlers[i], NULL, idle, NULL) == 0, "a thread starts");
    pthread_barrier_wait(&roll_call);

    size_t done = 0;
    uint64_t began_ns = now_ns();
    repeat(&done);
    print_time_per_call(began_ns, calls);
    require(done == calls, "every call does its work");

    pthread_barrier_wait(&roll_call);
    for (size_t i = 0; i < idler_count; i++)
        GC_pthread_join(idlers[i], NULL);
    return done;
}

static void *count_one(void *done)
{
    ++*(size_t *)done;
    return NULL;
}

static void *allocate_and_count(void *done)
{
    escape(GC_MALLOC(sizeof(size_t)));
    return count_one(done);
}

static void lock_repeatedly(size_t *done)
{
    for (size_t i = 0; i < CALLBACKS; i++)
        GC_call_with_alloc_lock(count_one, done);
}

static void block_repeatedly(size_t *done)
{
    for (size_t i = 0; i < CALLBACKS; i++)
        GC_do_blocking(count_one, done);
}

static void start_threads(size_t *done)
{
    for (size_t i = 0; i < THREAD_STARTS; i++) {
        pthread_t thread;
        require(GC_pthread_create(&thread, NULL, allocate_and_count, done) == 0, "a thread starts");
        GC_pthread_join(thread, NULL);
    }
}

static void *register_repeatedly(void *done)
{
    struct GC_stack_base base;
    require(GC_get_stack_base(&base) == GC_SUCCESS, "a thread can find its stack");
    for (size_t i = 0; i < REGISTRATIONS; i++) {
        require(GC_register_my_thread(&base) == GC_SUCCESS, "a foreign thread can register");
        allocate_and_count(done);
        GC_unregister_my_thread();
    }
    return NULL;
}

static void register_from_foreign_thread(size_t *done)
{
    GC_allow_register_threads();
    pthread_t thread;
    require(pthread_create(&thread, NULL, register_repeatedly, done) == 0, "a thread starts");
    pthread_join(thread, NULL);
}

uint64_t time_call_with_alloc_lock(double size)
{
    return time_beside_idlers(lock_repeatedly, CALLBACKS, size);
}

uint64_t time_do_blocking(double size)
{
    return time_beside_idlers(block_repeatedly, CALLBACKS, size);
}

uint64_t time_pthread_create(double size)
{
    return time_beside_idlers(start_threads, THREAD_STARTS, size);
}

uint64_t time_register_my_thread(double size)
{
    return time_beside_idlers(register_from_foreign_thread, REGISTRATIONS, size);
}
