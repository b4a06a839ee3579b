/* Threads that are not on their own stack: coroutines, fibers and signal stacks. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <gc/gc_mark.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* Crystal writes GC_stackbottom */

#define STACK_SIZE (512 * KIB)

/* makecontext would do, but musl has none. */
void call_on_stack(void (*body)(void), void *top);
#ifdef __x86_64__
__asm__(".pushsection .text\n call_on_stack: push %rbp\n mov %rsp, %rbp\n mov %rsi, %rsp\n"
        "call *%rdi\n leave\n ret\n .popsection");
#else
__asm__(".pushsection .text\n .balign 4\n call_on_stack: stp x29, x30, [sp, -16]!\n mov x29, sp\n"
        "mov sp, x1\n blr x0\n mov sp, x29\n ldp x29, x30, [sp], 16\n ret\n .popsection");
#endif

static char *other_stack;
static struct watch *outer_watch, *inner_watch;
static void (*while_away)(void);

static void collect_here(void)
{
    slot locals[BATCH];
    CHECK_SCANNED(locals);
    CHECK_INTACT(inner_watch);
    CHECK_INTACT(outer_watch);
}

static void wait_here(void)
{
    reach_stage(1);
    await_stage(2);
}

static void on_other_stack(void)
{
    slot locals[BATCH];
    CHECK_THAT((uintptr_t)locals - (uintptr_t)other_stack, <, STACK_SIZE);
    inner_watch = watch_slots(locals);
    while_away();
    opaque_pointer(locals);
}

static void (*switch_stacks)(void);

static void *go_away(void *unused)
{
    slot locals[BATCH];
    outer_watch = watch_slots(locals);
    scrub_stack();
    switch_stacks();
    CHECK_KEPT(outer_watch);
    opaque_pointer(locals);
    return unused;
}

/* First this thread collects from the other stack. Then it stops a thread that is on it. */
static void check_both_stacks(void (*how)(void), void *stack)
{
    other_stack = stack;
    switch_stacks = how;
    while_away = collect_here;
    go_away(NULL);

    while_away = wait_here;
    pthread_t thread = start_thread(go_away, NULL);
    await_stage(1);
    collect_here();
    reach_stage(2);
    join_thread(thread);
}

static void enter_coroutine(void)
{
    call_on_stack(on_other_stack, other_stack + STACK_SIZE);
}

/* As Nix does: the stack is a root, but the switch is never reported. */
TEST(coroutine_added_as_a_root)
{
    char *stack = map_memory(STACK_SIZE);
    GC_add_roots(stack, stack + STACK_SIZE);
    check_both_stacks(enter_coroutine, stack);
}

static void churn_here(void)
{
    for (int round = 0; round < 8; round++) {
        churn_through_cycles(1);
        CHECK_INTACT(inner_watch);
    }
}

/* Cycles that keep their marks track the writes to such a root, the collector's own among them. */
TEST(coroutine_in_a_large_root)
{
    char *memory = map_memory(8 * MIB);
    GC_add_roots(memory, memory + 8 * MIB);
    other_stack = memory + 8 * MIB - STACK_SIZE;
    switch_stacks = enter_coroutine;
    while_away = churn_here;
    go_away(NULL);
}

TEST(coroutine_in_the_heap_through_cycles)
{
    other_stack = GC_MALLOC(STACK_SIZE);
    switch_stacks = enter_coroutine;
    while_away = churn_here;
    go_away(NULL);
}

TEST(coroutine_unannounced)
{
    check_both_stacks(enter_coroutine, map_memory(STACK_SIZE));
}

TEST(coroutine_from_malloc)
{
    check_both_stacks(enter_coroutine, unscanned_memory(STACK_SIZE));
}

/* After the limit is raised, other memory may lie where the main stack could grow. */
TEST_WITH(within_the_limit_of_the_main_stack, BEFORE_INIT | UNLISTED)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
    limit.rlim_cur = 256 * MIB;
    if (setrlimit(RLIMIT_STACK, &limit) != 0)
        skip("the stack has a hard limit");
    GC_INIT();
    void *place = (void *)(((uintptr_t)&limit - 64 * MIB) & -MIB);
    CHECK(mmap(place, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
          place);
    check_both_stacks(enter_coroutine, place);
}

TEST(coroutine_in_the_heap)
{
    check_both_stacks(enter_coroutine, GC_MALLOC(STACK_SIZE));
}

static void collect_on_hidden_stack(void)
{
    slot locals[BATCH];
    struct watch *stack_watch = watch_new();
    watch_object(stack_watch, (void *)locals);
    CHECK_SCANNED(locals);
    CHECK_INTACT(stack_watch);
    CHECK_INTACT(outer_watch);
}

/* Nothing but the stack pointer refers to it, and it is not scanned as an object. */
static void enter_atomic_object(void)
{
    call_on_stack(collect_on_hidden_stack, (char *)GC_MALLOC_ATOMIC(STACK_SIZE) + STACK_SIZE);
}

TEST(coroutine_keeps_its_object)
{
    switch_stacks = enter_atomic_object;
    go_away(NULL);
}

static void handle_signal(int number UNUSED)
{
    on_other_stack();
}

static void enter_signal_stack(void)
{
    stack_t stack = {.ss_sp = other_stack, .ss_size = STACK_SIZE}, none = {.ss_flags = SS_DISABLE};
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_ONSTACK};
    CHECK(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(raise(SIGUSR1) == 0);
    CHECK(sigaltstack(&none, NULL) == 0);
}

TEST(signal_stack)
{
    check_both_stacks(enter_signal_stack, map_memory(STACK_SIZE));
}

/* The frames that hold the outer pointers then lie below the stack pointer. */
static void (*enter_carved_stack)(void);

static NOINLINE void *carve_and_go_away(void *unused)
{
    _Alignas(16) char stack[STACK_SIZE];
    other_stack = stack;
    switch_stacks = enter_carved_stack;
    go_away(NULL);
    opaque_pointer(stack);
    return unused;
}

static void wait_here_blocked(void)
{
    GC_PREPARE_BLOCKING;
    wait_here();
    GC_FINISH_BLOCKING;
}

/* The thread collects from the carved stack, is stopped on it, or blocks on it. */
static void check_carved_stack(void (*how)(void), void (*meanwhile)(void))
{
    pthread_t thread;
    pthread_attr_t attributes;
    enter_carved_stack = how;
    while_away = collect_here;
    carve_and_go_away(NULL);

    while_away = meanwhile;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, 2 * STACK_SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, carve_and_go_away, NULL) == 0);
    await_stage(1);
    collect_here();
    reach_stage(2);
    join_thread(thread);
}

TEST(signal_stack_carved_out)
{
    check_carved_stack(enter_signal_stack, wait_here);
}

TEST(signal_stack_carved_out_and_blocked)
{
    check_carved_stack(enter_signal_stack, wait_here_blocked);
}

#ifdef __GLIBC__
static void enter_context(void)
{
    static ucontext_t inner, outer;
    CHECK(getcontext(&inner) == 0);
    inner.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = STACK_SIZE};
    inner.uc_link = &outer;
    makecontext(&inner, on_other_stack, 0);
    CHECK(swapcontext(&outer, &inner) == 0);
}

TEST(coroutine_carved_out)
{
    check_carved_stack(enter_context, wait_here);
}
#endif

/* Stands for a function that has all but filled its stack. */
static atomic_int spinning;

static void spin(void)
{
    spinning = 1;
    while (spinning == 1)
        continue;
}

static void *spin_at_the_guard(void *lowest)
{
    stack_t signal_stack = {.ss_sp = map_memory(STACK_SIZE), .ss_size = STACK_SIZE};
    slot locals[BATCH];
    outer_watch = watch_slots(locals);
    CHECK(sigaltstack(&signal_stack, NULL) == 0);
    GC_set_stackbottom(NULL, &(struct GC_stack_base){other_stack});
    call_on_stack(spin, (char *)lowest + 64);
    opaque_pointer(locals);
    return NULL;
}

TEST(red_zone_reaches_the_guard_page)
{
    char *guard = map_memory(STACK_SIZE);
    CHECK(mprotect(guard, 64 * KIB, PROT_NONE) == 0);
    for (int announced = 0; announced <= 1; announced++) {
        other_stack = announced ? guard + STACK_SIZE : NULL;
        spinning = 0;
        pthread_t thread = start_thread(spin_at_the_guard, guard + 64 * KIB);
        while (spinning == 0)
            sched_yield();
        CHECK_KEPT(outer_watch);
        spinning = 2;
        join_thread(thread);
    }
}

static void enter_registered_signal_stack(void)
{
    struct GC_stack_base base;
    GC_get_my_stackbottom(&base);
    GC_register_altstack((char *)base.mem_base - 64 * KIB, 64 * KIB, other_stack, STACK_SIZE);
    enter_signal_stack();
}

TEST(signal_stack_registered)
{
    check_both_stacks(enter_registered_signal_stack, map_memory(STACK_SIZE));
}

/* A runtime with fibers reports the running one's bottom, and pushes the sleeping ones itself. */
static struct {
    void *top;
    struct GC_stack_base base;
    void *thread;
} sleeper;
static GC_push_other_roots_proc previous_hook;
static bool hook_sets_bottom;

static void set_bottom(void *thread, void *bottom)
{
    GC_set_stackbottom(thread, &(struct GC_stack_base){.mem_base = bottom});
}

static void GC_CALLBACK push_sleeper(void)
{
    if (sleeper.top)
        GC_push_all_eager(sleeper.top, sleeper.base.mem_base);
    if (hook_sets_bottom && sleeper.thread)
        set_bottom(sleeper.thread, sleeper.top ? other_stack + STACK_SIZE : sleeper.base.mem_base);
    previous_hook();
}

static void install_hook(void)
{
    previous_hook = GC_get_push_other_roots();
    GC_set_push_other_roots(push_sleeper);
}

static NOINLINE void enter_fiber(void)
{
    sleeper.thread = GC_get_my_stackbottom(&sleeper.base);
    CHECK(sleeper.thread);
    GC_alloc_lock();
    sleeper.top = __builtin_frame_address(0);
    if (!hook_sets_bottom)
        set_bottom(NULL, other_stack + STACK_SIZE);
    GC_alloc_unlock();
    enter_coroutine();
    GC_alloc_lock();
    set_bottom(NULL, sleeper.base.mem_base);
    sleeper.top = sleeper.thread = NULL;
    GC_alloc_unlock();
}

TEST(fiber_sets_the_bottom)
{
    install_hook();
    check_both_stacks(enter_fiber, map_memory(STACK_SIZE));
}

/* As threaded Crystal does: the hook sets bottoms, with the collector's lock held. */
TEST(hook_sets_the_bottom)
{
    hook_sets_bottom = true;
    install_hook();
    check_both_stacks(enter_fiber, map_memory(STACK_SIZE));
}

static NOINLINE void enter_fiber_by_variable(void)
{
    sleeper.base.mem_base = GC_stackbottom;
    sleeper.top = __builtin_frame_address(0);
    CHECK_THAT((uintptr_t)sleeper.base.mem_base - (uintptr_t)sleeper.top, <, MIB);
    GC_stackbottom = other_stack + STACK_SIZE;
    enter_coroutine();
    GC_stackbottom = sleeper.base.mem_base;
    sleeper.top = NULL;
}

/* As single-threaded Crystal does. */
TEST(fiber_writes_the_variable)
{
    install_hook();
    other_stack = map_memory(STACK_SIZE);
    switch_stacks = enter_fiber_by_variable;
    while_away = collect_here;
    go_away(NULL);
}

static void *collect_on_a_small_stack(void *unused)
{
    slot locals[BATCH];
    struct watch *watch = watch_slots(locals);
    churn_through_cycles(2);
    CHECK_INTACT(watch);
    opaque_pointer(locals);
    return unused;
}

TEST(supplied_by_the_program)
{
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, map_memory(128 * KIB), 128 * KIB) == 0);
    CHECK(pthread_create(&thread, &attributes, collect_on_a_small_stack, NULL) == 0);
    join_thread(thread);
}
