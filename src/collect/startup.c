#include "src/collect/startup.h"

#include "config.h"
#include "os/checkers.h"
#include "os/process.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/base/store.h"
#include "src/base/zone.h"
#include "src/collect/collector.h"
#include "src/collect/finalizers.h"
#include "src/heap/blocks.h"
#include "src/heap/sweep.h"
#include "src/mark/neighbours.h"
#include "src/mark/team.h"
#include "src/mark/verify.h"
#include "src/thread/heap_lock.h"
#include "src/thread/world.h"

#include <errno.h>

volatile unsigned startup_is_done;

static void read_environment(void)
{
    for (const struct setting *setting = setting_table; setting->name != NULL; setting++) {
        const char *text = os_environment(setting->name);
        if (text != NULL && !setting_parse(setting, text, &settings))
            log_problem("ignoring %s=\"%.100s\": expected %s%s", setting->name, text,
                        setting->type == SETTING_CHOICE ? "one of " : "",
                        setting_expectation(setting));
    }
    if (settings.log_file[0] != '\0' && !log_use_file(settings.log_file))
        log_problem("ignoring GC_LOG_FILE: cannot write to %s", settings.log_file);
}

/* The environment overrides what the program has set. */
static void apply_settings(void)
{
    GC_dont_gc += settings.dont_gc;
    /* Valgrind does not know the calls that track writes, and says so at length. */
    settings.disable_incremental |= os_checker_follows_values();
    GC_find_leak |= settings.find_leak;
    if (settings.free_space_divisor != 0)
        GC_free_space_divisor = settings.free_space_divisor;
    if (settings.maximum_heap_size != 0)
        footprint.limit = settings.maximum_heap_size;
    if (settings.verify) {
        verify_start();
        sweep_start_poisoning();
    }
}

void startup_apply_pointer_rule(void)
{
    marking.interior_pointers = GC_all_interior_pointers != 0 || host.replaces_malloc;
    size_classes_set_padding(marking.interior_pointers);
}

/* The lock nests, so other fork handlers may allocate whichever order they run in. Helpers are
 * halted so that the child finds no lock of theirs held. */
static void before_fork(void)
{
    heap_lock();
    if (startup_is_done)
        team_halt();
}

static void after_fork_in_parent(void)
{
    heap_unlock();
}

static void after_fork_in_child(void)
{
    world_adopt_process();
    if (startup_is_done)
        collector_after_fork();
    threads_after_fork();
    heap_unlock();
    if (startup_is_done && current.thread == NULL)
        thread_attach();
}

static bool claim_memory(void)
{
    static bool has_zones;
    if (!has_zones) {
        if (!zones_start())
            return false;
        has_zones = true;
        blocks_start();
        store_start();
        neighbours_start();
        read_environment();
        apply_settings();
    }
    return spans_start() && team_start();
}

static bool start_under_lock(void)
{
    if (!claim_memory())
        return false;
    size_classes_start();
    marking.filters = os_filters(0);
    marking.wide = host.replaces_malloc;
    startup_apply_pointer_rule();
    world_adopt_process();
    finalizer_queue_start();
    collector_start();
    size_t initial = min_size(settings.initial_heap_size, footprint.limit);
    if (blocks_grow(max_size(initial / BLOCK_BYTES, 1)))
        planning_raise_least_heap(initial);
    else if (initial > 0)
        log_problem("ignoring GC_INITIAL_HEAP_SIZE: the system has no room for it");
    if (host.start != NULL)
        host.start();
    log_line("version " PACKAGE_VERSION ", process %u, %s filters", os_process_id(),
             marking.filters->name);
    return true;
}

static void adopt_initial_thread(void)
{
    struct thread *self = thread_attach();
    if (self == NULL)
        return;
    self->initial = self->announced = true;
    if (GC_stackbottom == NULL)
        GC_stackbottom = (char *)self->stack.end;
}

void startup_run(void)
{
    int saved_errno = errno;
    /* First of all, or a fork in another thread could leave its child with the lock held. */
    static volatile unsigned watches_forks;
    if (AO_int_compare_and_swap_full(&watches_forks, false, true))
        os_around_fork(before_fork, after_fork_in_parent, after_fork_in_child);
    /* This takes the loader's lock, which a thread may hold as it waits for the heap's. */
    if (!host.replaces_malloc) {
        os_thread_locals_prepare();
        os_checkers_prepare();
    }
    heap_lock();
    bool first = !startup_is_done && start_under_lock();
    if (first)
        AO_int_store_release(&startup_is_done, true);
    heap_unlock();
    if (first)
        adopt_initial_thread();
    if (first)
        os_checkers_add_root(zones_space());
    if (first && host.started != NULL)
        host.started();
    errno = saved_errno;
}
