/* Output that may carry pointers. */
#ifndef OS_LINUX_ENTRY_SENDS_H
#define OS_LINUX_ENTRY_SENDS_H

#include "os/linux/entry/held.h"

/* A call that has returned. All that send start with these three arguments. */
struct sending {
    int target;
    long data;
    size_t length;
    long result;
    size_t ticket; /* from before the call */
};

/* Holds the blocks that it named, if system call `number` is one that sends. */
void sends_note(long number, struct sending sending);

#endif
