#include "src/inspect/output.h"

#include "os/process.h"
#include "os/reports.h"
#include "src/base/log.h"
#include "src/base/store.h"
#include "src/thread/heap_lock.h"

#include <errno.h>
#include <stdio.h>

void output_begin(struct output *output, const char *path, bool as_descendant)
{
    output->offset = output->used = 0;
    output->error = 0;
    if (as_descendant)
        snprintf(output->path, sizeof output->path, "%s.%u", path, os_process_id());
    else
        snprintf(output->path, sizeof output->path, "%s", path);
}

struct output *output_create(const char *variable, const char *path)
{
    bool is_first = os_claim_variable(variable);
    /* A descendant may well have nothing to write, and the first has tried the place already. */
    int error = is_first ? os_write_file(path, 0, "", 0) : 0;
    heap_lock();
    struct output *output = error == 0 ? store_allocate(sizeof *output) : NULL;
    heap_unlock();
    if (output == NULL) {
        log_problem("ignoring %s: cannot write to %s: %s", variable, path,
                    error == ESPIPE ? "it is a pipe or a terminal, not a file"
                                    : strerror(error != 0 ? error : ENOMEM));
        return NULL;
    }
    output->ending = "";
    output_begin(output, path, !is_first);
    return output;
}

void output_print(struct output *output, const char *format, ...)
{
    if (output->used + 2 * OUTPUT_LONGEST_TEXT > sizeof output->buffer)
        output_flush(output);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(output->buffer + output->used, OUTPUT_LONGEST_TEXT, format, arguments);
    va_end(arguments);
    output->used += min_size((size_t)length, OUTPUT_LONGEST_TEXT - 1);
}

/* The collector's locks are held, and strerror takes others. These are the likely errors. */
static const char *remark_on(int error)
{
    return error == EACCES   ? " (permission denied)"
           : error == ENOSPC ? " (no space left)"
           : error == EMFILE ? " (too many open files)"
           : error == ENOENT ? " (no such directory)"
           : error == ESPIPE ? " (not a file)"
                             : "";
}

bool output_flush(struct output *output)
{
    if (output->error == 0) {
        memcpy(output->buffer + output->used, output->ending, strlen(output->ending));
        output->error = os_write_file(output->path, output->offset, output->buffer,
                                      output->used + strlen(output->ending));
        if (output->error != 0)
            log_problem("cannot write to %s: error %d%s", output->path, output->error,
                        remark_on(output->error));
    }
    output->offset += output->used;
    output->used = 0;
    return output->error == 0;
}
