/* What lies below a stack pointer is dead, unless the thread is running on an array within one of
 * its own frames. A coroutine or a signal handler that does so leaves a sign above the pointer. */
#include "os/memory.h"
#include "os/process.h"
#include "os/survey.h"

#include <signal.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum {
    DESCRIPTOR_WORDS = 224,     /* the fields about the stack lie within these */
    DESCRIPTOR_REACH = 8 << 10, /* and the stack's block ends within this */
    LIBC_REACH = 4 << 20,
};

/* A thread's descriptor lies at the top of its stack's block, and has the block's start and size
 * side by side. */
static struct range stack_in_descriptor(uintptr_t descriptor)
{
    const uintptr_t *words = (const uintptr_t *)descriptor;
    for (size_t i = 0; descriptor != 0 && i < DESCRIPTOR_WORDS; i++)
        if (words[i] < descriptor && words[i + 1] < words[i] && words[i + 1] > DESCRIPTOR_REACH &&
            words[i] + words[i + 1] - descriptor - 1 < DESCRIPTOR_REACH)
            return (struct range){words[i], descriptor};
    return (struct range){0};
}

struct range os_stack_of_spawned(const struct os_thread *thread)
{
    return stack_in_descriptor(thread->handle);
}

static struct range own_stack(const struct os_thread *thread)
{
    struct range stack = stack_in_descriptor(thread->handle);
    if (range_is_empty(stack) && thread->id == os_process_id() &&
        !os_memory_mapping_at(getauxval(AT_RANDOM), &stack))
        return (struct range){0};
    return stack;
}

static void never_run(void)
{
}

/* The address in libc that every coroutine of makecontext's returns to, or 0. */
static uintptr_t coroutine_exit(void)
{
    static struct {
        uintptr_t stack[32];
        ucontext_t context;
    } sample;
    sample.context.uc_stack = (stack_t){.ss_sp = sample.stack, .ss_size = sizeof sample.stack};
    makecontext(&sample.context, never_run, 0);
    const uintptr_t libc = (uintptr_t)makecontext;
    for (const uintptr_t *word = (const uintptr_t *)&sample; word < (uintptr_t *)(&sample + 1);
         word++)
        if (*word != (uintptr_t)never_run && *word - libc + LIBC_REACH < 2 * LIBC_REACH)
            return *word;
    return 0;
}

/* A signal's frame describes the alternate stack. */
static bool describes_inner_stack(const uintptr_t *words, struct range stack, uintptr_t pointer)
{
    struct range described = range_at(words[offsetof(stack_t, ss_sp) / sizeof *words],
                                      words[offsetof(stack_t, ss_size) / sizeof *words]);
    return range_holds(described, pointer) && range_covers(stack, described);
}

static bool has_inner_stack(struct range stack, uintptr_t pointer)
{
    static uintptr_t sign;
    if (sign == 0 && (sign = coroutine_exit()) == 0)
        return true;
    for (const uintptr_t *word = (const uintptr_t *)align_up(pointer, sizeof *word);
         (uintptr_t)word + sizeof(stack_t) <= stack.end; word++)
        if (*word == sign || describes_inner_stack(word, stack, pointer))
            return true;
    return false;
}

struct range os_stack_below(const struct os_thread *thread, uintptr_t stack_pointer)
{
    struct range stack = own_stack(thread);
    if (!range_holds(stack, stack_pointer) || has_inner_stack(stack, stack_pointer))
        return (struct range){0};
    return (struct range){stack.start, align_down(stack_pointer, sizeof stack_pointer)};
}
