#include "os/reports.h"

#include "os/alone.h"
#include "os/linux/syscall.h"
#include "os/process.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (offset == 0 ? O_TRUNC : 0);
    int file = (int)SYSCALL(SYS_openat, AT_FDCWD, path, flags, 0666);
    if (file < 0)
        return -file;
    SYSCALL(SYS_lseek, file, offset, SEEK_SET);
    long written = 0;
    for (size_t done = 0; done < length && (written >= 0 || written == -EINTR);) {
        written = SYSCALL(SYS_write, file, text + done, length - done);
        done += written > 0 ? (size_t)written : 0;
    }
    close_descriptor(file);
    return written < 0 ? (int)-written : 0;
}

/* Not by setenv: the caller of malloc may hold its lock, and a shell has one of its own. */
static void put_in_environment(char *entry, size_t name_length)
{
    size_t count = 0;
    for (; environ[count] != NULL; count++) {
        if (strncmp(environ[count], entry, name_length + 1) == 0) {
            environ[count] = entry;
            return;
        }
    }
    char **longer = calloc(count + 2, sizeof *longer);
    if (longer == NULL)
        return;
    memcpy(longer, environ, count * sizeof *longer);
    longer[count] = entry;
    environ = longer;
}

/* NAME_OWNER=PID:VALUE. A process keeps its claim when it runs another program. */
bool os_claim_variable(const char *name)
{
    char claim[64], *rest, *entry;
    snprintf(claim, sizeof claim, "%s_OWNER", name);
    const char *value = os_environment(name), *owner = os_environment(claim);
    if (value == NULL)
        return true;
    if (owner != NULL) {
        unsigned long id = strtoul(owner, &rest, 10);
        if (rest[0] == ':' && strcmp(rest + 1, value) == 0)
            return id == os_process_id();
    }
    if (asprintf(&entry, "%s=%u:%s", claim, os_process_id(), value) > 0)
        put_in_environment(entry, strlen(claim));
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

/* The program may have closed the copy too, and opened something else there. */
static bool has_kept_error(void)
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
