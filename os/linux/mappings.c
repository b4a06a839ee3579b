#include "os/linux/mappings.h"

#include "os/linux/page_scan.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/memory.h"

#include <string.h>
#include <sys/ioctl.h>

static bool take_character(const char **text, char expected)
{
    return *(*text)++ == expected;
}

bool mapping_parse(const char *line, struct mapping *mapping)
{
    uint64_t start, end, device;
    if (!text_take_number(&line, 16, &start) || !take_character(&line, '-') ||
        !text_take_number(&line, 16, &end) || !take_character(&line, ' ') || strnlen(line, 4) < 4)
        return false;
    mapping->range = (struct range){start, end};
    mapping->readable = take_character(&line, 'r');
    mapping->writable = take_character(&line, 'w');
    mapping->executable = take_character(&line, 'x');
    mapping->shared = take_character(&line, 's');
    if (!text_take_number(&line, 16, &mapping->file_offset) ||
        !text_take_number(&line, 16, &device) || !take_character(&line, ':') ||
        !text_take_number(&line, 16, &device) || !text_take_number(&line, 10, &mapping->inode))
        return false;
    mapping->name = line + strspn(line, " ");
    return start < end;
}

struct walk {
    bool (*visit)(const struct mapping *mapping, void *context);
    void *context;
    bool understood;
};

static bool visit_line(const char *line, void *context)
{
    struct walk *walk = context;
    struct mapping mapping;
    walk->understood = mapping_parse(line, &mapping);
    return walk->understood && walk->visit(&mapping, walk->context);
}

bool mappings_each(bool (*visit)(const struct mapping *mapping, void *context), void *context)
{
    struct walk walk = {visit, context, false};
    return text_file_each_line(PROC_THREAD "maps", visit_line, &walk) && walk.understood;
}

struct lookup {
    uintptr_t address;
    struct range found;
};

static bool look_for_address(const struct mapping *mapping, void *context)
{
    struct lookup *lookup = context;
    if (mapping->readable && range_holds(mapping->range, lookup->address))
        lookup->found = mapping->range;
    return mapping->range.end <= lookup->address;
}

/* From Linux 6.11 the file answers a question about one address, without being read. */
static bool ask_for_address(struct lookup *lookup)
{
    enum { WHOLE_QUERY_BYTES = 104, MUST_BE_READABLE = 1 };
    struct {
        uint64_t size, flags, address, start, end;
    } query = {sizeof query, MUST_BE_READABLE, lookup->address, 0, 0};
    int maps = open_to_read(PROC_THREAD "maps");
    long result = SYSCALL(SYS_ioctl, maps, _IOWR('f', 17, char[WHOLE_QUERY_BYTES]), &query);
    close_descriptor(maps);
    lookup->found = (struct range){query.start, query.end};
    return result == 0;
}

bool os_memory_mapping_at(uintptr_t address, struct range *mapping)
{
    struct lookup lookup = {.address = address};
    if (!ask_for_address(&lookup))
        mappings_each(look_for_address, &lookup);
    *mapping = lookup.found;
    return !range_is_empty(lookup.found);
}

int pagemap_open(void)
{
    return open_to_read(PROC_THREAD "pagemap");
}

static bool page_was_written(uint64_t entry)
{
    const uint64_t present = UINT64_C(1) << 63, swapped = UINT64_C(1) << 62;
    const uint64_t of_a_file = UINT64_C(1) << 61, guard = UINT64_C(1) << 58;
    return (entry & (present | swapped)) != 0 && (entry & (of_a_file | guard)) == 0;
}

/* Not inlined, so that its buffer takes stack only where it is needed. */
__attribute__((noinline)) static bool read_each_written(int pagemap, struct range range,
                                                        range_visitor *visit, void *context)
{
    const size_t page = os_page_size();
    uint64_t entries[256] = {0};
    uintptr_t address = align_down(range.start, page);
    struct range run = {address, address};
    while (address < range.end) {
        size_t wanted = align_up(range.end - address, page) / page * sizeof *entries;
        long count = SYSCALL(SYS_pread64, pagemap, entries,
                             wanted < sizeof entries ? wanted : sizeof entries,
                             address / page * sizeof *entries);
        if (count < (long)sizeof *entries)
            return false;
        for (size_t i = 0; i < (size_t)count / sizeof *entries; i++, address += page) {
            if (!page_was_written(entries[i]))
                continue;
            if (run.end != address) {
                if (!range_is_empty(run))
                    visit(range_overlap(run, range), context);
                run.start = address;
            }
            run.end = address + page;
        }
    }
    if (!range_is_empty(run))
        visit(range_overlap(run, range), context);
    return true;
}

/* This skips holes at once, which matters where a runtime has reserved terabytes. It returns where
 * it had to give up, or the end. */
static uintptr_t scan_each_written(int pagemap, struct range range, uint64_t unwanted,
                                   range_visitor *visit, void *context)
{
    const struct range pages = range_widen(range, os_page_size());
    struct page_run runs[32] = {0};
    struct page_scan scan = {
        .size = sizeof scan,
        .start = pages.start,
        .end = pages.end,
        .runs = (uintptr_t)runs,
        .run_capacity = sizeof runs / sizeof *runs,
        .inverted = unwanted,
        .required = unwanted,
        .any_of = PAGE_IS_PRESENT | PAGE_IS_SWAPPED,
    };
    for (long count; scan.start < scan.end; scan.start = scan.walk_end) {
        if ((count = SYSCALL(SYS_ioctl, pagemap, PAGE_SCAN, &scan)) < 0)
            return range_overlap((struct range){scan.start, scan.end}, range).start;
        for (long i = 0; i < count; i++)
            visit(range_overlap((struct range){runs[i].start, runs[i].end}, range), context);
    }
    return range.end;
}

bool pagemap_each_written(int pagemap, struct range range, range_visitor *visit, void *context)
{
    /* A kernel refuses a category that it does not know. */
    const uint64_t unwanted = PAGE_IS_FILE | PAGE_IS_ZERO;
    range.start = scan_each_written(pagemap, range, unwanted | PAGE_IS_GUARD, visit, context);
    if (!range_is_empty(range))
        range.start = scan_each_written(pagemap, range, unwanted, visit, context);
    return range_is_empty(range) || read_each_written(pagemap, range, visit, context);
}

void os_memory_each_written(struct range range, range_visitor *visit, void *context)
{
    /* Below this, reading the memory is quicker than asking. */
    const size_t worth_asking = 256 << 10;
    int pagemap = range_size(range) < worth_asking ? -1 : pagemap_open();
    if (pagemap < 0 || !pagemap_each_written(pagemap, range, visit, context))
        visit(range, context);
    if (pagemap >= 0)
        close_descriptor(pagemap);
}
