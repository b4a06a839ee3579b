/* What the wrappers of clone and of syscall share. */
#ifndef OS_LINUX_ENTRY_CHILDREN_H
#define OS_LINUX_ENTRY_CHILDREN_H

#include <stdint.h>

/* The calling thread is about to clone with these flags. */
void children_note_clone(uint64_t flags);

#endif
