/* A DLL with data, and with thread-local data as compilers other than GCC lay it out. */
#include "os/windows/compiler.h"
#include "tests/support/watch.h"

static slot data[BATCH];
static OS_THREAD_LOCAL struct locals {
    slot slots[BATCH];
} locals;

slot *library_data(void)
{
    return data;
}

slot *library_locals(void)
{
    return OS_OWN(struct locals, locals).slots;
}
