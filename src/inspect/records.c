#include "src/inspect/records.h"

#include "src/alloc/allocate.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/zone.h"
#include "src/inspect/sites.h"
#include "src/thread/heap_lock.h"

enum { USUAL_DEPTH = 16 };

struct record {
    uint32_t site;
    uint32_t spare_bytes;
};

static struct zone zone; /* in the order of the slots' states */
static void *(*next_observer)(void *object, size_t bytes, struct bin *source);

static size_t offset_of_record(const uint8_t *state)
{
    return (size_t)(state - heap.states) * sizeof(struct record);
}

static NOINLINE bool reach(size_t offset)
{
    heap_lock();
    bool reached = zone_reach(&zone, offset + sizeof(struct record));
    heap_unlock();
    return reached;
}

static void *record(void *start, size_t bytes, struct bin *source)
{
    uint32_t site = site_of(OS_CALLER(), USUAL_DEPTH);
    struct object object;
    if (object_find((uintptr_t)start, &object)) {
        size_t offset = offset_of_record(object.state);
        if (LIKELY(offset < AO_load_acquire(&zone.mapped)) || reach(offset))
            *(struct record *)(zone.start + offset) =
                (struct record){site, (uint32_t)(object.bytes - bytes)};
    }
    return next_observer != NULL ? next_observer(start, bytes, source) : start;
}

void records_start(void)
{
    bool has_stacks = sites_start();
    heap_lock();
    if (!allocation_observer.sees_all) {
        if (!has_stacks)
            log_problem("there is no unwinder here, so reports will have no call stacks");
        zone_create(&zone, 16);
        next_observer = allocation_observer.allocated;
        AO_nop_write();
        allocation_observer.allocated = record;
        allocation_observer.sees_all = true;
        sites_close_fast_path();
        if (host.replaces_malloc)
            os_unwind_sees_every_malloc();
    }
    heap_unlock();
}

struct provenance provenance_of(const struct object *object)
{
    size_t offset = offset_of_record(object->state);
    struct record found = {SITE_UNKNOWN, 0};
    if (offset < zone.mapped)
        found = *(const struct record *)(zone.start + offset);
    const struct label *label = label_of(object);
    if (label != NULL)
        return (struct provenance){label->bytes, found.site, (int)label->line, label->file};
    return (struct provenance){excess_over(object->bytes, found.spare_bytes), found.site, 0, NULL};
}
