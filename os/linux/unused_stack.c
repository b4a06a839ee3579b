/* What lies below a stack pointer is dead, unless the thread is running on an array within one of
 * its own frames. */
#include "os/memory.h"
#include "os/process.h"
#include "os/stacks.h"
#include "os/survey.h"

#include <sys/auxv.h>

/* The fields about the stack lie within these. */
#ifdef __GLIBC__
enum { DESCRIPTOR_WORDS = 224 };
#else
enum { DESCRIPTOR_WORDS = 20 };
#endif

/* The stack's block ends within this. */
enum { DESCRIPTOR_REACH = 8 << 10 };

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

struct range os_stack_below(const struct os_thread *thread, uintptr_t stack_pointer)
{
    struct range stack = own_stack(thread);
    if (!range_holds(stack, stack_pointer) || os_stack_has_inner(stack, stack_pointer))
        return (struct range){0};
    return (struct range){stack.start, align_down(stack_pointer, sizeof stack_pointer)};
}
