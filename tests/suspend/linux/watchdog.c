/* In cooperative mode, a thread that does not poll is named once, and nothing is reclaimed. */
#include "tests/suspend/worker.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

static char message[4096];

/* Has a few collections fail, and keeps the one line that they print. */
static void capture_complaint(void)
{
    slot locals[BATCH];
    struct watch *garbage = watch_slots(locals);
    clear_slots(locals);
    GC_word before = GC_get_gc_no();
    int file = memfd_create("messages", 0), original = dup(STDERR_FILENO);
    CHECK(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    for (int round = 0; round < 4; round++)
        GC_gcollect();
    CHECK(dup2(original, STDERR_FILENO) >= 0 && pread(file, message, sizeof message - 1, 0) > 0);
    fputs(message, stdout);
    CHECK(strchr(message, '\n') == message + strlen(message) - 1);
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
