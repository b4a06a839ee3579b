/* What the files of this folder share. Nearly all that they offer may be called with the world
 * stopped, when another thread can hold the loader's lock, the process heap's or the C library's.
 * So they keep to calls that go straight to the kernel. */
#ifndef OS_WINDOWS_SYSTEM_H
#define OS_WINDOWS_SYSTEM_H

#include "os/range.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <winternl.h>

static inline void restore_last_error(const DWORD *saved)
{
    SetLastError(*saved);
}

/* The program's GetLastError is left as it was, like its errno, when the enclosing block ends. */
#define KEEP_LAST_ERROR                                                                            \
  const DWORD last_error __attribute__((cleanup(restore_last_error), unused)) = GetLastError()

/* NtCurrentTeb, which GCC takes for a read through a null pointer. */
static inline TEB *own_environment_block(void)
{
    TEB *block;
    __asm__("movq %%gs:0x30, %0" : "=r"(block));
    return block;
}

static inline struct range range_of_region(const MEMORY_BASIC_INFORMATION *region)
{
    return range_at((uintptr_t)region->BaseAddress, region->RegionSize);
}

/* Zeroed memory that is no root, or NULL. */
static inline void *allocate_pages(size_t bytes)
{
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

#endif
