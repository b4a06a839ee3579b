/* Cooperative suspension: a thread stops at polls, and needs no stopping while it is in a call that
 * may block. The same source runs in all three modes. This header is Gleaner's own, not libgc's. */
#ifndef GC_COOP_H
#define GC_COOP_H

#include "gc.h"

GC_BEGIN_DECLS

typedef enum {
    GC_SUSPEND_PREEMPTIVE,  /* a running thread is signalled */
    GC_SUSPEND_COOPERATIVE, /* it stops at its next poll; no signal is ever sent */
    GC_SUSPEND_HYBRID       /* it gets a short time to reach a poll, and then is signalled */
} GC_suspend_mode;

/* Chooses the mode, before GC_INIT. The variable GC_SUSPEND overrides it. Returns 1, or 0 when it
 * is too late or there is no such mode. */
GC_API int GC_set_suspend_mode(GC_suspend_mode mode);
GC_API GC_suspend_mode GC_get_suspend_mode(void);

/* For the macros below. */
GC_API volatile unsigned GC_stop_requested;
GC_API void GC_safepoint(void);
GC_API void GC_enter_blocking(void *frame_top);
GC_API void GC_leave_blocking(void);

/* A poll: one load and one branch. Put one in each loop that can run long without allocating. */
#define GC_SAFEPOINT() (__builtin_expect(GC_stop_requested != 0, 0) ? GC_safepoint() : (void)0)

/* These statements bracket a call that may block. Between them a thread must not allocate, nor read
 * or write a pointer to a collected object anywhere but in its own variables. They nest, and they
 * preserve errno. A callback gets back in with GC_call_with_gc_active. */
#define GC_PREPARE_BLOCKING GC_enter_blocking(__builtin_dwarf_cfa())
#define GC_FINISH_BLOCKING GC_leave_blocking()

/* Two walks for a thread that has the world stopped: in an event callback from
 * GC_EVENT_POST_STOP_WORLD to GC_EVENT_PRE_START_WORLD, or after GC_stop_world_external. They
 * return 1, or 0 if the world is not stopped or something could not be seen. A visitor may ask
 * about objects, but must not allocate or free them, nor start another walk. */

/* Visits each object that has not been freed or found dead. `size` is what GC_size says. */
typedef void (*GC_object_visitor)(void *object, size_t size, void *data);
GC_API int GC_walk_heap(GC_object_visitor visit, void *data);

/* Visits the registers, stacks and thread-local data of each thread, in runs of words that may
 * overlap. `thread` is as in GC_set_on_thread_event: on POSIX, a pthread_t. */
typedef void (*GC_root_visitor)(void *thread, void *const *words, size_t count, void *data);
GC_API int GC_walk_thread_roots(GC_root_visitor visit, void *data);

GC_END_DECLS

#ifdef __cplusplus

/* A blocking region that lasts as long as the variable does. */
class gc_blocking_region
{
  public:
    __attribute__((__always_inline__)) gc_blocking_region()
    {
        GC_PREPARE_BLOCKING;
    }
    ~gc_blocking_region()
    {
        GC_FINISH_BLOCKING;
    }

  private:
    gc_blocking_region(const gc_blocking_region &);
    gc_blocking_region &operator=(const gc_blocking_region &);
};

#endif

#endif
