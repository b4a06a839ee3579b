/* The program whose system calls fail. Besides the workload it keeps chains in the places that the
 * collector needs a system call to see. When the faults end, the collector must work again. */
#include "tests/hardening/workload.h"

#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#undef pthread_create

enum { ROUNDS = 2, AREA_BYTES = 1 << 20 };

static uint64_t random_state;
static sem_t stranger_has_chain, stranger_may_go;
static struct chain for_stranger;

static void *map_area(void)
{
    void *area = mmap(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED);
    return area;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        CHECK(errno == EINTR);
}

static void *hold_as_stranger(void *unused)
{
    struct chain chain = for_stranger;
    for_stranger = (struct chain){0};
    CHECK(sem_post(&stranger_has_chain) == 0);
    wait_for(&stranger_may_go);
    chain_check(&chain);
    return unused;
}

static void work_and_collect(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        scrub_stack();
        workload_round();
        opaque_pointer(allocate(3 * MIB, true));
        GC_gcollect_and_unmap();
    }
}

static void work_in_coroutine(void)
{
    struct chain chain = chain_new(&random_state);
    work_and_collect();
    chain_drop(&chain);
}

static void work_on_two_stacks(void)
{
    static ucontext_t home, away;
    struct chain chain = chain_new(&random_state);
    work_and_collect();
    CHECK(getcontext(&away) == 0);
    away.uc_stack = (stack_t){.ss_sp = map_area(), .ss_size = AREA_BYTES};
    away.uc_link = &home;
    makecontext(&away, work_in_coroutine, 0);
    CHECK(swapcontext(&home, &away) == 0);
    chain_drop(&chain);
}

static NOINLINE void leave_for_stranger(void)
{
    for_stranger = chain_new(&random_state);
}

/* A thread that never calls the collector cannot be stopped cooperatively. */
static void work_beside_stranger(void)
{
    pthread_t stranger;
    CHECK(sem_init(&stranger_has_chain, 0, 0) == 0 && sem_init(&stranger_may_go, 0, 0) == 0);
    leave_for_stranger();
    scrub_stack();
    bool has_started = GC_get_suspend_mode() != GC_SUSPEND_COOPERATIVE &&
                       pthread_create(&stranger, NULL, hold_as_stranger, NULL) == 0;
    if (has_started)
        wait_for(&stranger_has_chain);
    work_on_two_stacks();
    CHECK(sem_post(&stranger_may_go) == 0);
    if (has_started)
        join_thread(stranger);
}

static NOINLINE void leave_with_kernel(int poller, struct chain *protected)
{
    struct chain *chain = allocate(sizeof *chain, true);
    int ends[2];
    if (chain)
        *chain = chain_new(&random_state);
    struct epoll_event event = {.events = EPOLLOUT, .data.ptr = chain};
    CHECK(pipe(ends) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, ends[1], &event) == 0);
    *protected = chain_new(&random_state);
    CHECK(mprotect(protected, AREA_BYTES, PROT_NONE) == 0);
}

/* Only the preload library looks in these places. */
static void work_with_hidden_chains(void)
{
    struct chain *protected = map_area();
    struct epoll_event event;
    int poller = epoll_create1(0);
    leave_with_kernel(poller, protected);
    scrub_stack();
    work_beside_stranger();
    CHECK(mprotect(protected, AREA_BYTES, PROT_READ) == 0);
    chain_check(protected);
    CHECK(epoll_wait(poller, &event, 1, 0) == 1);
    if (event.data.ptr)
        chain_check(event.data.ptr);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    choose_allocator(argv[1]);
    workload_expects_refusals = true;
    workload_start(1);
    (allocations.use_malloc ? work_with_hidden_chains : work_beside_stranger)();

    getpgid(0); /* tells the tracer to stop failing calls */
    allocations.refusals = workload_finalized = 0;
    workload_expects_refusals = false;
    workload_round();
    collect();
    GC_invoke_finalizers();
    workload_finish();
    CHECK_THAT(allocations.refusals, ==, 0);
    CHECK_THAT(workload_finalized, >, 0);
    return EXIT_SUCCESS;
}
