/* What gc.h turns the pthread calls into. A thread would be found without them, but they keep its
 * argument alive until it starts and its result until it is joined, and they register it. */
#include "gc/gc_pthread_redirects.h"
#include "src/api/entry.h"
#include "src/base/table.h"
#include "src/mark/roots.h"
#include "src/thread/safepoint.h"

#include <errno.h>
#include <signal.h>

/* Before the thread starts its key is its serial number, and after it ends its pthread_t. */
struct parcel {
    struct table_entry key;
    void *value;
    void *(*start)(void *);
    uintptr_t serial;
};

static struct table arguments = {.entry_size = sizeof(struct parcel)};
static struct table results = {.entry_size = sizeof(struct parcel)};
static AO_t last_serial;
static OS_THREAD_LOCAL uintptr_t own_serial;

static void add_values_of(const struct table *table)
{
    for (size_t index = 0; index < table->entries.count; index++) {
        const struct parcel *parcel = (const void *)table_at(table, index);
        if (parcel->key.key != 0)
            roots_add(range_at((uintptr_t)&parcel->value, sizeof parcel->value), ROOT_OTHER);
    }
}

static void add_parcels_as_roots(void)
{
    add_values_of(&arguments);
    add_values_of(&results);
}

static bool store(struct table *table, uintptr_t key, void *value, void *(*start)(void *),
                  uintptr_t serial)
{
    static struct root_provider provider;
    api_lock();
    if (provider.add == NULL) {
        provider.add = add_parcels_as_roots;
        roots_add_provider(&provider);
    }
    struct parcel *parcel = table_find(table, key);
    if (parcel != NULL || (parcel = table_add(table, key)) != NULL)
        *parcel = (struct parcel){parcel->key, value, start, serial};
    heap_unlock();
    return parcel != NULL;
}

/* A pthread_t is reused as soon as it is joined, so a newer thread's result may be under it. */
static struct parcel take(struct table *table, uintptr_t key, uintptr_t newest_serial)
{
    struct parcel taken = {0};
    heap_lock();
    struct parcel *parcel = table_find(table, key);
    if (parcel != NULL && parcel->serial <= newest_serial) {
        taken = *parcel;
        table_remove(table, &parcel->key);
    }
    heap_unlock();
    return taken;
}

static void *keep_result(void *result)
{
    if (!heap_holds((uintptr_t)result))
        return result;
    if (!store(&results, (uintptr_t)pthread_self(), result, NULL, own_serial))
        log_fatal("out of memory for a thread's result");
    if (os_thread_is_detached())
        take(&results, (uintptr_t)pthread_self(), UINTPTR_MAX);
    return result;
}

static void *run_registered(void *serial)
{
    struct thread *self = thread_attach();
    if (self != NULL)
        self->announced = true;
    own_serial = (uintptr_t)serial;
    struct parcel parcel = take(&arguments, own_serial, own_serial);
    return keep_result(parcel.start(parcel.value));
}

int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                      void *argument)
{
    /* The table expects keys that look like addresses. */
    uintptr_t serial = AO_fetch_and_add(&last_serial, WORD_BYTES) + WORD_BYTES;
    if (!startup_ensure() || !store(&arguments, serial, argument, start, serial))
        return EAGAIN;
    int error = pthread_create(thread, attributes, run_registered, (void *)serial);
    if (error != 0)
        take(&arguments, serial, serial);
    return error;
}

static void leave_region(struct thread **self)
{
    if (*self != NULL)
        region_leave(*self);
}

static int join_as_blocked(pthread_t thread, void **result)
{
    /* The clean-up also runs when the wait is cancelled. */
    struct thread *self __attribute__((cleanup(leave_region))) = thread_self();
    if (self != NULL)
        region_enter(self, 0, REGION_OF_CALL);
    return pthread_join(thread, result);
}

int GC_pthread_join(pthread_t thread, void **result)
{
    uintptr_t newest_serial = AO_load(&last_serial);
    void *value = NULL;
    int error = join_as_blocked(thread, &value);
    if (error == 0 && result != NULL)
        *result = value;
    if (error == 0 && heap_holds((uintptr_t)value))
        take(&results, (uintptr_t)thread, newest_serial);
    return error;
}

int GC_pthread_detach(pthread_t thread)
{
    uintptr_t newest_serial = AO_load(&last_serial);
    int error = pthread_detach(thread);
    if (error == 0)
        take(&results, (uintptr_t)thread, newest_serial);
    return error;
}

int GC_pthread_cancel(pthread_t thread)
{
    return pthread_cancel(thread);
}

void GC_pthread_exit(void *result)
{
    pthread_exit(keep_result(result));
}

int GC_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t allowed;
    if (set != NULL && how != SIG_UNBLOCK) {
        int saved_errno = errno;
        allowed = *set;
        sigdelset(&allowed, os_suspend_signal());
        errno = saved_errno;
        set = &allowed;
    }
    return pthread_sigmask(how, set, old);
}
