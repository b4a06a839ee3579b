/* The compilers' -fsanitize-coverage=trace-pc calls this in every basic block, and so in every
 * loop. That puts polls into a program without an edit. */
#include "src/thread/safepoint.h"

__attribute__((visibility("default"))) void __sanitizer_cov_trace_pc(void);

void __sanitizer_cov_trace_pc(void)
{
    if (UNLIKELY(AO_int_load(&GC_stop_requested) != 0))
        safepoint_park((uintptr_t)__builtin_return_address(0));
}
