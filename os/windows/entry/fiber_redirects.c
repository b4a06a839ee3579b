/* What gc.h turns the fiber calls into. Windows keeps no list of fibers, so these keep one, and all
 * that a listed fiber holds is a root: its argument, registers, stack and FLS slots. */
#include "gc/gc_win32_redirects.h"
#include "os/memory.h"
#include "os/windows/locals.h"
#include "src/api/entry.h"
#include "src/base/table.h"
#include "src/mark/roots.h"

/* What a fiber's address points to. It is as the fiber left it when it last gave way. */
struct fiber_record {
    uintptr_t argument;
    uintptr_t exception_list;
    uintptr_t stack_base;
    uintptr_t stack_limit;
    uintptr_t stack_reservation;
    CONTEXT registers;
    uintptr_t before_fls[2];
    uintptr_t fls;
};

struct fiber {
    struct table_entry address;
    uintptr_t serial; /* tells it from a later fiber at that address */
    struct range stack;
};

static struct table fibers = {.entry_size = sizeof(struct fiber)};
static AO_t last_serial;

static void add_range(struct range range, void *context)
{
    (void)context;
    roots_add(range, ROOT_STACK);
}

/* A fiber that is running has its newer frames scanned as its thread's. */
static void add_fiber(const struct fiber *fiber)
{
    struct locals_walk walk = {.visit = add_range};
    const struct fiber_record *record = (const void *)fiber->address.key;
    /* Code without the redirects may have deleted it. */
    if (!may_be_heap(&walk, fiber->address.key, sizeof *record) ||
        record->stack_base != fiber->stack.end)
        return;
    add_range(range_at(fiber->address.key, sizeof *record), NULL);
    visit_fls(&walk, record->fls);
    struct range stack = fiber->stack;
    if (range_holds(stack, record->registers.Rsp))
        stack.start = record->registers.Rsp;
    if (record->registers.Rsp != 0)
        os_memory_each_written(stack, add_range, NULL);
}

static void add_fibers_as_roots(void)
{
    for (size_t index = 0; index < fibers.entries.count; index++)
        if (table_at(&fibers, index)->key != 0)
            add_fiber((const struct fiber *)table_at(&fibers, index));
}

static void *remember(struct fiber_record *record, void *argument)
{
    static struct root_provider provider = {.add = add_fibers_as_roots};
    if (record == NULL)
        return NULL;
    api_lock();
    if (AO_fetch_and_add1(&last_serial) == 0)
        roots_add_provider(&provider);
    struct fiber *fiber = table_find(&fibers, (uintptr_t)record);
    if (fiber != NULL || (fiber = table_add(&fibers, (uintptr_t)record)) != NULL)
        *fiber = (struct fiber){
            fiber->address, last_serial, {record->stack_reservation, record->stack_base}};
    else
        roots_note_lost("a fiber");
    heap_unlock();
    GC_reachable_here(argument);
    return record;
}

static void forget(void *address, uintptr_t newest_serial)
{
    heap_lock();
    struct fiber *fiber = table_find(&fibers, (uintptr_t)address);
    if (fiber != NULL && fiber->serial <= newest_serial)
        table_remove(&fibers, &fiber->address);
    table_compact(&fibers);
    heap_unlock();
}

static void forget_running_fiber(void)
{
    if (AO_load(&last_serial) != 0 && IsThreadAFiber())
        forget(((const NT_TIB *)own_environment_block())->FiberData, UINTPTR_MAX);
}

void *GC_CreateFiber(size_t stack_size, LPFIBER_START_ROUTINE start, void *argument)
{
    return remember(CreateFiber(stack_size, start, argument), argument);
}

void *GC_CreateFiberEx(size_t committed, size_t reserved, DWORD flags, LPFIBER_START_ROUTINE start,
                       void *argument)
{
    return remember(CreateFiberEx(committed, reserved, flags, start, argument), argument);
}

void *GC_ConvertThreadToFiber(void *argument)
{
    return remember(ConvertThreadToFiber(argument), argument);
}

void *GC_ConvertThreadToFiberEx(void *argument, DWORD flags)
{
    return remember(ConvertThreadToFiberEx(argument, flags), argument);
}

int GC_ConvertFiberToThread(void)
{
    forget_running_fiber();
    return ConvertFiberToThread();
}

/* The callbacks of its FLS slots run meanwhile, and need their values. */
static void *delete_fiber(void *address)
{
    uintptr_t newest_serial = AO_load(&last_serial);
    DeleteFiber(address);
    forget(address, newest_serial);
    return NULL;
}

/* From a blocking region it could free a stack that is being scanned. */
void GC_DeleteFiber(void *fiber)
{
    GC_call_with_gc_active(delete_fiber, fiber);
}

/* A thread that ends takes with it the fiber that it is running. */
static void NTAPI on_loader_event(void *image, DWORD reason, void *reserved)
{
    (void)image, (void)reserved;
    if (reason == DLL_THREAD_DETACH)
        forget_running_fiber();
}

static const PIMAGE_TLS_CALLBACK loader_callback __attribute__((section(".CRT$XLX"), used)) =
    on_loader_event;
