/*
 * The one place where the three builds of the suspension benchmark differ:
 *
 *   POLLS_BY_HAND      the macros of gc/gc_coop.h
 *   POLLS_BY_COMPILER  no annotation: the compiler polls, and libgc-preload brackets libc's calls
 *   neither            libgc's interface, which has no polls
 */
#ifndef BENCH_ANNOTATIONS_H
#define BENCH_ANNOTATIONS_H

#include "bench/common/collector.h"

#if defined(POLLS_BY_HAND)
#  include <gc/gc_coop.h>
#elif !defined(GC_SAFEPOINT)
#  define GC_SAFEPOINT() ((void)0)
#endif

static inline void in_blocking_region(GC_fn_type call, void *argument)
{
#if defined(POLLS_BY_HAND)
    GC_PREPARE_BLOCKING;
    call(argument);
    GC_FINISH_BLOCKING;
#elif defined(POLLS_BY_COMPILER)
    call(argument);
#else
    GC_do_blocking(call, argument);
#endif
}

#endif
