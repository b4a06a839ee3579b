/* A thread may be running on a stack that is not its own: a coroutine's, or a signal stack. Then
 * that one is scanned from the stack pointer up, and the thread's own as a whole, since nothing
 * says how deep it was when the thread left it. The other stack may even lie within the own. */
#include "src/mark/stacks.h"

#include "os/checkers.h"
#include "os/memory.h"
#include "os/stacks.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/mark/roots.h"

/* A stack bottom from the client that is further off than this belongs to another stack. */
#define LARGEST_FIBER (16 * MIB)

static bool was_interrupted(const struct thread *thread)
{
    return AO_int_load_acquire(&thread->state) == THREAD_INTERRUPTED;
}

uintptr_t stacks_pointer_of(const struct thread *thread)
{
    return was_interrupted(thread) ? thread->interruption.stack_pointer
                                   : thread->snapshots.stack_pointer;
}

static void add_frame(struct range range, void *context)
{
    (void)context;
    roots_add(range, ROOT_STACK);
}

static void add_stack_range(struct range range, void *context)
{
    const struct thread *thread = context;
    roots_add(range, ROOT_STACK);
    os_checker_each_frame(was_interrupted(thread) ? &thread->interruption.thread : &thread->os,
                          range, add_frame, NULL);
}

static void add_registers_of(struct thread *thread)
{
    if (was_interrupted(thread))
        add_stack_range(thread->interruption.registers, thread);
    const struct snapshots *snapshots = &thread->snapshots;
    add_stack_range(range_at((uintptr_t)snapshots->words, snapshots->count * WORD_BYTES), thread);
}

void stacks_add_registers(void)
{
    for_each_thread (thread)
        if (thread_is_scanned(thread))
            add_registers_of(thread);
}

static void add_local_range(struct range range, void *context)
{
    (void)context;
    roots_add(range, ROOT_THREAD_LOCAL);
}

/* The main thread's stack is mapped only as far down as it has ever been used. */
static bool add_mapped_part_of_stack(struct thread *thread)
{
    struct range stack = thread->stack;
    const size_t page = os_page_size();
    uintptr_t unmapped = align_down(stack.start, page), mapped = align_up(stack.end, page);
    if (range_is_empty(stack))
        return true;
    if (!os_memory_is_mapped(stack)) {
        while (mapped - unmapped > page) {
            uintptr_t middle = align_down(unmapped + (mapped - unmapped) / 2, page);
            *(os_memory_is_mapped((struct range){middle, mapped}) ? &mapped : &unmapped) = middle;
        }
        if (!os_memory_has_hole((struct range){unmapped, mapped}))
            return false;
        stack.start = mapped;
    }
    os_memory_each_written(stack, add_stack_range, thread);
    return true;
}

/* The red zone may reach into a guard page, unless the thread's registers were saved below it. */
static bool is_red_zone_readable(const struct thread *thread, uintptr_t pointer)
{
    uintptr_t lowest = stacks_pointer_of(thread);
    return lowest >= align_down(pointer, os_page_size()) ||
           thread->interruption.registers.end == lowest;
}

/* Finds bounds for the stack that holds `pointer`. The lower one may be 0. */
static bool find_other_stack(const struct thread *thread, uintptr_t pointer, struct range *stack)
{
    struct object object;
    if (object_find(pointer, &object)) {
        *stack = object_range(&object);
        roots_add(range_at((uintptr_t)&object.start, WORD_BYTES), ROOT_STACK);
        return true;
    }
    uintptr_t bottom = thread->initial ? (uintptr_t)GC_stackbottom : thread->stack_bottom;
    bool is_fiber = bottom > pointer && bottom - pointer <= LARGEST_FIBER &&
                    !range_holds(thread->stack, bottom - 1);
    stack->start = 0;
    if (!(is_fiber && is_red_zone_readable(thread, pointer)) &&
        !os_memory_mapping_at(pointer, stack))
        return false;
    if (is_fiber)
        stack->end = bottom;
    return true;
}

/* A stranger's stack is looked up once. Its id may have passed to a new thread since. */
static void learn_about_stranger(struct thread *thread)
{
    if (thread->os.handle != thread->interruption.thread.handle || range_is_empty(thread->stack)) {
        thread->os = thread->interruption.thread;
        thread->stack = os_thread_stack_of(&thread->os);
    }
}

/* Other memory may lie within the limit to which the main thread's stack can grow. */
static bool is_at_home(const struct thread *thread, uintptr_t pointer)
{
    struct range used = {pointer, thread->stack.end};
    return range_holds(thread->stack, pointer) &&
           (range_size(used) <= LARGEST_FIBER || os_memory_is_mapped(used));
}

static const char *add_stacks_of(struct thread *thread)
{
    if (thread->role == ROLE_STRANGER && was_interrupted(thread))
        learn_about_stranger(thread);
    if (!host.replaces_malloc && range_is_empty(thread->stack) &&
        range_is_empty(thread->stack = os_thread_stack_of(&thread->os)))
        return "a thread's own stack cannot be found";
    uintptr_t lowest = stacks_pointer_of(thread);
    uintptr_t pointer = lowest + (was_interrupted(thread) ? os_red_zone_bytes : 0);
    struct range stack = thread->stack;
    bool at_home = is_at_home(thread, pointer);
    if (!at_home && !find_other_stack(thread, pointer, &stack))
        return "a thread is on a stack whose end cannot be found";
    add_stack_range((struct range){max_size(lowest, stack.start), stack.end}, thread);
    if ((!at_home || os_stack_has_inner(stack, pointer)) && !add_mapped_part_of_stack(thread))
        return "the system will not say how much of a stack is mapped";
    /* libc's layout is not looked up when the collector is its malloc. */
    if (!host.replaces_malloc &&
        !os_thread_each_local(&thread->os, thread->stack, add_local_range, NULL))
        return "a thread was stopped as it changed its thread-local data";
    return NULL;
}

const char *stacks_add_thread(struct thread *thread)
{
    add_registers_of(thread);
    return add_stacks_of(thread);
}

const char *stacks_add_stacks(void)
{
    for_each_thread (thread) {
        const char *failure = thread_is_scanned(thread) ? add_stacks_of(thread) : NULL;
        if (failure != NULL)
            return failure;
    }
    return NULL;
}
