/* The sanitizers are reached through weak symbols, and Valgrind through its client requests. */
#include "os/checkers.h"

#include "valgrind.h"

void *asan_fake_stack(void) __asm__("__asan_get_current_fake_stack") __attribute__((weak));
void *asan_find_frame(void *fake_stack, uintptr_t address, uintptr_t *start,
                      uintptr_t *end) __asm__("__asan_addr_is_in_fake_stack") __attribute__((weak));
void lsan_add_root(uintptr_t start, size_t bytes) __asm__("__lsan_register_root_region")
    __attribute__((weak));

enum {
    RUNNING_ON_VALGRIND = 0x1001,
    CHANGE_ERROR_DISABLEMENT = 0x1801,
    MAKE_MEMORY_DEFINED = 0x4d430002,
};

/* A thread can ask only for its own fake stack. But the answer is a thread-local variable, which
 * lies equally far from every thread's handle. 0 when there are no fake stacks. */
static uintptr_t fake_stack_offset;

static void look_for_fake_stack(struct range locals, void *fake_stack)
{
    locals = range_shrink(locals, sizeof fake_stack);
    for (uintptr_t at = locals.start; at < locals.end && fake_stack_offset == 0;
         at += sizeof fake_stack)
        if (*(void **)at == fake_stack)
            fake_stack_offset = at - os_thread_self().handle;
}

void os_checkers_prepare(void)
{
    void *fake_stack = asan_fake_stack != NULL ? asan_fake_stack() : NULL;
    const struct os_thread self = os_thread_self();
    if (fake_stack != NULL)
        os_thread_each_local(&self, (struct range){0}, look_for_fake_stack, fake_stack);
}

void os_checker_each_frame(const struct os_thread *thread, struct range range, range_visitor *visit,
                           void *context)
{
    void *fake_stack =
        fake_stack_offset != 0 ? *(void **)(thread->handle + fake_stack_offset) : NULL;
    if (fake_stack == NULL)
        return;
    range = range_shrink(range, sizeof(uintptr_t));
    for (uintptr_t at = range.start; at < range.end; at += sizeof at) {
        struct range frame;
        if (asan_find_frame(fake_stack, *(const uintptr_t *)at, &frame.start, &frame.end) != NULL)
            visit(frame, context);
    }
}

void os_checkers_add_root(struct range space)
{
    if (lsan_add_root != NULL)
        lsan_add_root(space.start, range_size(space));
}

static uintptr_t ask_valgrind(uintptr_t request, uintptr_t first, uintptr_t second)
{
    return valgrind_request((const uintptr_t[6]){request, first, second});
}

bool os_checker_follows_values(void)
{
    return ask_valgrind(RUNNING_ON_VALGRIND, 0, 0) != 0;
}

void os_checker_trust(struct range range)
{
    ask_valgrind(MAKE_MEMORY_DEFINED, range.start, range_size(range));
}

void os_checker_look_away(void)
{
    ask_valgrind(CHANGE_ERROR_DISABLEMENT, 1, 0);
}

void os_checker_look_back(void)
{
    ask_valgrind(CHANGE_ERROR_DISABLEMENT, UINTPTR_MAX, 0);
}
