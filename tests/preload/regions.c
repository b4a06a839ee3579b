/* A thread runs on in a blocking region, so a mapping can go while the roots are being read. */
#include "tests/preload/leaking.h"

#include <gc/gc_coop.h>

/* A pause takes more than a millisecond to read it. */
#define MAPPING_BYTES (32 * MIB)

enum { ROUNDS = 10 };

static atomic_int pauses;

static void count_pause(GC_EventType event)
{
    pauses += event == GC_EVENT_POST_STOP_WORLD;
}

static void *unmap_in_pauses(void *unused)
{
    for (int round = 1; round <= ROUNDS; round++) {
        void *mapping = memset(map_memory(MAPPING_BYTES), 1, MAPPING_BYTES);
        GC_PREPARE_BLOCKING;
        const int before = pauses;
        reach_stage(2 * round - 1);
        while (pauses == before)
            usleep(100);
        usleep(1000);
        CHECK(munmap(mapping, MAPPING_BYTES) == 0);
        GC_FINISH_BLOCKING;
        await_stage(2 * round);
    }
    return unused;
}

TEST(unmapping)
{
    struct node *list = list_new(1);
    GC_set_on_collection_event(count_pause);
    pthread_t thread = start_thread(unmap_in_pauses, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        await_stage(2 * round - 1);
        collect();
        reach_stage(2 * round);
    }
    join_thread(thread);
    leak(MIB);
    list_check(list, 1);
}
