/* Under GC_PRINT_STATS, each process ends its log with its totals. */
#include "os/lifespan.h"
#include "os/process.h"
#include "src/base/log.h"
#include "src/collect/collector.h"
#include "src/collect/cycle.h"
#include "src/collect/startup.h"
#include "src/preload/modes.h"
#include "src/thread/heap_lock.h"

__attribute__((destructor)) static void log_summary(void)
{
    static bool logged;
    if (!settings.print_stats || logged)
        return;
    logged = true;
    heap_lock();
    collector_finish_sweep();
    log_line("process %u: %zu collections, %zu skipped; %zu pauses, %zu us in all, longest %zu us; "
             "%zu bytes %sreclaimed",
             os_process_id(), (size_t)GC_gc_no, cycle_totals.skipped, cycle_totals.pauses,
             (size_t)(cycle_totals.pause_ns / MICROSECOND),
             (size_t)(cycle_totals.longest_pause_ns / MICROSECOND), heap.swept_bytes,
             free_is_immediate() ? "of leaks " : "");
    heap_unlock();
}

/* A program that never allocates still has its settings checked. */
__attribute__((constructor)) static void plan_summary(void)
{
    if (startup_ensure() && settings.print_stats)
        os_before_exit(log_summary);
}
