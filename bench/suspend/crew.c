/* Threads that start together, when the pipe they wait on is closed. */
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "bench/suspend/suspend.h"

enum { STACK_BYTES = 256 << 10, SETTLING_MS = 5 };

typedef struct Member {
    struct Member *next;
    pthread_t thread;
    Job *job;
    int descriptor;
    uint64_t operations;
} Member;

static Member *crew;
static int gate[2];
static atomic_size_t still_starting, still_waking;

/* Threads that began work at once would keep the rest from a core, and so in their regions. */
static void await_all_awake(void)
{
    if (atomic_fetch_sub(&still_waking, 1) == 1)
        start_timer();
    while (!timer_started()) {
        sched_yield();
        GC_SAFEPOINT();
    }
}

static void *work(void *argument)
{
    Member *member = argument;
    unsigned char nothing = 0;
    atomic_fetch_sub(&still_starting, 1);
    receive_byte(gate[0], &nothing);
    await_all_awake();
    member->operations = member->job(member->descriptor);
    return NULL;
}

void hire(Job *job, int descriptor)
{
    if (crew == NULL)
        require(pipe(gate) == 0, "a pipe can be made");
    Member *member = GC_NEW(Member);
    *member = (Member){.next = crew, .job = job, .descriptor = descriptor};
    crew = member;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    atomic_fetch_add(&still_starting, 1);
    atomic_fetch_add(&still_waking, 1);
    require(pthread_create(&member->thread, &attributes, work, member) == 0, "a thread starts");
    pthread_attr_destroy(&attributes);
}

void await_crew(void)
{
    do
        sleep_ms(SETTLING_MS);
    while (atomic_load(&still_starting) > 0);
}

void release_crew(void)
{
    close(gate[1]);
    while (!timer_started())
        sleep_ms(1);
}

uint64_t join_crew(void)
{
    uint64_t operations = 0;
    for (const Member *member = crew; member != NULL; member = member->next) {
        pthread_join(member->thread, NULL);
        operations += member->operations;
    }
    return operations;
}
