/* Clocks, pipes and child processes for the tests. */
#include "tests/support/test.h"

#include "tests/support/system.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#  include <io.h>

static int open_pipe(int ends[2])
{
    return _pipe(ends, 4096, _O_BINARY);
}

void run_in_child(void (*body)(void *) UNUSED, void *argument UNUSED)
{
}
#else
#  include <sys/wait.h>

static int open_pipe(int ends[2])
{
    return pipe(ends);
}

void run_in_child(void (*body)(void *), void *argument)
{
    /* qemu aborts when the child of a threaded program starts a thread. */
    if (getenv("IS_EMULATED") != NULL)
        return;
    pid_t child = fork();
    if (child == 0) {
        body(argument);
        _exit(EXIT_SUCCESS);
    }
    await_child(child);
}

void await_child(int child)
{
    int status = 0;
    CHECK(child > 0);
    GC_PREPARE_BLOCKING;
    while (waitpid(child, &status, 0) != child)
        CHECK(errno == EINTR);
    GC_FINISH_BLOCKING;
    if (status != 0)
        FAIL("a child ended with wait status %#x", status);
}
#endif

double seconds_now(void)
{
    struct timespec now;
    CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void sleep_milliseconds(unsigned milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0)
        CHECK(errno == EINTR);
}

struct channel channel_open(void)
{
    struct channel channel;
    CHECK(open_pipe(channel.ends) == 0);
    return channel;
}

void channel_close(struct channel channel)
{
    CHECK(close(channel.ends[0]) == 0 && close(channel.ends[1]) == 0);
}

void channel_copy(struct channel channel, void *to, const void *from, size_t size)
{
    CHECK(write(channel.ends[1], from, size) == (ssize_t)size);
    CHECK(read(channel.ends[0], to, size) == (ssize_t)size);
}
