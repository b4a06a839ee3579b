#include "os/reports.h"

#include "os/alone.h"
#include "os/linux/syscall.h"
#include "os/process.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* High enough not to change which descriptors the program gets. */
enum { LOWEST_SPARE_DESCRIPTOR = 200 };

static int (*exit_callback)(void);

static struct {
    int descriptor; /* 0 for none */
    struct stat file;
} kept_error;

int os_write_file(const char *path, size_t offset, const char *text, size_t length)
{
    /* Or opening a named pipe would wait for a reader. */
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    int file = (int)SYSCALL(SYS_openat, AT_FDCWD, path, flags | (offset == 0 ? O_TRUNC : 0), 0666);
    if (file < 0)
        return file == -ENXIO ? ESPIPE : -file;
    long result = SYSCALL(SYS_lseek, file, offset, SEEK_SET);
    for (size_t done = 0; done < length && (result >= 0 || result == -EINTR);) {
        result = SYSCALL(SYS_write, file, text + done, length - done);
        done += result > 0 ? (size_t)result : 0;
    }
    close_descriptor(file);
    return result < 0 ? (int)-result : 0;
}

/* Not by setenv: the caller of malloc may hold its lock, and a shell has one of its own. The memory
 * is not malloc's, or it would be reported as a leak once the program had changed a variable. */
static void stake_claim(const char *claim, const char *value)
{
    size_t count = 0, place = 0;
    while (environ[count] != NULL)
        count++;
    const size_t list_bytes = (count + 2) * sizeof *environ;
    const size_t entry_bytes = strlen(claim) + sizeof "=4294967295:" + strlen(value);
    long memory = SYSCALL(SYS_mmap, NULL, list_bytes + entry_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return;
    char *entry = (char *)memory + list_bytes;
    snprintf(entry, entry_bytes, "%s=%u:%s", claim, os_process_id(), value);
    while (place < count && strncmp(environ[place], entry, strlen(claim) + 1) != 0)
        place++;
    char **list = place < count ? environ : memcpy((void *)memory, environ, count * sizeof *list);
    list[place] = entry;
    environ = list;
}

/* NAME_OWNER=PID:VALUE. A process keeps its claim when it runs another program. */
bool os_claim_variable(const char *name)
{
    char claim[64], *rest;
    snprintf(claim, sizeof claim, "%s_OWNER", name);
    const char *value = os_environment(name), *owner = os_environment(claim);
    if (value == NULL)
        return true;
    if (owner != NULL) {
        unsigned long id = strtoul(owner, &rest, 10);
        if (rest[0] == ':' && strcmp(rest + 1, value) == 0)
            return id == os_process_id();
    }
    stake_claim(claim, value);
    return true;
}

#ifdef __GLIBC__

static void *end_at_once(void *unused)
{
    return unused;
}

/* glibc keeps 40 MiB of stacks, and drops the oldest first. So one larger stack displaces all. */
void os_release_dead_stacks(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t every_signal;
    if (OS_THREAD_IS_ALONE || pthread_attr_init(&attributes) != 0)
        return;
    sigfillset(&every_signal);
    if (pthread_attr_setsigmask_np(&attributes, &every_signal) == 0 &&
        pthread_attr_setstacksize(&attributes, 48 << 20) == 0 &&
        pthread_create(&thread, &attributes, end_at_once, NULL) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}
#else
void os_release_dead_stacks(void)
{
}
#endif

/* The program may have closed the copy too, and opened something else there. This is not inlined,
 * since its buffer would show the search for leaks what earlier calls left on the stack. */
__attribute__((noinline)) static bool has_kept_error(void)
{
    struct stat now = {0};
    return kept_error.descriptor != 0 && SYSCALL(SYS_fstat, kept_error.descriptor, &now) == 0 &&
           now.st_dev == kept_error.file.st_dev && now.st_ino == kept_error.file.st_ino;
}

/* A daemon must not hold its parent's pipe open. */
static void drop_kept_error(void)
{
    if (has_kept_error())
        close_descriptor(kept_error.descriptor);
    kept_error.descriptor = 0;
}

void os_keep_standard_error(void)
{
    int copy = (int)SYSCALL(SYS_fcntl, OS_STANDARD_ERROR, F_DUPFD_CLOEXEC, LOWEST_SPARE_DESCRIPTOR);
    if (copy < 0)
        return;
    kept_error.descriptor = copy;
    SYSCALL(SYS_fstat, copy, &kept_error.file);
    os_around_fork(NULL, NULL, drop_kept_error);
}

static int run_exit_callback(void)
{
    if (kept_error.descriptor != 0 && SYSCALL(SYS_fcntl, OS_STANDARD_ERROR, F_GETFD) == -EBADF &&
        has_kept_error())
        SYSCALL(SYS_dup3, kept_error.descriptor, OS_STANDARD_ERROR, 0);
    return exit_callback();
}

static void handle_exit(void *unused)
{
    (void)unused;
    int status = run_exit_callback();
    if (status == 0)
        return;
#ifdef __GLIBC__
    exit(status); /* which carries on with the remaining handlers */
#else
    fflush(NULL);
    _exit(status);
#endif
}

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);

/* atexit would tie the handler to this library's destructors, which are not the last. */
void os_at_exit(int (*callback)(void))
{
    exit_callback = callback;
    __cxa_atexit(handle_exit, NULL, NULL);
}
