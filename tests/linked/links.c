/* Disappearing links, short and long. */
#include "tests/support/cases.h"

static slot kept[BATCH];
static void **short_links, **long_links;
static size_t finalized;

static void **new_links(void)
{
    return unscanned_memory(BATCH * sizeof(void *));
}

static size_t count_cleared(void **links)
{
    size_t cleared = 0;
    for (size_t i = 0; i < BATCH; i++)
        cleared += !links[i];
    return cleared;
}

static NOINLINE void link_objects(GC_finalization_proc finalizer)
{
    short_links = new_links();
    long_links = new_links();
    for (size_t i = 0; i < BATCH; i++) {
        size_t *object = kept[i] = short_links[i] = long_links[i] = GC_NEW(size_t);
        *object = i;
        CHECK(GC_general_register_disappearing_link(&short_links[i], object) == GC_SUCCESS);
        CHECK(GC_register_long_link(&long_links[i], object) == GC_SUCCESS);
        GC_register_finalizer(object, finalizer, NULL, NULL, NULL);
    }
}

TEST(cleared_only_when_unreachable)
{
    link_objects(NULL);
    collect();
    CHECK(count_cleared(short_links) == 0 && count_cleared(long_links) == 0);
    clear_slots(kept);
    collect();
    CHECK(count_cleared(short_links) >= MOST && count_cleared(long_links) >= MOST);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(GC_unregister_disappearing_link(&short_links[i]) == (short_links[i] != NULL));
}

static void GC_CALLBACK resurrect(void *object, void *data UNUSED)
{
    size_t index = *(size_t *)object;
    CHECK(!short_links[index] && long_links[index] == object);
    kept[index] = object;
    finalized++;
}

TEST(long_links_outlast_finalization)
{
    link_objects(resurrect);
    clear_slots(kept);
    collect();
    collect();
    CHECK(finalized >= MOST && count_cleared(long_links) == 0);
    clear_slots(kept);
    collect();
    CHECK_THAT(count_cleared(long_links), >=, MOST);
}

TEST(unregistered_links_stay)
{
    link_objects(NULL);
    for (size_t i = 0; i < BATCH; i++) {
        CHECK(GC_unregister_disappearing_link(&short_links[i]) == 1);
        CHECK(GC_unregister_disappearing_link(&short_links[i]) == 0);
        CHECK(GC_unregister_long_link(&long_links[i]) == 1);
    }
    clear_slots(kept);
    collect();
    CHECK(count_cleared(short_links) == 0 && count_cleared(long_links) == 0);
}

static void check_move(int (*move)(void **from, void **to), void **from, void **to)
{
    CHECK(move(&from[0], &from[0]) == GC_SUCCESS);
    CHECK(move(&from[0], &from[1]) == GC_DUPLICATE);
    for (size_t i = 0; i < BATCH; i++) {
        to[i] = to;
        CHECK(move(&from[i], &to[i]) == GC_SUCCESS && to[i] == to);
        CHECK(move(&from[i], &to[i]) == GC_NOT_FOUND);
    }
}

TEST(moved_links)
{
    void **moved_short = new_links(), **moved_long = new_links();
    link_objects(NULL);
    check_move(GC_move_disappearing_link, short_links, moved_short);
    check_move(GC_move_long_link, long_links, moved_long);
    clear_slots(kept);
    collect();
    CHECK(count_cleared(short_links) == 0 && count_cleared(long_links) == 0);
    CHECK(count_cleared(moved_short) >= MOST && count_cleared(moved_long) >= MOST);
}

TEST(second_registration_replaces_the_target)
{
    static slot survivor;
    survivor = GC_MALLOC(8);
    link_objects(NULL);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(GC_general_register_disappearing_link(&short_links[i], survivor) == GC_DUPLICATE);
    clear_slots(kept);
    collect();
    CHECK(count_cleared(short_links) == 0 && count_cleared(long_links) >= MOST);
}

enum { HOLDER_SIZE = 200 };

static NOINLINE struct watch *drop_holders(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        void **holder = watch_object(watch, GC_MALLOC_ATOMIC(HOLDER_SIZE));
        *holder = kept[i] = GC_MALLOC(8);
        CHECK(GC_general_register_disappearing_link(holder, *holder) == GC_SUCCESS);
    }
    return watch;
}

/* Crystal never unregisters a link. Clearing it later would write into another object. */
TEST(link_dies_with_its_holder)
{
    static void *reused[20000];
    CHECK_RECLAIMED(drop_holders());
    for (size_t i = 0; i < LENGTH(reused); i++)
        reused[i] = memset(GC_MALLOC_ATOMIC(HOLDER_SIZE), 7, HOLDER_SIZE);
    clear_slots(kept);
    collect();
    for (size_t i = 0; i < LENGTH(reused); i++)
        CHECK(is_filled(reused[i], 7, HOLDER_SIZE));
}

static void GC_CALLBACK expect_cleared_field(void *object, void *data UNUSED)
{
    CHECK(!*(void **)object);
    finalized++;
}

static NOINLINE void drop_loops(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        void **object = GC_NEW(void *);
        *object = object;
        CHECK(GC_register_disappearing_link(object) == GC_SUCCESS);
        GC_register_finalizer(object, expect_cleared_field, NULL, NULL, NULL);
    }
}

TEST(link_breaks_a_finalizer_cycle)
{
    drop_loops();
    collect();
    CHECK_THAT(finalized, >=, MOST);
}

/* Guile prunes a weak table only when the number of the collection has changed. */
TEST(clearing_advances_the_collection_number)
{
    for (int round = 0; round < 3; round++) {
        link_objects(NULL);
        GC_word before = GC_get_gc_no();
        clear_slots(kept);
        for (size_t done = 0; count_cleared(short_links) == 0; done += 16 * KIB) {
            CHECK_THAT(done, <, 1024 * MIB);
            churn(16 * KIB);
        }
        CHECK_THAT(GC_get_gc_no(), >, before);
    }
}

static void *GC_CALLBACK read_link(void *link)
{
    return *(void **)link;
}

static void *churn_until_told(void *unused)
{
    while (!has_reached_stage(1))
        churn(64 * KIB);
    return unused;
}

/* A weak pointer that is read while another thread collects must give null or a sound object. */
static void read_links_during_cycles(bool takes_lock)
{
    void **links = new_links();
    pthread_t thread = start_thread(churn_until_told, NULL);
    uint64_t random = 1;
    for (GC_word goal = GC_get_gc_no() + 12; GC_get_gc_no() < goal;) {
        size_t i = random_below(&random, BATCH), place = random_below(&random, 4);
        void **object = takes_lock ? GC_call_with_alloc_lock(read_link, &links[i]) : links[i];
        if (!object) {
            links[i] = object = GC_NEW(void *);
            *object = memset(GC_MALLOC(32), (int)i, 32);
            CHECK(GC_general_register_disappearing_link(&links[i], object) != GC_NO_MEMORY);
        }
        CHECK(is_filled(*object, (int)i, 32));
        void **earlier = kept[place];
        CHECK(!earlier || links[*(unsigned char *)*earlier] == earlier);
        kept[place] = object;
        GC_SAFEPOINT();
    }
    reach_stage(1);
    join_thread(thread);
}

TEST(read_under_the_lock)
{
    read_links_during_cycles(true);
}

TEST(read_without_the_lock)
{
    read_links_during_cycles(false);
}
