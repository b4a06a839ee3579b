#include "src/api/errands.h"

#include "src/api/entry.h"
#include "src/base/table.h"
#include "src/mark/roots.h"

/* Before the thread starts its key is its serial number, and after it ends its name. */
struct parcel {
    struct table_entry key;
    void *value;
    errand_function *start;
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

static bool store(struct table *table, uintptr_t key, void *value, errand_function *start,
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

void *errand_post(struct errand errand)
{
    /* The table expects keys that look like addresses. */
    uintptr_t serial = AO_fetch_and_add(&last_serial, WORD_BYTES) + WORD_BYTES;
    if (!startup_ensure() || !store(&arguments, serial, errand.argument, errand.start, serial))
        return NULL;
    return (void *)serial;
}

void errand_withdraw(void *ticket)
{
    take(&arguments, (uintptr_t)ticket, UINTPTR_MAX);
}

struct errand errand_accept(void *ticket)
{
    struct thread *self = thread_attach();
    if (self != NULL)
        self->announced = true;
    OS_OWN(uintptr_t, own_serial) = (uintptr_t)ticket;
    struct parcel parcel = take(&arguments, (uintptr_t)ticket, UINTPTR_MAX);
    return (struct errand){parcel.start, parcel.value};
}

void errand_finish(void)
{
    if (thread_self() != NULL)
        current.thread->leaving = true;
}

void errand_keep_result(uintptr_t thread, void *result)
{
    if (!store(&results, thread, result, NULL, OS_OWN(uintptr_t, own_serial)))
        roots_note_lost("a thread's result");
}

uintptr_t errand_newest(void)
{
    return AO_load(&last_serial);
}

void errand_drop_result(uintptr_t thread, uintptr_t newest)
{
    take(&results, thread, newest);
}
