/* Starting, the reports at exit, and the functions of gc_inspect.h. */
#include "src/inspect/inspect.h"

#include "gc/gc_inspect.h"
#include "os/reports.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/base/wipe.h"
#include "src/collect/startup.h"
#include "src/inspect/leaks.h"
#include "src/inspect/profile.h"
#include "src/inspect/records.h"
#include "src/inspect/retention.h"
#include "src/inspect/timeline.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"

#include <errno.h>

enum { HIGHEST_EXIT_STATUS = 255 };

/* Preloaded, every mapping is a root. Letting the stacks go takes a thread; if the last thread is
 * ending, that one would be the last in turn, and would end the process. */
static ALWAYS_INLINE void remove_stale_pointers(void)
{
    if (host.replaces_malloc && leaks_are_sought() && current.lock_depth == 0 && !current.exiting)
        os_release_dead_stacks();
    wipe_stack();
}

typedef long question(const void *argument);

/* A debugger or a signal handler may call from anywhere, even from inside a blocking region. */
static NOINLINE long ask(const char *asker, question *answer, const void *argument)
{
    if (current.lock_depth > 0) {
        log_problem("%s: this thread is inside the collector", asker);
        return -1;
    }
    int saved_errno = errno;
    struct thread *self = startup_attach();
    if (self == NULL) {
        log_problem("%s: out of memory", asker);
        return -1;
    }
    struct paused_region region = region_step_out(self);
    heap_lock();
    long result = answer(argument);
    heap_unlock();
    region_step_in(self, region);
    errno = saved_errno;
    return result;
}

static long report_leaks(const void *unused)
{
    (void)unused;
    if (leaks_are_sought())
        return leaks_report();
    log_problem("GC_report_leaks: the program was not started with %s",
                host.replaces_malloc ? "GC_MODE=leaks" : "GC_FIND_LEAK=1");
    return -1;
}

long GC_report_leaks(void)
{
    remove_stale_pointers();
    return ask(__func__, report_leaks, NULL);
}

static long write_profile(const void *path)
{
    if (profile_is_on())
        return profile_write(path) ? 0 : -1;
    log_problem("GC_write_profile: the program was not started with GC_PROFILE");
    return -1;
}

int GC_write_profile(const char *path)
{
    return (int)ask(__func__, write_profile, path);
}

struct query {
    uintptr_t address;
    struct range registers;
};

static long explain(const void *argument)
{
    const struct query *query = argument;
    return retention_explain(query->address, query->registers);
}

static NOINLINE long ask_why(const void *address, uintptr_t caller_stack)
{
    struct query query = {(uintptr_t)address, {(uintptr_t)__builtin_dwarf_cfa(), caller_stack}};
    return ask("GC_why_alive", explain, &query);
}

/* This frame holds the caller's registers, and nothing else. */
long GC_why_alive(const void *address)
{
    __builtin_unwind_init();
    long length = ask_why(address, (uintptr_t)__builtin_dwarf_cfa());
    AO_compiler_barrier(); /* no tail call */
    return length;
}

/* A search that could not be made must not pass for one that found nothing. */
static long write_reports(const void *unused)
{
    (void)unused;
    bool has_failed = leaks_are_sought() && leaks_report() < 0;
    if (profile_is_on())
        profile_write(NULL);
    if (timeline_is_on())
        timeline_flush();
    return has_failed || leaks_were_found();
}

static int at_exit(void)
{
    remove_stale_pointers();
    return ask("no report at exit", write_reports, NULL) != 0 && leaks_are_sought()
               ? (int)settings.leak_exit_status
               : 0;
}

void inspect_update(void)
{
    static volatile unsigned awaits_exit, keeps_error;
    if (!AO_int_load_acquire(&startup_is_done))
        return;
    leaks_start();
    if (leaks_are_sought() && AO_int_compare_and_swap_full(&keeps_error, false, true))
        os_keep_standard_error();
    if ((leaks_are_sought() || profile_is_on() || timeline_is_on()) &&
        AO_int_compare_and_swap_full(&awaits_exit, false, true))
        os_at_exit(at_exit);
}

void inspect_start(void)
{
    if (settings.leak_exit_status > HIGHEST_EXIT_STATUS) {
        log_problem("GC_LEAK_EXIT_STATUS is too high, so it will be %d", HIGHEST_EXIT_STATUS);
        settings.leak_exit_status = HIGHEST_EXIT_STATUS;
    }
    timeline_start();
    profile_start();
    if (settings.record_sites)
        records_start();
    inspect_update();
}
