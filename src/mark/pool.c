#include "src/mark/pool.h"

#include "src/base/mutex.h"
#include "src/base/zone.h"

#include <string.h>

/* `count`, `busy` and `open` change under the lock, and are read without it as hints. */
static struct {
    _Alignas(CACHE_LINE) struct mutex lock;
    AO_t count;
    volatile unsigned busy;
    volatile unsigned open;
    bool overflowed;
    struct zone zone;
} pool;

static uint64_t *task_at(size_t index)
{
    return (uint64_t *)pool.zone.start + index;
}

void pool_start(void)
{
    if (pool.zone.capacity == 0)
        zone_create(&pool.zone, 8);
    /* Mapped now, so that a trace gets on even when memory has run out. */
    zone_reach(&pool.zone, 1);
}

void pool_put(const uint64_t *tasks, size_t count)
{
    mutex_lock(&pool.lock);
    if (zone_reach(&pool.zone, (pool.count + count) * sizeof *tasks)) {
        memcpy(task_at(pool.count), tasks, count * sizeof *tasks);
        AO_store(&pool.count, pool.count + count);
    } else {
        pool.overflowed = true;
    }
    mutex_unlock(&pool.lock);
}

size_t pool_take(uint64_t *tasks, size_t most, bool as_helper)
{
    if (!pool_has_tasks())
        return 0;
    mutex_lock(&pool.lock);
    /* Half is left for the others. */
    size_t count = as_helper && !pool.open ? 0 : min_size(divide_up(pool.count, 2), most);
    if (count > 0) {
        AO_int_store(&pool.busy, pool.busy + 1);
        AO_store(&pool.count, pool.count - count);
        memcpy(tasks, task_at(pool.count), count * sizeof *tasks);
    }
    mutex_unlock(&pool.lock);
    return count;
}

void pool_set_open(bool open)
{
    mutex_lock(&pool.lock);
    AO_int_store(&pool.open, open);
    mutex_unlock(&pool.lock);
}

bool pool_is_open(void)
{
    return AO_int_load(&pool.open);
}

static void change_busy(unsigned change)
{
    mutex_lock(&pool.lock);
    AO_int_store(&pool.busy, pool.busy + change);
    mutex_unlock(&pool.lock);
}

void pool_get_busy(void)
{
    change_busy(1);
}

void pool_rest(void)
{
    change_busy(-1U);
}

bool pool_has_tasks(void)
{
    return AO_load(&pool.count) != 0;
}

bool pool_is_empty(void)
{
    return !pool_has_tasks() && !pool.overflowed;
}

unsigned pool_busy_count(void)
{
    return AO_int_load_acquire(&pool.busy);
}

bool pool_is_finished(void)
{
    if (pool_has_tasks() || pool_busy_count() != 0)
        return false;
    mutex_lock(&pool.lock);
    bool finished = pool.count == 0 && pool.busy == 0;
    mutex_unlock(&pool.lock);
    return finished;
}

bool pool_take_overflow(void)
{
    mutex_lock(&pool.lock);
    bool overflowed = pool.overflowed;
    pool.overflowed = false;
    mutex_unlock(&pool.lock);
    return overflowed;
}

void pool_clear(void)
{
    mutex_lock(&pool.lock);
    AO_store(&pool.count, 0);
    pool.overflowed = false;
    mutex_unlock(&pool.lock);
}

void pool_release_memory(void)
{
    zone_discard(&pool.zone, 0);
}

void pool_after_fork(void)
{
    pool.lock = (struct mutex){0};
    pool.busy = pool.open = 0;
    pool_clear();
}
