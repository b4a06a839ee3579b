/* In cooperative mode, a thread that does not poll is named once, and nothing is reclaimed. A
 * thread that is late through no fault of the program's is not named. */
#include "tests/suspend/worker.h"

#include <dlfcn.h>
#include <elf.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static char message[4096];

/* Keeps what the collections print. */
static void collect_into_message(int collections)
{
    int file = memfd_create("messages", 0), original = dup(STDERR_FILENO);
    CHECK(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    while (collections-- > 0)
        GC_gcollect();
    CHECK(dup2(original, STDERR_FILENO) >= 0 && pread(file, message, sizeof message - 1, 0) >= 0);
    fputs(message, stdout);
}

/* Has some collections fail, and keeps the one line that they print. */
static void capture_complaint(void)
{
    slot locals[BATCH];
    struct watch *garbage = watch_slots(locals);
    clear_slots(locals);
    GC_word before = GC_get_gc_no();
    collect_into_message(12);
    CHECK(message[0] != '\0' && strchr(message, '\n') == message + strlen(message) - 1);
    CHECK_THAT(GC_get_gc_no(), ==, before);
    CHECK_INTACT(garbage);
    reach_stage(4);
    sleep_milliseconds(20);
    CHECK_RECLAIMED(garbage);
}

static void check_names(const char *activity)
{
    CHECK(strncmp(message, "gleaner: thread ", strlen("gleaner: thread ")) == 0);
    CHECK(strstr(message, "\"culprit\"") != NULL && strstr(message, activity) != NULL);
}

static void *poll_then_spin(void *unused)
{
    pthread_setname_np(pthread_self(), "culprit");
    reach_stage(1);
    while (!has_reached_stage(2))
        GC_SAFEPOINT();
    reach_stage(3);
    while (!has_reached_stage(4))
        continue;
    await_stage(5);
    return unused;
}

TEST_WITH(says_where_it_last_polled, UNLISTED)
{
    pthread_t thread = start_thread(poll_then_spin, NULL);
    await_stage(1);
    collect();
    reach_stage(2);
    await_stage(3);
    capture_complaint();
    check_names("running");

    Dl_info program;
    const char *offset = strstr(message, "on-linux+0x");
    CHECK(offset != NULL && dladdr((void *)poll_then_spin, &program));
    uintptr_t site = strtoull(strchr(offset, '+') + 1, NULL, 16);
    if (((const Elf64_Ehdr *)program.dli_fbase)->e_type != ET_EXEC)
        site += (uintptr_t)program.dli_fbase;
    CHECK_THAT(site - (uintptr_t)poll_then_spin, <, 512);
    reach_stage(5);
    join_thread(thread);
}

static struct channel channel;

static void *read_outside_a_region(void *unused)
{
    char byte;
    pthread_setname_np(pthread_self(), "culprit");
    reach_stage(1);
    CHECK(read(channel.ends[0], &byte, 1) == 1);
    await_stage(5);
    return unused;
}

static void *release_reader(void *unused)
{
    await_stage(4);
    CHECK(write(channel.ends[1], "", 1) == 1);
    await_stage(5);
    return unused;
}

TEST_WITH(says_what_call_it_is_in, UNLISTED)
{
    channel = channel_open();
    pthread_t reader = start_thread(read_outside_a_region, NULL);
    pthread_t writer = start_thread(release_reader, NULL);
    await_stage(1);
    capture_complaint();
    check_names("in system call read)");
    reach_stage(5);
    join_thread(reader);
    join_thread(writer);
}

static FILE *stream;

static void *write_to_stream(void *unused)
{
    pthread_setname_np(pthread_self(), "culprit");
    reach_stage(1);
    CHECK(fputs("text", stream) >= 0);
    return unused;
}

/* Returns with the stream locked, and the thread asleep inside libc. */
static pthread_t lock_a_thread_out(void)
{
    CHECK((stream = fopen("/dev/null", "w")) != NULL);
    flockfile(stream);
    pthread_t writer = start_thread(write_to_stream, NULL);
    await_stage(1);
    sleep_milliseconds(100);
    return writer;
}

/* Preloaded, this happens whenever malloc collects inside dlopen while another thread waits to. */
TEST_WITH(brief_wait_for_libc_only_delays_a_cycle, UNLISTED)
{
    churn_through_cycles(2);
    size_t heap_size = GC_get_heap_size();
    GC_word before = GC_get_gc_no();
    pthread_t writer = lock_a_thread_out();
    GC_disable();
    churn(heap_size);
    GC_enable();
    collect_into_message(1);
    CHECK(message[0] == '\0' && GC_get_gc_no() == before);
    funlockfile(stream);
    join_thread(writer);
    churn(heap_size / 2);
    CHECK_THAT(GC_get_gc_no(), >, before);
}

TEST_WITH(names_one_that_goes_on_waiting_for_libc, UNLISTED)
{
    pthread_t writer = lock_a_thread_out();
    collect_into_message(12);
    check_names("in system call futex)");
    funlockfile(stream);
    join_thread(writer);
}

static void *allocate_with_stream_locked(void *unused)
{
    pthread_t writer = lock_a_thread_out();
    reach_stage(2);
    sleep_milliseconds(50);
    free(opaque_pointer(malloc(MIB)));
    reach_stage(3);
    funlockfile(stream);
    join_thread(writer);
    return unused;
}

TEST_WITH(insistent_stop_lets_the_holder_allocate, UNLISTED)
{
    pthread_t holder = start_thread(allocate_with_stream_locked, NULL);
    await_stage(2);
    GC_stop_world_external();
    bool has_allocated = has_reached_stage(3);
    GC_start_world_external();
    CHECK(has_allocated);
    join_thread(holder);
}

static double seconds_run(void)
{
    struct timespec time;
    CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) == 0);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Beside a process that spins, it gets a three-hundredth of the processor. */
static void *poll_when_idle(void *unused)
{
    CHECK(pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0}) == 0);
    reach_stage(1);
    for (double end = seconds_run() + 0.008; seconds_run() < end;)
        continue;
    await_stage(2);
    return unused;
}

TEST_WITH(waits_for_a_thread_without_a_processor, UNLISTED)
{
    cpu_set_t one = {0};
    CPU_SET((unsigned)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pid_t parent = getpid(), rival = fork();
    CHECK(rival >= 0);
    while (rival == 0)
        if (getppid() != parent)
            _exit(EXIT_SUCCESS);
    pthread_t thread = start_thread(poll_when_idle, NULL);
    while (!has_reached_stage(1))
        sleep_in_region();
    GC_word before = GC_get_gc_no();
    collect_into_message(1);
    CHECK(kill(rival, SIGKILL) == 0);
    CHECK(message[0] == '\0' && GC_get_gc_no() > before);
    reach_stage(2);
    join_thread(thread);
}
