#include "src/thread/thread.h"

#include "src/base/host.h"
#include "src/base/settings.h"
#include "src/base/table.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"

#include <errno.h>

OS_THREAD_LOCAL struct thread_locals thread_locals = {.cache = &no_cache};
struct thread *all_threads;

struct id_entry {
    struct table_entry entry;
    struct thread *thread;
};

static struct table by_id = {.entry_size = sizeof(struct id_entry)};
static struct thread *spare_records;

/* The table expects keys that look like addresses. */
static uintptr_t key_of(uint32_t id)
{
    return (uintptr_t)id * WORD_BYTES;
}

struct thread *thread_with_id(uint32_t id)
{
    const struct id_entry *found = table_find(&by_id, key_of(id));
    return found != NULL ? found->thread : NULL;
}

struct thread *thread_with_handle(uintptr_t handle)
{
    for_each_thread (thread)
        if ((thread->os.handle == handle || (thread->alias == handle && handle != 0)) &&
            thread->role == ROLE_MUTATOR)
            return thread;
    return NULL;
}

static bool index_by_id(struct thread *thread)
{
    struct id_entry *entry = table_add(&by_id, key_of(thread->os.id));
    if (entry != NULL)
        entry->thread = thread;
    return entry != NULL;
}

static void make_spare(struct thread *thread)
{
    thread->os.id = 0;
    thread->next = spare_records;
    spare_records = thread;
}

struct thread *thread_add(struct os_thread os, enum thread_role role)
{
    struct thread *thread = spare_records;
    if (thread != NULL)
        spare_records = thread->next;
    else if ((thread = store_allocate(sizeof *thread)) == NULL)
        return NULL;
    struct snapshots buffer = {thread->snapshots.words, 0, thread->snapshots.capacity, 0};
    *thread = (struct thread){.role = role, .os = os, .next = all_threads, .snapshots = buffer};
    cache_create(&thread->cache);
    if (!snapshots_reserve(&thread->snapshots, 0) || !index_by_id(thread)) {
        make_spare(thread);
        return NULL;
    }
    if (all_threads != NULL)
        all_threads->previous = thread;
    all_threads = thread;
    return thread;
}

void thread_remove(struct thread *thread)
{
    cache_destroy(&thread->cache);
    table_remove(&by_id, table_find(&by_id, key_of(thread->os.id)));
    *(thread->previous != NULL ? &thread->previous->next : &all_threads) = thread->next;
    if (thread->next != NULL)
        thread->next->previous = thread->previous;
    make_spare(thread);
}

struct thread *thread_enrol(enum thread_role role)
{
    struct thread *self = current.thread;
    if (self == NULL) {
        /* A record with this id is of this thread as a stranger, or of one that died unnoticed. */
        struct os_thread os = os_thread_self();
        struct thread *earlier = thread_with_id(os.id);
        if (earlier != NULL)
            thread_remove(earlier);
        if ((self = thread_add(os, role)) == NULL)
            return NULL;
    }
    self->role = role;
    current.thread = self;
    current.cache = role == ROLE_MUTATOR && self->region.depth == 0 ? &self->cache : &no_cache;
    return self;
}

static void on_thread_exit(void)
{
    current.exiting = true;
    thread_detach();
}

/* Asking libc calls malloc, and may take a lock of libc's that the caller of malloc holds. When the
 * collector is malloc it scans every mapping, and has no need to ask. */
static struct range own_stack(void)
{
    return host.replaces_malloc ? (struct range){0} : os_thread_stack();
}

struct thread *thread_attach(void)
{
    struct thread *self = thread_self();
    if (self != NULL)
        return self;
    int saved_errno = errno;
    bool is_new = current.thread == NULL;
    struct range stack = is_new ? own_stack() : current.thread->stack;
    /* It may be stopped as a stranger while it waits for the lock. */
    if (is_new && settings.suspension != SUSPEND_COOPERATIVE)
        os_suspend_allow();
    heap_lock();
    self = thread_enrol(ROLE_MUTATOR);
    if (self != NULL)
        self->stack = stack;
    heap_unlock();
    if (self != NULL && is_new && !current.exiting)
        os_thread_at_exit(on_thread_exit);
    errno = saved_errno;
    return self;
}

void thread_exempt(void)
{
    heap_lock();
    /* Preloaded, it still holds malloc's blocks. */
    struct thread *self = thread_enrol(host.replaces_malloc ? ROLE_STRANGER : ROLE_EXEMPT);
    if (self != NULL) {
        cache_divert(&self->cache); /* the slow paths attach it again */
        self->announced = false;
        self->stack_bottom = 0;
    }
    heap_unlock();
}

void thread_detach(void)
{
    struct thread *self = current.thread;
    if (self == NULL)
        return;
    /* It may have been cancelled inside a blocking region. */
    region_step_out(self);
    heap_lock();
    current.cache = &no_cache;
    current.thread = NULL;
    thread_remove(self);
    heap_unlock();
}

void threads_after_fork(void)
{
    struct thread *self = current.thread;
    rendezvous.unanswered = rendezvous.newcomers = 0;
    for (struct thread *thread = all_threads, *next; thread != NULL; thread = next) {
        next = thread->next;
        if (thread != self)
            thread_remove(thread);
    }
    if (self != NULL) {
        /* The entry that this vacates is there for the new one. */
        table_remove(&by_id, table_find(&by_id, key_of(self->os.id)));
        self->os = os_thread_self();
        index_by_id(self);
    }
}
