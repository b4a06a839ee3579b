/* For a system with no red zone, no stacks within stacks and no memory checker. */
#include "os/checkers.h"
#include "os/stacks.h"

const size_t os_red_zone_bytes = 0;

bool os_stack_has_inner(struct range stack, uintptr_t pointer)
{
    (void)stack;
    (void)pointer;
    return false;
}

void os_checkers_prepare(void)
{
}

void os_checkers_add_root(struct range space)
{
    (void)space;
}

bool os_checker_follows_values(void)
{
    return false;
}

void os_checker_trust(struct range range)
{
    (void)range;
}

void os_checker_look_away(void)
{
}

void os_checker_look_back(void)
{
}

void os_checker_each_frame(const struct os_thread *thread, struct range range, range_visitor *visit,
                           void *context)
{
    (void)thread;
    (void)range;
    (void)visit;
    (void)context;
}
