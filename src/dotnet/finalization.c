#include "src/dotnet/finalization.h"

#include "src/base/mutex.h"
#include "src/base/zone.h"
#include "src/dotnet/layout.h"
#include "src/dotnet/precise.h"
#include "src/dotnet/runtime.h"
#include "src/heap/object.h"

enum { HEADER_SUPPRESSED = 0x40000000 };

struct list {
    struct zone zone;
    AO_t count;
};

/* Only cooperative threads take the lock, so a pause needs none. */
static struct mutex lock;
static struct list registered, ordinary, critical;
static size_t old_count; /* of the registered, which come first */

static uintptr_t *items(const struct list *list)
{
    return (uintptr_t *)list->zone.start;
}

static void append(struct list *list, uintptr_t object)
{
    items(list)[list->count] = object;
    AO_store(&list->count, list->count + 1);
}

void finalization_start(void)
{
    zone_create(&registered.zone, 128);
    zone_create(&ordinary.zone, 128);
    zone_create(&critical.zone, 128);
}

size_t finalization_queued(void)
{
    return AO_load(&ordinary.count) + AO_load(&critical.count);
}

/* The queues get their room now, since a pause could not do without it. */
bool finalization_register(uintptr_t object)
{
    mutex_lock(&lock);
    size_t bytes = (registered.count + finalization_queued() + 1) * sizeof object;
    bool has_room = zone_reach(&registered.zone, bytes) && zone_reach(&ordinary.zone, bytes) &&
                    zone_reach(&critical.zone, bytes);
    if (has_room)
        append(&registered, object);
    mutex_unlock(&lock);
    return has_room;
}

void finalization_suppress(UNUSED void *self, uintptr_t object)
{
    AO_int_or(header_of(object), HEADER_SUPPRESSED);
}

static bool lift_suppression(uintptr_t object)
{
    bool suppressed = AO_int_load(header_of(object)) & HEADER_SUPPRESSED;
    if (suppressed)
        AO_int_and(header_of(object), ~(unsigned)HEADER_SUPPRESSED);
    return suppressed;
}

bool finalization_register_again(UNUSED void *self, UNUSED int generation, uintptr_t object)
{
    return lift_suppression(object) || finalization_register(object);
}

uintptr_t finalization_take(UNUSED void *self)
{
    mutex_lock(&lock);
    struct list *queue = ordinary.count > 0 ? &ordinary : &critical;
    uintptr_t object = 0;
    if (queue->count > 0) {
        AO_store(&queue->count, queue->count - 1);
        object = items(queue)[queue->count];
    }
    mutex_unlock(&lock);
    return object;
}

void finalization_mark_queued(void)
{
    for (size_t i = 0; i < ordinary.count; i++)
        precise_mark(items(&ordinary)[i]);
    for (size_t i = 0; i < critical.count; i++)
        precise_mark(items(&critical)[i]);
}

void finalization_queue_dead(bool minor)
{
    size_t kept = minor ? old_count : 0;
    for (size_t i = kept; i < registered.count; i++) {
        uintptr_t object = items(&registered)[i];
        if (survives(object))
            items(&registered)[kept++] = object;
        else if (!runtime->methods->EagerFinalized(runtime, object) && !lift_suppression(object))
            append(type_of(object)->flags & TYPE_CRITICAL_FINALIZER ? &critical : &ordinary,
                   object);
    }
    registered.count = old_count = kept;
}
