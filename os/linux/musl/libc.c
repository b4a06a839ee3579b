/* Where musl keeps thread-local data. A thread's descriptor leads to all of it:
 *
 *   pthread keys   in one array
 *   all the rest   in a block for each module that has any, listed in the order of loading
 *
 * Every thread gets its block when a module is loaded, and none is ever unloaded. */
#include "os/linux/loader.h"
#include "os/linux/reserved_signal.h"
#include "os/thread.h"

#include "machine.h"

#include <limits.h>
#include <pthread.h>

/* musl uses it to make every thread change its user id. Its timer threads wait for 32, and a thread
 * keeps 33 blocked from when it is cancelled. */
const int reserved_signal = 34;

/* When dlopen fails, it frees entries that are still on the list. */
const bool loader_drops_while_adding = true;

enum { FRAME_BYTES = 512 };

static size_t keys_index;

static void do_nothing(void *argument)
{
    (void)argument;
}

/* In the descriptor, the pointer to the keys follows the one to the latest clean-up handler, which
 * is the only one into this frame. */
void os_thread_locals_prepare(void)
{
    const struct range frame = {(uintptr_t)__builtin_dwarf_cfa() - FRAME_BYTES,
                                (uintptr_t)__builtin_dwarf_cfa()};
    const volatile uintptr_t *descriptor = (const uintptr_t *)pthread_self();
    pthread_cleanup_push(do_nothing, NULL);
    size_t index = 0;
    while (!range_holds(frame, descriptor[index]))
        index++;
    keys_index = index + 1;
    pthread_cleanup_pop(false);
}

struct block_walk {
    const uintptr_t *table; /* entry 0 holds its length */
    size_t blocks_passed;
    range_visitor *visit;
    void *context;
};

static void visit_block_of(const struct module *module, void *context)
{
    struct block_walk *walk = context;
    const Elf64_Phdr *locals = module_header(module, PT_TLS);
    if (locals != NULL && ++walk->blocks_passed <= walk->table[0])
        walk->visit(range_at(walk->table[walk->blocks_passed], locals->p_memsz), walk->context);
}

bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context)
{
    (void)stack;
    const uintptr_t *descriptor = (const uintptr_t *)thread->handle;
    if (descriptor[keys_index] != 0)
        visit(range_at(descriptor[keys_index], PTHREAD_KEYS_MAX * sizeof(void *)), context);
    /* The table's address is at whichever end of the descriptor the thread pointer is. */
    size_t words_below = machine_descriptor_offset() / sizeof *descriptor;
    const uintptr_t *table = (const uintptr_t *)descriptor[words_below != 0 ? words_below - 1 : 1];
    return loader_each_module(visit_block_of, &(struct block_walk){table, 0, visit, context});
}
