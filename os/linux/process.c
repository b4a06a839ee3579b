#include "os/process.h"

#include "os/linux/syscall.h"
#include "os/sync.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

const char *os_environment(const char *name)
{
    return secure_getenv(name);
}

bool os_absolute_path(const char *path, char *absolute, size_t capacity)
{
    long used = path[0] == '/' ? 0 : SYSCALL(SYS_getcwd, absolute, capacity);
    if (used < 0 || (size_t)used + strlen(path) >= capacity)
        return false;
    if (used > 0)
        absolute[used - 1] = '/';
    memcpy(absolute + used, path, strlen(path) + 1);
    return true;
}

uint32_t os_process_id(void)
{
    return (uint32_t)SYSCALL(SYS_getpid);
}

uint64_t os_random_word(void)
{
    uint64_t word = os_now();
    SYSCALL(SYS_getrandom, &word, sizeof word, GRND_NONBLOCK);
    return word;
}

void os_write_text(int descriptor, const char *text, size_t length)
{
    while (length > 0) {
        long written = SYSCALL(SYS_write, descriptor, text, length);
        if (written == -EINTR)
            continue;
        if (written <= 0)
            return;
        text += written;
        length -= (size_t)written;
    }
}

bool os_append_text(const char *path, const char *text, size_t length)
{
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY;
    int file = (int)SYSCALL(SYS_openat, AT_FDCWD, path, flags, 0666);
    if (file < 0)
        return false;
    os_write_text(file, text, length);
    close_descriptor(file);
    return true;
}

void os_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}
