/* Threads as the kernel sees them. */
#include "os/thread.h"

#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/suspend.h"
#include "os/sync.h"

#include <elf.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#define TASKS "/proc/self/task"

struct os_thread os_thread_self(void)
{
    return (struct os_thread){(uint32_t)SYSCALL(SYS_gettid), (uintptr_t)pthread_self()};
}

/* libc would read /proc for this. The kernel's random bytes lie above argv and environ. */
static struct range initial_stack_within(size_t limit)
{
    const size_t most = (size_t)1 << 30;
    uintptr_t top = align_down(getauxval(AT_RANDOM), sizeof(uintptr_t));
    return (struct range){top - (limit < most ? limit : most), top};
}

static struct range initial_stack(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    SYSCALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    return initial_stack_within(limit.rlim_cur);
}

/* The first test spares most threads the system calls. The last is for the only thread of a forked
 * child, which has the process's id whichever stack it is on. */
static bool is_on_initial_stack(void)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return range_holds(initial_stack_within(SIZE_MAX), here) &&
           os_thread_self().id == os_process_id() && range_holds(initial_stack(), here);
}

struct range os_thread_stack(void)
{
    if (is_on_initial_stack())
        return initial_stack();

    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (struct range){0};
    void *lowest;
    size_t size;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return range_at((uintptr_t)lowest, size);
}

bool os_thread_is_detached(void)
{
    pthread_attr_t attributes;
    int state = PTHREAD_CREATE_JOINABLE;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getdetachstate(&attributes, &state);
        pthread_attr_destroy(&attributes);
    }
    return state == PTHREAD_CREATE_DETACHED;
}

/* libc puts a thread's descriptor at the top of its stack. */
struct range os_thread_stack_of(const struct os_thread *thread)
{
    struct range mapping;
    if (thread->id == os_process_id())
        return initial_stack();
    if (!os_memory_mapping_at(thread->handle, &mapping))
        return (struct range){0};
    return (struct range){mapping.start, thread->handle};
}

/* In a virtual machine the scheduler takes a sleeping processor for a busy one, and wakes a thread
 * beside its waker. */
void os_thread_keep_apart(uint32_t id)
{
    cpu_set_t allowed = {0};
    unsigned here = 0;
    if (SYSCALL(SYS_sched_getaffinity, 0, sizeof allowed, &allowed) < 0 ||
        SYSCALL(SYS_getcpu, &here) < 0)
        return;
    if (CPU_COUNT(&allowed) > 1)
        CPU_CLR(here, &allowed);
    SYSCALL(SYS_sched_setaffinity, id, sizeof allowed, &allowed);
}

size_t os_thread_count(void)
{
    /* A directory has a link for each directory in it, and two more. */
    struct stat status = {0};
    long result = SYSCALL(SYS_newfstatat, AT_FDCWD, TASKS, &status, 0);
    if (result < 0 && result != -ENOENT && result != -ENOTDIR && result != -EACCES)
        return SIZE_MAX;
    return status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

bool os_thread_each(void (*visit)(uint32_t id, void *context), void *context)
{
    /* /proc may belong to another namespace, whose ids would name the wrong threads. */
    char own[48];
    struct stat status;
    snprintf(own, sizeof own, TASKS "/%u", os_thread_self().id);
    return SYSCALL(SYS_newfstatat, AT_FDCWD, own, &status, 0) == 0 &&
           directory_each_number(TASKS, visit, context);
}

static bool read_task_file(uint32_t id, const char *name, const char *prefix, char *rest,
                           size_t capacity)
{
    char path[64];
    snprintf(path, sizeof path, TASKS "/%u/%s", id, name);
    return text_file_find(path, prefix, rest, capacity);
}

static uint64_t blocked_signals(uint32_t id)
{
    char line[32];
    const char *text = line;
    uint64_t blocked;
    bool known = read_task_file(id, "status", "SigBlk:", line, sizeof line) &&
                 text_take_number(&text, 16, &blocked);
    return known ? blocked : 0;
}

static uint64_t bit_of(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

/* qemu-user pretends about the process's executable, but not about a thread's. */
static bool is_emulated(void)
{
    char told[128] = "", real[128] = "";
    return SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", told, sizeof told) > 0 &&
           SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", real, sizeof real) > 0 &&
           memcmp(told, real, sizeof told) != 0;
}

/* Its own threads take faults, and block every real-time signal. The program's threads cannot block
 * the first two through libc, since those stand for the ones that libc reserves. */
static bool belongs_to_emulator(uint64_t blocked)
{
    const uint64_t faults = bit_of(SIGILL) | bit_of(SIGFPE) | bit_of(SIGSEGV);
    const uint64_t real_time = ~(bit_of(34) - 1);
    return (blocked & (faults | real_time)) == real_time && is_emulated();
}

/* `fields` starts at the state. The flags are the sixth field after it. */
static bool runs_only_in_kernel(const char *fields)
{
    const uint64_t exiting = 0x4, io_worker = 0x10, user_worker = 0x4000;
    for (int skipped = 0; skipped < 6 && fields != NULL; skipped++)
        fields = strchr(fields + 1, ' ');
    uint64_t flags;
    return fields != NULL && text_take_number(&fields, 10, &flags) &&
           (flags & (exiting | io_worker | user_worker)) != 0;
}

/* False if it is in none, or the kernel will not say. */
static bool current_call(uint32_t id, uint64_t *number)
{
    char line[32];
    const char *fields = line;
    return read_task_file(id, "syscall", "", line, sizeof line) &&
           text_take_number(&fields, 10, number);
}

enum os_thread_condition os_thread_condition(uint32_t id)
{
    if (SYSCALL(SYS_sched_getscheduler, id) == -ESRCH)
        return OS_THREAD_GONE;
    char line[128];
    const char *name_end = NULL;
    if (read_task_file(id, "stat", "", line, sizeof line))
        name_end = strrchr(line, ')');
    if (name_end == NULL || name_end[1] != ' ' || name_end[2] == '\0')
        return OS_THREAD_WAITING;

    char state = name_end[2];
    if (state == 'Z' || state == 'X' || runs_only_in_kernel(name_end + 2))
        return OS_THREAD_GONE;
    uint64_t blocked = blocked_signals(id);
    if (belongs_to_emulator(blocked))
        return OS_THREAD_GONE;
    if (state == 'R')
        return OS_THREAD_RUNNABLE;
    if (state == 'S' && (blocked & bit_of(os_suspend_signal())) != 0)
        return OS_THREAD_DEAF;
    uint64_t call;
    return current_call(id, &call) && call == SYS_futex ? OS_THREAD_LOCKED : OS_THREAD_WAITING;
}

uint64_t os_thread_running_time(uint32_t id)
{
    /* What pthread_getcpuclockid would make of the id. */
    const clockid_t clock = (clockid_t)(~id << 3 | 6);
    struct timespec time = {0};
    if (SYSCALL(SYS_clock_gettime, clock, &time) < 0)
        return os_now();
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The calls that threads usually wait in, and that every processor has. */
static const char *name_of_call(uint64_t number)
{
#define CALL(name)                                                                                 \
  {                                                                                                \
    SYS_##name, #name                                                                              \
  }
    static const struct {
        unsigned number;
        char name[16];
    } calls[] = {
        CALL(read),    CALL(write),       CALL(futex),    CALL(nanosleep), CALL(clock_nanosleep),
        CALL(ppoll),   CALL(epoll_pwait), CALL(pselect6), CALL(accept),    CALL(accept4),
        CALL(connect), CALL(recvfrom),    CALL(recvmsg),  CALL(sendto),    CALL(sendmsg),
        CALL(wait4),   CALL(waitid),      CALL(openat),   CALL(flock),     CALL(rt_sigtimedwait),
#ifdef SYS_poll
        CALL(poll),    CALL(epoll_wait),  CALL(select),   CALL(pause),
#endif
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i].number == number)
            return calls[i].name;
    return NULL;
}

void os_thread_describe(uint32_t id, char *text, size_t capacity)
{
    char name[32] = "";
    read_task_file(id, "comm", "", name, sizeof name);
    uint64_t call;
    if (!current_call(id, &call))
        snprintf(text, capacity, "\"%s\", running", name);
    else if (name_of_call(call) != NULL)
        snprintf(text, capacity, "\"%s\", in system call %s", name, name_of_call(call));
    else
        snprintf(text, capacity, "\"%s\", in system call %u", name, (unsigned)call);
}

struct code_search {
    uintptr_t address;
    char *text;
    size_t capacity;
    struct mapping file_start; /* the latest that was seen */
};

static bool describe_if_holder(const struct mapping *mapping, void *context)
{
    struct code_search *search = context;
    if (mapping->inode != 0 && mapping->file_offset == 0 && mapping->readable)
        search->file_start = *mapping;
    if (!range_holds(mapping->range, search->address))
        return true;
    if (mapping->inode == 0 || mapping->inode != search->file_start.inode)
        return false;
    /* A program that is not position-independent lies where it was linked. */
    uintptr_t start = search->file_start.range.start;
    uintptr_t bias = ((const Elf64_Ehdr *)start)->e_type == ET_EXEC ? 0 : start;
    snprintf(search->text, search->capacity, "%s+0x%" PRIxPTR, mapping->name,
             search->address - bias);
    return false;
}

/* dladdr would give a symbol, but takes the loader's lock. addr2line takes this offset. */
void os_code_describe(uintptr_t address, char *text, size_t capacity)
{
    snprintf(text, capacity, "0x%" PRIxPTR, address);
    struct code_search search = {.address = address, .text = text, .capacity = capacity};
    mappings_each(describe_if_holder, &search);
}
