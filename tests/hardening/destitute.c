/* Uses the interface with so little memory that the collector cannot start, or can only just. No
 * call may abort or hang, and everything works once there is memory again. */
#include "tests/support/test.h"

#include <gc/gc_disclaim.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <gc/javaxfc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/hardening/usage.h"
#include "tests/support/system.h"

enum { STEP_KIB = 128, STEPS = 40 };

static void *root;

static void finalize(void *object UNUSED, void *data UNUSED)
{
}

static void visit(void *object UNUSED, size_t size UNUSED, void *data UNUSED)
{
}

static int disclaim(void *object UNUSED)
{
    return 0;
}

static GC_ToggleRefStatus drop(void *object UNUSED)
{
    return GC_TOGGLE_REF_DROP;
}

static void *identity(void *data)
{
    return data;
}

static void *come_back(void *data)
{
    return GC_call_with_gc_active(identity, data);
}

static void allocate_in_every_way(void)
{
    static const struct GC_finalizer_closure closure = {finalize, NULL};
    static GC_word bitmap[4] = {5, 0, 0, 1}, type[2];
    GC_descr layout = GC_make_descriptor(bitmap, 256);
    GC_init_gcj_malloc(0, NULL);
    int kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, true, true);
    GC_register_disclaim_proc(kind, disclaim, false);
    void *objects[] = {
        GC_malloc(10),
        GC_malloc(MIB),
        GC_malloc_atomic(10),
        GC_malloc_uncollectable(10),
        GC_memalign(4096, 10),
        GC_realloc(NULL, 10),
        GC_strdup("text"),
        GC_malloc_many(32),
        GC_generic_malloc(10, kind),
        GC_malloc_explicitly_typed(2048, layout),
        GC_calloc_explicitly_typed(4, 2048, layout),
        GC_gcj_malloc(16, type),
        GC_finalized_malloc(10, &closure),
        GC_debug_malloc(10, GC_EXTRAS),
        GC_debug_strdup("text", GC_EXTRAS),
    };
    for (size_t i = 0; i < LENGTH(objects); i++)
        CHECK(objects[i] == NULL || GC_base(objects[i]) != NULL);
    root = objects[0];
}

static void register_things(void)
{
    static void *link, *moved;
    void *target = root != NULL ? root : &root;
    GC_exclude_static_roots(&link, &link + 1);
    GC_remove_roots(&link, &link + 1);
    GC_register_displacement(8);
    GC_register_finalizer(target, finalize, NULL, NULL, NULL);
    int outcome = GC_general_register_disappearing_link(&link, target);
    CHECK(outcome == GC_SUCCESS || outcome == GC_NO_MEMORY);
    CHECK((GC_move_disappearing_link(&link, &moved) == GC_SUCCESS) == (outcome == GC_SUCCESS));
    CHECK(GC_unregister_disappearing_link(&moved) == (outcome == GC_SUCCESS));
    GC_set_toggleref_func(drop);
    GC_toggleref_add(target, false);
}

static void use_threads(void)
{
    struct GC_stack_base base;
    GC_get_my_stackbottom(&base);
    GC_register_my_thread(&base);
    GC_PREPARE_BLOCKING;
    CHECK(GC_do_blocking(come_back, &base) == &base);
    GC_FINISH_BLOCKING;
    GC_SAFEPOINT();
    GC_stop_world_external();
    GC_walk_heap(visit, NULL);
    GC_start_world_external();
    GC_start_mark_threads();
    pthread_t thread;
    if (pthread_create(&thread, NULL, identity, NULL) == 0)
        join_thread(thread);
}

static void collect_in_every_way(void)
{
    GC_enable_incremental();
    GC_expand_hp(0);
    GC_expand_hp(MIB);
    GC_start_incremental_collection();
    GC_collect_a_little();
    GC_gcollect_and_unmap();
    GC_alloc_lock();
    GC_enumerate_reachable_objects_inner(visit, NULL);
    GC_alloc_unlock();
    GC_invoke_finalizers();
    GC_finalize_all();
    struct GC_prof_stats_s figures;
    GC_get_prof_stats(&figures, sizeof figures);
    CHECK_THAT(GC_get_free_bytes(), <=, GC_get_heap_size());
}

static void live_through(int resource, const char *figure, size_t spare_kib)
{
    struct rlimit usual, tight;
    CHECK(getrlimit(resource, &usual) == 0);
    tight = (struct rlimit){(status_figure(figure) + spare_kib) * KIB, usual.rlim_max};
    CHECK(setrlimit(resource, &tight) == 0);
    GC_INIT();
    CHECK(spare_kib > 0 || !GC_is_init_called());
    allocate_in_every_way();
    register_things();
    use_threads();
    collect_in_every_way();
    CHECK(spare_kib < (STEPS - 1) * STEP_KIB || root != NULL);

    CHECK(setrlimit(resource, &usual) == 0);
    root = memset(GC_malloc_atomic(100), 7, 100);
    churn_through_cycles(1);
    collect();
    CHECK(is_filled(root, 7, 100));
}

/* From here on the calls go straight to libc, so that the collector knows nothing of the thread. */
#undef pthread_create
#undef pthread_join

static void *lift_limit_later(void *usual)
{
    await_stage(1);
    sleep_milliseconds(20);
    CHECK(setrlimit(RLIMIT_AS, usual) == 0);
    await_stage(2);
    return NULL;
}

/* The other thread cannot be given a record at first, so the call has to wait. */
static void stop_the_world_in_want(void)
{
    struct rlimit usual;
    pthread_t thread;
    CHECK(getrlimit(RLIMIT_AS, &usual) == 0);
    CHECK(pthread_create(&thread, NULL, lift_limit_later, &usual) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){KIB, usual.rlim_max}) == 0);
    CHECK(!GC_is_init_called());
    reach_stage(1);
    GC_stop_world_external();
    GC_start_world_external();
    reach_stage(2);
    CHECK(pthread_join(thread, NULL) == 0);
    collect();
}

/* run_in_child would start the collector in the parent. */
static void check_shortage(int resource, const char *figure, size_t spare_kib)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        live_through(resource, figure, spare_kib);
        _exit(EXIT_SUCCESS);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (status != 0)
        FAIL("wait status %#x, with %zu KiB of %s to spare", status, spare_kib, figure);
}

int main(void)
{
    /* The stack cannot grow either. */
    scrub_stack();
    for (size_t kib = 0; kib < STEPS * STEP_KIB; kib += STEP_KIB) {
        check_shortage(RLIMIT_AS, "VmSize", kib);
        check_shortage(RLIMIT_DATA, "VmData", kib);
    }
    stop_the_world_in_want();
    puts("ok");
    return EXIT_SUCCESS;
}
