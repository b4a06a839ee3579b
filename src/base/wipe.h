/* Frames that are about to be made must not show what earlier ones left behind, or a stale pointer
 * would keep its object. */
#ifndef SRC_BASE_WIPE_H
#define SRC_BASE_WIPE_H

#include "src/base/basics.h"

#include <string.h>

/* Zeroes the stack just below the caller's frame. */
static NOINLINE __attribute__((unused)) void wipe_stack(void)
{
    char area[3072];
    memset(area, 0, sizeof area);
    __asm__ volatile("" : : "r"(area) : "memory");
}

#endif
