/* Threads and coroutines. */
#include "tests/preload/leaking.h"

#include <limits.h>
#include <signal.h>
#include <ucontext.h>

#define STACK_BYTES (256 * KIB)

static ucontext_t scheduler, task;

static void run_task(void)
{
    struct node *lists[LISTS];
    lists_fill(lists, 1);
    leak(LEAK_BYTES / 2);
    CHECK(swapcontext(&task, &scheduler) == 0);
    lists_check(lists, 1);
}

static NOINLINE void check_coroutine_on(void *stack)
{
    struct node *lists[LISTS];
    lists_fill(lists, 1);
    CHECK(getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    task.uc_link = &scheduler;
    makecontext(&task, run_task, 0);
    CHECK(swapcontext(&scheduler, &task) == 0);
    leak(LEAK_BYTES / 2);
    CHECK(swapcontext(&scheduler, &task) == 0);
    lists_check(lists, 1);
    check_bounded();
}

/* With this much alive, the collector leaves out what it takes to be the dead part of a stack. */
static void keep_plenty(void)
{
    static void *volatile plenty;
    plenty = must_malloc(8 * MIB);
    CHECK(plenty);
    collect();
}

TEST(coroutine_on_a_mapping)
{
    keep_plenty();
    check_coroutine_on(map_memory(STACK_BYTES));
}

TEST(coroutine_on_a_block)
{
    keep_plenty();
    check_coroutine_on(must_malloc(STACK_BYTES));
}

TEST(coroutine_within_a_frame)
{
    char stack[STACK_BYTES];
    keep_plenty();
    check_coroutine_on(stack);
}

static void leak_in_handler(int number)
{
    (void)number;
    leak_and_check_bounded();
}

static NOINLINE void raise_beside_lists(void)
{
    struct node *lists[LISTS];
    lists_fill(lists, 1);
    CHECK(raise(SIGUSR1) == 0);
    lists_check(lists, 1);
}

TEST(signal_stack_within_a_frame)
{
    char stack[STACK_BYTES];
    keep_plenty();
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    struct sigaction action = {.sa_handler = leak_in_handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    raise_beside_lists();
}

static void *take_turns(void *unused)
{
    struct node *list = list_new(1);
    leak(LEAK_BYTES / 2);
    reach_stage(1);
    await_stage(2);
    list_check(list, 1);
    return unused;
}

static void check_thread_with(const pthread_attr_t *attributes)
{
    pthread_t thread;
    keep_plenty();
    CHECK(pthread_create(&thread, attributes, take_turns, NULL) == 0);
    await_stage(1);
    leak(LEAK_BYTES / 2);
    reach_stage(2);
    join_thread(thread);
    check_bounded();
}

TEST(smallest)
{
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    check_thread_with(&attributes);
}

TEST(given_within_a_mapping_that_holds_data)
{
    char *arena = map_memory(PAGE + STACK_BYTES);
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, arena + PAGE, STACK_BYTES) == 0);
    lists_fill((struct node **)arena, 1);
    check_thread_with(&attributes);
    lists_check((struct node **)arena, 1);
}

TEST(with_every_signal_blocked)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    check_thread_with(NULL);
}

static void *return_a_list(void *seed)
{
    return list_new((size_t)seed);
}

TEST(results_that_await_a_join)
{
    pthread_t threads[LISTS];
    for (size_t i = 0; i < LISTS; i++)
        threads[i] = start_thread(return_a_list, (void *)i);
    leak_and_check_bounded();
    for (size_t i = 0; i < LISTS; i++)
        list_check(join_thread(threads[i]), i);
}

static void *outlive_main(void *main_thread)
{
    struct node *lists[LISTS];
    lists_fill(lists, 1);
    join_thread((pthread_t)main_thread);
    leak_and_check_bounded();
    lists_check(lists, 1);
    puts("ok");
    exit(EXIT_SUCCESS);
}

TEST(after_the_main_thread_has_exited)
{
    start_thread(outlive_main, (void *)pthread_self());
    pthread_exit(NULL);
}

static void *leak_some(void *unused)
{
    leak(LEAK_BYTES / 2);
    return unused;
}

static void allocate_in_fork_handler(void)
{
    list_check(list_new(3), 3);
}

static void go_on_in_child(void *inherited)
{
    GC_word before = GC_get_gc_no();
    leak(50 * MIB);
    CHECK_THAT(GC_get_gc_no(), >, before);
    list_check(inherited, 1);
}

static void *fork_repeatedly(void *list)
{
    for (int i = 0; i < 8; i++)
        run_in_child(go_on_in_child, list);
    return NULL;
}

TEST(fork_beside_a_thread_that_allocates)
{
    CHECK(pthread_atfork(allocate_in_fork_handler, allocate_in_fork_handler,
                         allocate_in_fork_handler) == 0);
    pthread_t worker = start_thread(leak_some, NULL);
    join_thread(start_thread(fork_repeatedly, list_new(1)));
    join_thread(worker);
    check_bounded();
}
