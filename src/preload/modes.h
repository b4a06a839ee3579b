/* When a block of malloc's is reused, by GC_MODE:
 *
 *   collect      once it is freed, or unreachable
 *   ignore-free  once it is unreachable
 *   quarantine   once it is both
 *   leaks        once it is freed */
#ifndef SRC_PRELOAD_MODES_H
#define SRC_PRELOAD_MODES_H

#include "src/base/settings.h"

static inline bool free_is_immediate(void)
{
    return LIKELY(settings.malloc_mode == MODE_COLLECT) || settings.malloc_mode == MODE_LEAKS;
}

#endif
