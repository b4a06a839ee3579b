/* An epoll instance holds a word for each descriptor that it watches, and lists them in /proc. An
 * io_uring lists nothing. */
#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/survey.h"

#include <stdio.h>
#include <string.h>

#define UNREADABLE "the list of descriptors cannot be read"

struct inquiry {
    void (*visit)(uintptr_t word);
    const char *failure;
};

static bool visit_epoll_line(const char *line, void *context)
{
    const struct inquiry *inquiry = context;
    const char *data = strstr(line, "data:");
    uint64_t word;
    if (data != NULL && (data += strlen("data:"), text_take_number(&data, 16, &word)))
        inquiry->visit(word);
    return true;
}

static void visit_descriptor(uint32_t descriptor, void *context)
{
    struct inquiry *inquiry = context;
    char path[64], target[32] = {0};
    snprintf(path, sizeof path, PROC_THREAD "fd/%u", descriptor);
    long length = SYSCALL(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    /* Only a file can have a name that is too long. */
    if (length < 0 && length != -ENOENT && length != -ENAMETOOLONG) {
        inquiry->failure = UNREADABLE;
    } else if (strcmp(target, "anon_inode:[io_uring]") == 0) {
        inquiry->failure = "an io_uring is open";
    } else if (strcmp(target, "anon_inode:[eventpoll]") == 0) {
        snprintf(path, sizeof path, PROC_THREAD "fdinfo/%u", descriptor);
        if (!text_file_each_line(path, visit_epoll_line, inquiry))
            inquiry->failure = UNREADABLE;
    }
}

const char *os_survey_descriptors(void (*visit)(uintptr_t word))
{
    struct inquiry inquiry = {visit, NULL};
    bool listed = directory_each_number(PROC_THREAD "fd", visit_descriptor, &inquiry);
    return listed ? inquiry.failure : UNREADABLE;
}
