#include "src/mark/neighbours.h"

#include "src/base/mutex.h"
#include "src/base/zone.h"
#include "src/mark/team.h"

/* After the free rounds, a long chain may still be followed, but only while that marks little. */
enum { FREE_ROUNDS = 8, SPARE_WORK = 1 << 20, WORK_PER_ROUND = 64 };

static struct {
    struct mutex lock;
    struct zone zone;
    size_t count;
    unsigned rounds;  /* in which a doubtful hit was applied */
    size_t free_work; /* the trace's, when the free rounds ended */
    bool overflowed;
} noted;

static uintptr_t *noted_addresses(void)
{
    return (uintptr_t *)noted.zone.start;
}

void neighbours_start(void)
{
    zone_create(&noted.zone, 32);
}

void neighbours_reset(void)
{
    noted.lock = (struct mutex){0};
    noted.count = noted.rounds = 0;
    noted.overflowed = false;
}

static bool find_white_after(uintptr_t address, struct object *object)
{
    uintptr_t next = align_down(address, GRANULE) + GRANULE;
    return object_find(next, object) && object->start == next &&
           (AO_char_load(object->state) & heap_white()) != 0;
}

void neighbours_note(uintptr_t address)
{
    struct object object;
    if (!find_white_after(address, &object))
        return;
    mutex_lock(&noted.lock);
    if (zone_reach(&noted.zone, (noted.count + 1) * sizeof address))
        noted_addresses()[noted.count++] = address;
    else
        noted.overflowed = true;
    mutex_unlock(&noted.lock);
}

static bool may_follow_doubts(void)
{
    size_t work = team_effort().work + (size_t)noted.rounds * WORK_PER_ROUND;
    if (noted.rounds <= FREE_ROUNDS)
        noted.free_work = work;
    return work - noted.free_work < SPARE_WORK;
}

bool neighbours_apply(struct marker *marker)
{
    const bool follows_doubts = may_follow_doubts();
    bool marked = false, doubted = false;
    mutex_lock(&noted.lock);
    for (size_t i = 0; i < noted.count; i++) {
        struct object object, previous;
        uintptr_t address = noted_addresses()[i];
        if (!find_white_after(address, &object))
            continue;
        /* With no object before this one, the pointer can mean nothing else. */
        bool doubtful = object_find(address, &previous);
        if (doubtful && !follows_doubts)
            continue;
        marker_mark_object(marker, &object);
        marked = true;
        doubted |= doubtful;
    }
    noted.count = 0;
    noted.rounds += doubted;
    mutex_unlock(&noted.lock);
    return marked;
}

bool neighbours_overflowed(void)
{
    return noted.overflowed;
}
