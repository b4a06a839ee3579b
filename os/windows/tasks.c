/* Threads as the kernel sees them, their stacks, and their start and end. */
#include "os/windows/tasks.h"

#include "os/suspend.h"
#include "os/sync.h"

#include <errno.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>

/* What winternl.h leaves out. Toolhelp's list would be of the whole system, and allocate. */
NTSTATUS NTAPI NtGetNextThread(HANDLE process, HANDLE previous, ACCESS_MASK access,
                               ULONG attributes, ULONG flags, HANDLE *next);
#define NO_MORE_ENTRIES ((NTSTATUS)0x8000001a)
enum { STACK_RESERVATION_OFFSET = 0x1478 };

struct thread_basics {
    NTSTATUS exit_status;
    uintptr_t environment_block;
    uintptr_t process_id;
    uintptr_t thread_id;
    uintptr_t affinity;
    LONG priorities[2];
};

struct os_thread os_thread_self(void)
{
    return (struct os_thread){GetCurrentThreadId(), (uintptr_t)own_environment_block()};
}

bool thread_identify(HANDLE thread, struct os_thread *identity)
{
    struct thread_basics basics;
    if (!NT_SUCCESS(
            NtQueryInformationThread(thread, ThreadBasicInformation, &basics, sizeof basics, NULL)))
        return false;
    *identity = (struct os_thread){(uint32_t)basics.thread_id, basics.environment_block};
    return basics.exit_status == (NTSTATUS)STATUS_PENDING;
}

HANDLE thread_open(uint32_t id)
{
    DWORD access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
    HANDLE thread = OpenThread(access | SYNCHRONIZE, FALSE, id);
    if (thread == NULL || GetProcessIdOfThread(thread) == GetCurrentProcessId())
        return thread;
    CloseHandle(thread);
    return NULL;
}

struct range thread_unused_stack(const struct os_thread *thread)
{
    return (struct range){*(const uintptr_t *)(thread->handle + STACK_RESERVATION_OFFSET),
                          (uintptr_t)((const NT_TIB *)thread->handle)->StackLimit};
}

struct range os_thread_stack_of(const struct os_thread *thread)
{
    return (struct range){thread_unused_stack(thread).start,
                          (uintptr_t)((const NT_TIB *)thread->handle)->StackBase};
}

struct range os_thread_stack(void)
{
    struct os_thread self = os_thread_self();
    return os_thread_stack_of(&self);
}

bool os_thread_each(void (*visit)(uint32_t id, void *context), void *context)
{
    for (HANDLE previous = NULL, next;; previous = next) {
        NTSTATUS status =
            NtGetNextThread(GetCurrentProcess(), previous, THREAD_QUERY_INFORMATION, 0, 0, &next);
        if (previous != NULL)
            CloseHandle(previous);
        if (status != 0)
            return status == NO_MORE_ENTRIES;
        struct os_thread thread;
        if (thread_identify(next, &thread))
            visit(thread.id, context);
    }
}

static void count_thread(uint32_t id, void *count)
{
    (void)id;
    ++*(size_t *)count;
}

size_t os_thread_count(void)
{
    size_t count = 0;
    return os_thread_each(count_thread, &count) ? count : SIZE_MAX;
}

static void cross_out(uint32_t id, void *context)
{
    uint32_t *sought = context;
    if (*sought == id)
        *sought = 0;
}

enum os_thread_condition os_thread_condition(uint32_t id)
{
    KEEP_LAST_ERROR;
    HANDLE thread = thread_open(id);
    bool gone;
    if (thread != NULL) {
        gone = WaitForSingleObject(thread, 0) == WAIT_OBJECT_0;
        CloseHandle(thread);
    } else {
        /* The first error means that no thread has the id. After any other the list decides. */
        gone = GetLastError() == ERROR_INVALID_PARAMETER ||
               (os_thread_each(cross_out, &id) && id != 0);
    }
    return gone ? OS_THREAD_GONE : OS_THREAD_WAITING;
}

/* Only a thread that is OS_THREAD_RUNNABLE is asked about, and none is here. */
uint64_t os_thread_running_time(uint32_t id)
{
    (void)id;
    return os_now();
}

void os_thread_describe(uint32_t id, char *text, size_t capacity)
{
    snprintf(text, capacity, "%#x to a debugger", id);
}

void os_code_describe(uintptr_t address, char *text, size_t capacity)
{
    KEEP_LAST_ERROR;
    MEMORY_BASIC_INFORMATION region = {0};
    VirtualQuery((const void *)address, &region, sizeof region);
    uintptr_t base = (uintptr_t)region.AllocationBase;
    snprintf(text, capacity, "%#zx+%#zx", base, address - base);
}

void os_thread_keep_apart(uint32_t id)
{
    (void)id; /* Windows wakes a thread on an idle processor by itself. */
}

struct launch {
    void *(*run)(void *);
    void *argument;
};

static unsigned run_launched(void *argument)
{
    struct launch launch = *(struct launch *)argument;
    free(argument);
    errno = 0; /* The C library allocates a thread's errno when it is first used. */
    launch.run(launch.argument);
    return 0;
}

bool os_thread_spawn(void *(*run)(void *), void *argument)
{
    KEEP_LAST_ERROR;
    struct launch *launch = malloc(sizeof *launch);
    if (launch == NULL)
        return false;
    *launch = (struct launch){run, argument};
    HANDLE thread = (HANDLE)_beginthreadex(NULL, 0, run_launched, launch, 0, NULL);
    if (thread == NULL)
        free(launch);
    else
        CloseHandle(thread);
    return thread != NULL;
}

typedef void exit_callback(void);
static OS_THREAD_LOCAL exit_callback *on_exit_of_thread;

void os_thread_at_exit(void (*callback)(void))
{
    OS_OWN(exit_callback *, on_exit_of_thread) = callback;
}

static void NTAPI on_loader_event(void *image, DWORD reason, void *reserved)
{
    (void)image, (void)reserved;
    if (reason == DLL_THREAD_DETACH && OS_OWN(exit_callback *, on_exit_of_thread) != NULL)
        OS_OWN(exit_callback *, on_exit_of_thread)();
}

/* Unlike DllMain this works in a static library too. The loader goes by the order of the sections'
 * names, so it comes after the destructors of thread-local data. */
static const PIMAGE_TLS_CALLBACK loader_callback __attribute__((section(".CRT$XLY"), used)) =
    on_loader_event;
