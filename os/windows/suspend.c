/* Stopping from outside. SuspendThread only makes the request; GetThreadContext waits until it has
 * taken effect. Of a thread in a system call or an exception it gives the registers that the thread
 * will return with, and the kernel keeps any others on the stack. Whoever calls these functions
 * holds the heap lock. */
#include "os/suspend.h"

#include "os/sync.h"
#include "os/windows/holds.h"
#include "os/windows/tasks.h"

/* A thread that is starting or ending can refuse for a moment. */
enum { ATTEMPTS = 16 };

enum { BUCKETS = 251 };

#define REGISTER_SETS (CONTEXT_CONTROL | CONTEXT_INTEGER | CONTEXT_FLOATING_POINT)
#define WIDE_REGISTER_SETS (REGISTER_SETS | 0x40) /* CONTEXT_XSTATE */
#define WIDE_VECTORS UINT64_C(0xc4) /* the rest of YMM0-15, of ZMM0-15, and ZMM16-31 */

struct hold {
    struct hold *next;
    uint32_t id;
    HANDLE thread;
    struct os_interruption interruption;
    _Alignas(16) char registers[];
};

static const struct os_suspend_callbacks *callbacks;
static DWORD register_sets, register_bytes;
static struct hold *holds[BUCKETS], *spare_holds;

void os_suspend_prepare(const struct os_suspend_callbacks *wanted)
{
    callbacks = wanted;
}

static struct hold *make_hold(void)
{
    if (register_bytes == 0) {
        register_sets =
            (GetEnabledXStateFeatures() & WIDE_VECTORS) != 0 ? WIDE_REGISTER_SETS : REGISTER_SETS;
        InitializeContext(NULL, register_sets, NULL, &register_bytes);
    }
    return allocate_pages(sizeof(struct hold) + register_bytes);
}

static bool read_registers(struct hold *hold, struct os_interruption *interruption)
{
    CONTEXT *context;
    DWORD bytes = register_bytes;
    memset(hold->registers, 0, bytes);
    if (!InitializeContext(hold->registers, register_sets, &context, &bytes) ||
        (register_sets == WIDE_REGISTER_SETS && !SetXStateFeaturesMask(context, WIDE_VECTORS)) ||
        !GetThreadContext(hold->thread, context))
        return false;
    interruption->registers = range_at((uintptr_t)hold->registers, register_bytes);
    /* A new frame may reach into the guard page, where it has stored nothing yet. */
    struct range unused = thread_unused_stack(&interruption->thread);
    interruption->stack_pointer = range_holds(unused, context->Rsp) ? unused.end : context->Rsp;
    return true;
}

static bool stop_and_read(struct hold *hold, struct os_interruption *interruption)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        /* Wine lists a thread before it exists, and would wait for it while its creator is held. */
        if (thread_identify(hold->thread, &interruption->thread) &&
            interruption->thread.handle != 0 && SuspendThread(hold->thread) != (DWORD)-1) {
            if (read_registers(hold, interruption))
                return true;
            ResumeThread(hold->thread);
        }
        if (WaitForSingleObject(hold->thread, attempt > ATTEMPTS / 2) == WAIT_OBJECT_0)
            return false;
        os_yield();
    }
    return false;
}

static void move_hold(struct hold **from, struct hold **to)
{
    struct hold *hold = *from;
    *from = hold->next;
    hold->next = *to;
    *to = hold;
}

static struct hold **link_to(uint32_t id)
{
    struct hold **link = &holds[id % BUCKETS];
    while (*link != NULL && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

const struct os_interruption *hold_on(uint32_t id)
{
    const struct hold *hold = *link_to(id);
    return hold != NULL ? &hold->interruption : NULL;
}

const struct os_interruption *hold_take(uint32_t id)
{
    if (spare_holds == NULL)
        spare_holds = make_hold();
    struct hold *hold = spare_holds;
    if (hold == NULL || (hold->thread = thread_open(id)) == NULL)
        return NULL;
    if (!stop_and_read(hold, &hold->interruption)) {
        CloseHandle(hold->thread);
        return NULL;
    }
    hold->id = id;
    move_hold(&spare_holds, &holds[id % BUCKETS]);
    return &hold->interruption;
}

bool os_suspend(const struct os_thread *thread, void *token)
{
    KEEP_LAST_ERROR;
    const struct os_interruption *interruption = hold_take(thread->id);
    if (interruption != NULL && !callbacks->interrupted(token, interruption))
        os_resume(thread);
    return interruption != NULL;
}

void os_resume(const struct os_thread *thread)
{
    KEEP_LAST_ERROR;
    struct hold **link = link_to(thread->id);
    if (*link == NULL)
        return;
    ResumeThread((*link)->thread);
    CloseHandle((*link)->thread);
    move_hold(link, &spare_holds);
}

/* There are no signals, so no request is ever blocked or on its way. */

void os_suspend_allow(void)
{
}

void os_suspend_flush(void)
{
}

int os_suspend_signal(void)
{
    return -1;
}

bool os_suspend_choose_signal(int number)
{
    return number == -1;
}
