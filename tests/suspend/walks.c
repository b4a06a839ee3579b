/* Walking the heap and the threads' roots while the world is stopped. */
#include "tests/suspend/worker.h"

/* No other object of the program is as large as one of these. */
enum { ODD_SIZE = 3000, LARGE_SIZE = 300000 };

static size_t odd_objects, large_objects;
static size_t odd_before_trace, odd_after_trace;

static void count_object(void *object, size_t size, void *data)
{
    CHECK(data == &odd_objects && GC_base(object) == object && GC_size(object) == size);
    odd_objects += size >= ODD_SIZE && size < ODD_SIZE + 500;
    large_objects += size >= LARGE_SIZE;
}

static size_t count_odd_objects(void)
{
    odd_objects = large_objects = 0;
    CHECK(GC_walk_heap(count_object, &odd_objects));
    return odd_objects;
}

static void count_around_the_trace(GC_EventType event)
{
    if (event == GC_EVENT_POST_STOP_WORLD)
        odd_before_trace = count_odd_objects();
    if (event == GC_EVENT_PRE_START_WORLD)
        odd_after_trace = count_odd_objects();
    if (event == GC_EVENT_PRE_STOP_WORLD || event == GC_EVENT_POST_START_WORLD)
        CHECK(!GC_walk_heap(count_object, NULL));
}

/* The thread is left with slots that it has not handed out, and with freed ones. */
static void *keep_drop_and_free(void *unused)
{
    slot kept[BATCH], large = GC_MALLOC(LARGE_SIZE);
    for (size_t i = 0; i < 2 * BATCH; i++)
        kept[i / 2] = GC_MALLOC(ODD_SIZE);
    for (size_t i = 0; i < 3; i++)
        GC_FREE(kept[i]);
    scrub_stack();
    reach_stage(1);
    await_stage(2);
    opaque_pointer(large);
    return unused;
}

TEST(heap)
{
    GC_disable();
    pthread_t thread = start_thread(keep_drop_and_free, NULL);
    await_stage(1);
    GC_enable();
    GC_set_on_collection_event(count_around_the_trace);
    collect();
    CHECK_THAT(odd_before_trace, ==, 2 * BATCH - 3);
    CHECK_THAT(odd_after_trace, >=, BATCH - 3);
    CHECK_THAT(odd_after_trace, <, 2 * BATCH - MOST);
    CHECK_THAT(large_objects, ==, 1);

    GC_stop_world_external();
    CHECK_THAT(count_odd_objects(), ==, odd_after_trace);
    GC_start_world_external();
    reach_stage(2);
    join_thread(thread);
}

struct search {
    pthread_t thread;
    bool found[BATCH + 1]; /* by the pattern of a watched object */
};

static void find_watched(void *thread, void *const *words, size_t count, void *data)
{
    struct search *search = data;
    for (size_t i = 0; i < count && thread == (void *)search->thread; i++) {
        const unsigned char *object = GC_base(words[i]);
        if (object != NULL && GC_size(object) >= WATCHED_SIZE && object[0] <= BATCH &&
            is_filled(object, object[0], WATCHED_SIZE))
            search->found[object[0]] = true;
    }
}

static size_t watched_roots_of(pthread_t thread)
{
    struct search search = {.thread = thread};
    CHECK(GC_walk_thread_roots(find_watched, &search));
    size_t count = 0;
    for (size_t pattern = 1; pattern <= BATCH; pattern++)
        count += search.found[pattern];
    return count;
}

static struct worker *workers[2];
static size_t walks;

static void check_roots(GC_EventType event)
{
    if (event != GC_EVENT_POST_STOP_WORLD)
        return;
    for (size_t i = 0; i < LENGTH(workers); i++)
        CHECK_THAT(watched_roots_of(workers[i]->thread), ==, BATCH);
    CHECK_THAT(watched_roots_of(pthread_self()), <=, BATCH - MOST);
    walks++;
}

TEST(thread_roots)
{
    workers[0] = worker_start(poll_once);
    workers[1] = worker_start(sleep_in_region);
    CHECK(!GC_walk_thread_roots(find_watched, NULL));
    GC_set_on_collection_event(check_roots);
    collect();
    GC_set_on_collection_event(NULL);
    CHECK_THAT(walks, ==, 1);

    slot own[BATCH];
    watch_slots(own);
    GC_stop_world_external();
    CHECK_THAT(watched_roots_of(pthread_self()), ==, BATCH);
    GC_start_world_external();
    clear_slots(own);
    for (size_t i = 0; i < LENGTH(workers); i++)
        worker_join(workers[i]);
}
