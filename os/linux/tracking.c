/* Write tracking on Linux 6.7 and later. With asynchronous write protection by userfaultfd the
 * kernel resolves each fault by itself, and the PAGEMAP_SCAN ioctl lists the pages where it has.
 *
 * The program may close either descriptor, and reuse its number. So each is checked before a cycle
 * relies on it, and the kernel is always asked to confirm that a range is still being tracked. */
#include "os/tracking.h"

#include "os/generic/run_by_run.h"
#include "os/linux/mappings.h"
#include "os/linux/page_scan.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>

/* The kernel's interface, which is newer than many systems' headers. */
struct fault_handshake {
    uint64_t version, features, requests;
};
struct fault_registration {
    uint64_t start, length, mode, requests;
};
struct fault_protection {
    uint64_t start, length, mode;
};

#define FAULT_HANDSHAKE _IOWR(0xAA, 0x3F, struct fault_handshake)
#define FAULT_REGISTER _IOWR(0xAA, 0x00, struct fault_registration)
#define FAULT_PROTECT _IOWR(0xAA, 0x06, struct fault_protection)

enum {
    FAULT_VERSION = 0xAA,
    USER_MODE_ONLY = 1,
    FEATURE_UNPOPULATED = 1 << 13,
    FEATURE_ASYNCHRONOUS = 1 << 15,
    REGISTER_FOR_WRITES = 2,
    PROTECT = 1,
    UNPROTECT_WITHOUT_WAKING = 2,
    SCAN_PROTECTS = 1,
    SCAN_CHECKS_TRACKING = 2,
};

struct kept_descriptor {
    int number;
    dev_t device;
    ino_t inode;
};

static struct kept_descriptor faults = {.number = -1}, pagemap = {.number = -1};
static long opener; /* the process whose memory they act on, whoever uses them */

/* Before Linux 6.9, the scan's quick path may take a page in swap for a protected one, and a scan
 * that protects may lose a page's dirty bit. So neither is used there. */
static bool scan_is_mended;

static bool kernel_is_at_least(uint64_t major, uint64_t minor)
{
    struct utsname system = {0};
    SYSCALL(SYS_uname, &system);
    const char *text = system.release;
    uint64_t first, second;
    return text_take_number(&text, 10, &first) && *text++ == '.' &&
           text_take_number(&text, 10, &second) &&
           (first > major || (first == major && second >= minor));
}

static bool is_still_ours(const struct kept_descriptor *kept)
{
    struct stat status = {0};
    return kept->number >= 0 && SYSCALL(SYS_fstat, kept->number, &status) == 0 &&
           status.st_dev == kept->device && status.st_ino == kept->inode;
}

/* Moves the descriptor up, away from the numbers that the program expects to get next. */
static bool keep(struct kept_descriptor *kept, long opened)
{
    if (opened < 0)
        return false;
    struct rlimit limit = {0};
    SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    /* A number past 63 makes the kernel grow its table, which stalls a threaded process. */
    rlim_t lowest = (limit.rlim_cur < 64 ? limit.rlim_cur : 64) - 2;
    kept->number = (int)SYSCALL(SYS_fcntl, opened, F_DUPFD_CLOEXEC, lowest);
    close_descriptor((int)opened);
    struct stat status = {0};
    if (kept->number < 0 || SYSCALL(SYS_fstat, kept->number, &status) != 0)
        return false;
    kept->device = status.st_dev;
    kept->inode = status.st_ino;
    return true;
}

static void drop(struct kept_descriptor *kept)
{
    if (is_still_ours(kept))
        close_descriptor(kept->number);
    kept->number = -1;
}

void os_tracking_forget(void)
{
    drop(&faults);
    drop(&pagemap);
}

static bool may_be_sandboxed(void)
{
    char line[16];
    const char *text = line;
    uint64_t mode;
    return !text_file_find("/proc/thread-self/status", "Seccomp:", line, sizeof line) ||
           !text_take_number(&text, 10, &mode) || mode != 0;
}

static const char *open_descriptors(void)
{
    opener = SYSCALL(SYS_getpid);
    scan_is_mended = kernel_is_at_least(6, 9);
    if (!keep(&faults, SYSCALL(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | USER_MODE_ONLY)))
        return "the kernel refused userfaultfd";
    struct fault_handshake handshake = {FAULT_VERSION, FEATURE_ASYNCHRONOUS | FEATURE_UNPOPULATED,
                                        0};
    if (SYSCALL(SYS_ioctl, faults.number, FAULT_HANDSHAKE, &handshake) != 0)
        return "the kernel's userfaultfd lacks asynchronous protection, which came in Linux 6.7";
    if (!keep(&pagemap, pagemap_open()))
        return "the page map in /proc cannot be opened";
    struct page_scan nothing = {.size = sizeof nothing};
    if (SYSCALL(SYS_ioctl, pagemap.number, PAGE_SCAN, &nothing) != 0)
        return "the kernel refused PAGEMAP_SCAN";
    return NULL;
}

/* A child that was made without the fork handlers still has its parent's descriptors. With them it
 * would miss its own writes, and erase the record of its parent's. */
static bool is_opener(void)
{
    return SYSCALL(SYS_getpid) == opener;
}

const char *os_tracking_start(bool insist)
{
    if (is_opener() && is_still_ours(&faults) && is_still_ours(&pagemap))
        return NULL;
    os_tracking_forget();
    if (!insist && may_be_sandboxed())
        return "a seccomp filter may forbid it (GC_ENABLE_INCREMENTAL=1 tries anyway)";
    const char *failure = open_descriptors();
    if (failure != NULL)
        os_tracking_forget();
    return failure;
}

static void set_protection(struct range range, uint64_t mode)
{
    struct fault_protection request = {range.start, range_size(range), mode};
    SYSCALL(SYS_ioctl, faults.number, FAULT_PROTECT, &request);
}

void os_tracking_protect(struct range range)
{
    if (is_opener())
        set_protection(range, PROTECT);
}

void os_tracking_unprotect(struct range range)
{
    set_protection(range, UNPROTECT_WITHOUT_WAKING);
}

/* Pages may still carry protection from a registration that has ended, and it means nothing. */
static void register_range(struct range range)
{
    struct fault_registration request = {range.start, range_size(range), REGISTER_FOR_WRITES, 0};
    if (SYSCALL(SYS_ioctl, faults.number, FAULT_REGISTER, &request) == 0)
        os_tracking_unprotect(range);
}

void os_tracking_watch(struct range range)
{
    if (is_still_ours(&faults))
        register_range(range);
}

static void scan_for_writes(struct range range, uint64_t flags, range_visitor *visit, void *context)
{
    struct page_run runs[128] = {0};
    while (!range_is_empty(range)) {
        struct page_scan scan = {
            .size = sizeof scan,
            .flags = SCAN_CHECKS_TRACKING | flags,
            .start = range.start,
            .end = range.end,
            .runs = (uintptr_t)runs,
            .run_capacity = sizeof runs / sizeof *runs,
            .required = PAGE_IS_WRITTEN,
            .any_of = scan_is_mended ? 0 : PAGE_IS_WRITTEN,
            .reported = PAGE_IS_WRITTEN,
        };
        long count = SYSCALL(SYS_ioctl, pagemap.number, PAGE_SCAN, &scan);
        if (count < 0 || scan.walk_end <= range.start) {
            register_range(range);
            visit(range, context);
            return;
        }
        for (long i = 0; i < count; i++)
            visit((struct range){runs[i].start, runs[i].end}, context);
        range.start = scan.walk_end;
    }
}

void os_tracking_each_written(struct range range, range_visitor *visit, void *context)
{
    scan_for_writes(range, 0, visit, context);
}

void os_tracking_take_written(struct range range, range_visitor *visit, void *context)
{
    if (scan_is_mended && is_opener())
        scan_for_writes(range, SCAN_PROTECTS, visit, context);
    else
        take_written_run_by_run(range, visit, context);
}
