/* Inspection with ISO C alone: there are files and an exit, but no call stacks and no names. */
#include "os/reports.h"
#include "os/symbols.h"
#include "os/unwind.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

bool os_unwind_start(void *cache)
{
    (void)cache;
    return false;
}

void os_unwind_sees_every_malloc(void)
{
}

size_t os_unwind(struct os_caller caller, uintptr_t *frames, size_t most)
{
    (void)caller, (void)frames, (void)most;
    return 0;
}

void os_name_code(uintptr_t wanted, const uintptr_t *addresses, size_t count,
                  os_name_visitor *visit, void *context)
{
    (void)wanted, (void)addresses, (void)count, (void)visit, (void)context;
}

void os_name_data(uintptr_t address, char *name, size_t capacity)
{
    snprintf(name, capacity, "address %p", (void *)address);
}

void os_each_mapping_line(bool (*visit)(const char *line, void *context), void *context)
{
    (void)visit, (void)context;
}

void os_name_thread(char name[OS_NAME_BYTES])
{
    name[0] = '\0';
}

void os_name_process(char name[OS_NAME_BYTES])
{
    name[0] = '\0';
}

int os_write_file(const char *path, size_t offset, const char *text, size_t length)
{
    if (offset > LONG_MAX)
        return EFBIG;
    int saved_errno = errno;
    FILE *file = fopen(path, offset == 0 ? "wb" : "r+b");
    bool written = file != NULL && fseek(file, (long)offset, SEEK_SET) == 0 &&
                   fwrite(text, 1, length, file) == length;
    written &= file != NULL && fclose(file) == 0;
    int error = written ? 0 : errno;
    errno = saved_errno;
    return error;
}

/* putenv is the one thing here that is not ISO C. A value that is taken makes every descendant
 * yield, whatever file it has been given. */
bool os_claim_variable(const char *name)
{
    char claim[64];
    snprintf(claim, sizeof claim, "%s_OWNER", name);
    if (getenv(claim) != NULL)
        return false;
    char *entry = malloc(sizeof claim);
    if (entry != NULL) {
        snprintf(entry, sizeof claim, "%s_OWNER=taken", name);
        putenv(entry);
    }
    return true;
}

static int (*exit_callback)(void);

static void run_exit_callback(void)
{
    int status = exit_callback();
    if (status != 0) {
        fflush(NULL);
        _Exit(status);
    }
}

void os_at_exit(int (*callback)(void))
{
    exit_callback = callback;
    atexit(run_exit_callback);
}

void os_keep_standard_error(void)
{
}

void os_release_dead_stacks(void)
{
}
