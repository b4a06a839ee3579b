/* Waiting system calls, made in blocking regions, with a count of those that a stop cut short. */
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "bench/suspend/suspend.h"

static bool regions_omitted;
static atomic_uint_fast64_t interruptions;

typedef struct {
    int descriptor;
    unsigned char byte;
    ssize_t count;
} Reading;

void omit_blocking_regions(void)
{
    regions_omitted = true;
}

uint64_t interrupted_calls(void)
{
    return atomic_load(&interruptions);
}

static bool was_interrupted(ssize_t result)
{
    if (result >= 0)
        return false;
    require(errno == EINTR, "a waiting call fails only by being interrupted");
    atomic_fetch_add(&interruptions, 1);
    return true;
}

static void block(GC_fn_type call, void *argument)
{
    if (regions_omitted)
        call(argument);
    else
        in_blocking_region(call, argument);
}

/* As in an event loop, the wait is in poll, which the kernel never restarts after a signal. */
static void *read_when_ready(void *argument)
{
    Reading *reading = argument;
    struct pollfd wanted = {.fd = reading->descriptor, .events = POLLIN};
    while (was_interrupted(poll(&wanted, 1, -1)))
        continue;
    do
        reading->count = read(reading->descriptor, &reading->byte, 1);
    while (was_interrupted(reading->count));
    return NULL;
}

bool receive_byte(int descriptor, unsigned char *byte)
{
    Reading reading = {.descriptor = descriptor};
    block(read_when_ready, &reading);
    *byte = reading.byte;
    return reading.count == 1;
}

static void *sleep_once(void *milliseconds)
{
    was_interrupted(poll(NULL, 0, *(int *)milliseconds));
    return NULL;
}

void sleep_ms(int milliseconds)
{
    block(sleep_once, &milliseconds);
}
