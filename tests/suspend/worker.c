#include "tests/suspend/worker.h"

static void *work(void *argument)
{
    struct worker *worker = argument;
    slot kept[BATCH];
    worker->watch = watch_slots(kept);
    while (!worker->dismissed) {
        worker->step();
        worker->steps++;
    }
    clear_slots(kept);
    return NULL;
}

struct worker *worker_start(void (*step)(void))
{
    struct worker *worker = unscanned_memory(sizeof *worker);
    worker->step = step;
    worker->thread = start_thread(work, worker);
    while (worker->watch == NULL)
        sleep_in_region();
    return worker;
}

void worker_join(struct worker *worker)
{
    worker->dismissed = true;
    join_thread(worker->thread);
    free(worker);
}

void check_worker_stops(struct worker *worker)
{
    for (int round = 0; round < 5; round++) {
        GC_stop_world_external();
        size_t steps = worker->steps;
        sleep_milliseconds(3);
        CHECK_THAT(worker->steps, ==, steps);
        GC_start_world_external();
        while (worker->steps == steps)
            sleep_in_region();
        CHECK_KEPT(worker->watch);
    }
}

void check_stops_with(void (*step)(void))
{
    struct worker *worker = worker_start(step);
    check_worker_stops(worker);
    worker_join(worker);
}

void poll_once(void)
{
    GC_SAFEPOINT();
}

void sleep_in_region(void)
{
    GC_PREPARE_BLOCKING;
    sleep_milliseconds(1);
    GC_FINISH_BLOCKING;
}
