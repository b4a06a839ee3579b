/* The page map says which pages of a private mapping have been written. Most can be read where they
 * lie. The rest are copied by the kernel, which reports an error where a load would fault.
 *
 * A process that has changed its user may not open its own page map. It can still learn which
 * mappings have any written pages, and copies those. */
#include "os/survey.h"

#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>

#define UNREADABLE "the process's mappings cannot be read"

struct tour {
    const struct os_survey *survey;
    int pagemap;
    struct mapping mapping;
    bool awaits_evidence; /* that `mapping` has written pages */
    bool unlocked;        /* `mapping` has been made readable */
    uintptr_t shown_to;
    uintptr_t last_word; /* just below `shown_to` */
    const char *failure;
};

/* An unaligned pointer may lie across the seam between two views. */
static void show(struct tour *tour, uintptr_t address, struct range view)
{
    if (address == tour->shown_to) {
        const uintptr_t seam[] = {tour->last_word, *(const uintptr_t *)view.start};
        tour->survey->visit(address - sizeof *seam, range_at((uintptr_t)seam, sizeof seam));
    }
    tour->survey->visit(address, view);
    tour->shown_to = address + range_size(view);
    tour->last_word = ((const uintptr_t *)view.end)[-1];
}

static void set_protection(struct tour *tour, bool readable)
{
    const struct mapping *mapping = &tour->mapping;
    int protection = (readable ? PROT_READ : 0) | (mapping->writable ? PROT_WRITE : 0) |
                     (mapping->executable ? PROT_EXEC : 0);
    if (SYSCALL(SYS_mprotect, mapping->range.start, range_size(mapping->range), protection) == 0)
        tour->unlocked = readable;
    else
        tour->failure = "a protected mapping cannot be read";
}

static void show_copy(struct range pages, void *context)
{
    struct tour *tour = context;
    const struct range buffer = tour->survey->buffer;
    if (!tour->mapping.readable && !tour->unlocked)
        set_protection(tour, true);
    while (!range_is_empty(pages) && tour->failure == NULL) {
        struct range part = range_overlap(pages, range_at(pages.start, range_size(buffer)));
        struct iovec to = {(void *)buffer.start, range_size(part)};
        struct iovec from = {(void *)part.start, range_size(part)};
        long count = SYSCALL(SYS_process_vm_readv, os_thread_self().id, &to, 1, &from, 1);
        if (count > 0)
            show(tour, pages.start, range_at(buffer.start, (size_t)count));
        else if (count != -EFAULT)
            tour->failure = "the system refuses to copy the process's memory";
        pages.start += count > 0 ? (size_t)count : os_page_size();
    }
}

/* A protection key or a guard region does not show in the list of mappings. The kernel reads the
 * set of signals before it rejects the operation. */
static bool can_load(uintptr_t address)
{
    return SYSCALL(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != -EFAULT;
}

/* Generated code may have a key that lets this thread in, but not the other markers. */
static void show_written(struct range pages, void *context)
{
    struct tour *tour = context;
    const struct mapping *mapping = &tour->mapping;
    if (!tour->survey->may_be_unmapped && mapping->readable && !mapping->executable &&
        can_load(pages.start))
        show(tour, pages.start, pages);
    else
        show_copy(pages, tour);
}

static void show_resident(struct tour *tour, struct range pages)
{
    const size_t page = os_page_size();
    unsigned char resident[512] = {0};
    for (struct range part; !range_is_empty(pages); pages.start = part.end) {
        part = range_overlap(pages, range_at(pages.start, sizeof resident * page));
        if (SYSCALL(SYS_mincore, part.start, range_size(part), resident) != 0)
            memset(resident, 1, sizeof resident);
        for (size_t first = 0, end, count = range_size(part) / page; first < count; first = end) {
            for (end = first + 1; end < count && ((resident[end] ^ resident[first]) & 1) == 0;)
                end++;
            if (resident[first] & 1)
                show_copy(range_at(part.start + first * page, (end - first) * page), tour);
        }
    }
}

static bool system_can_swap(void)
{
    struct sysinfo system = {.totalswap = 1};
    SYSCALL(SYS_sysinfo, &system);
    return system.totalswap > 0;
}

static void show_part(struct tour *tour, struct range part)
{
    if (range_is_empty(part))
        return;
    if (!tour->mapping.shared && tour->pagemap >= 0) {
        if (!pagemap_each_written(tour->pagemap, part, show_written, tour))
            tour->failure = UNREADABLE;
    } else if (tour->mapping.shared || !system_can_swap()) {
        show_resident(tour, part);
    } else {
        show_copy(part, tour);
    }
}

static void show_mapping(struct tour *tour)
{
    const struct range whole = tour->mapping.range, skipped = tour->survey->skipped;
    show_part(tour, range_overlap(whole, (struct range){0, skipped.start}));
    show_part(tour, range_overlap(whole, (struct range){skipped.end, UINTPTR_MAX}));
    if (tour->unlocked)
        set_protection(tour, false);
    tour->awaits_evidence = false;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void meet_mapping(struct tour *tour)
{
    const struct mapping *mapping = &tour->mapping;
    tour->awaits_evidence = false;
    if (starts_with(mapping->name, "anon_inode:[io_uring]") || starts_with(mapping->name, "/[aio]"))
        tour->failure = "the kernel holds requests for asynchronous I/O";
    else if (starts_with(mapping->name, "[vsyscall]"))
        return;
    else if (mapping->shared ? starts_with(mapping->name, "/dev/zero") : tour->pagemap >= 0)
        show_mapping(tour);
    else
        tour->awaits_evidence = !mapping->shared;
}

static bool counts_written_pages(const char *line)
{
    if (!starts_with(line, "Anonymous:") && !starts_with(line, "Swap:") &&
        !starts_with(line, "Private_Hugetlb:") && !starts_with(line, "Shared_Hugetlb:"))
        return false;
    const char *number = strchr(line, ':') + 1;
    uint64_t kibibytes;
    return text_take_number(&number, 10, &kibibytes) && kibibytes > 0;
}

/* The lines that follow a mapping's own, in smaps, start with a capital. */
static bool visit_line(const char *line, void *context)
{
    struct tour *tour = context;
    if (line[0] >= 'A' && line[0] <= 'Z') {
        if (tour->awaits_evidence && counts_written_pages(line))
            show_mapping(tour);
    } else if (mapping_parse(line, &tour->mapping)) {
        meet_mapping(tour);
    } else {
        tour->failure = UNREADABLE;
    }
    return tour->failure == NULL;
}

const char *os_survey_memory(const struct os_survey *survey)
{
    struct tour tour = {.survey = survey, .pagemap = pagemap_open()};
    const char *list = tour.pagemap >= 0 ? PROC_THREAD "maps" : PROC_THREAD "smaps";
    bool read = text_file_each_line(list, visit_line, &tour);
    if (tour.pagemap >= 0)
        close_descriptor(tour.pagemap);
    /* A process has a stack at least, so an empty result means that /proc is not telling. */
    return tour.failure != NULL ? tour.failure : read && tour.shown_to != 0 ? NULL : UNREADABLE;
}
