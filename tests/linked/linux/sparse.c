/* Memory that is mostly empty: spans that a few survivors pin, and roots that are hardly used. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <sys/mman.h>
#include <unistd.h>

#define SPIKE (96 * MIB)
#define TABLE_BYTES (64 * MIB)

enum { SURVIVOR_GAP = 30 * KIB };

static int fill_of(size_t index)
{
    return 1 + (int)(index % 100);
}

/* Fills `bytes` with objects of one size, and then drops all but about one in each span. */
static NOINLINE slot *leave_survivors(size_t size, size_t bytes)
{
    slot *survivors = GC_MALLOC((bytes / SURVIVOR_GAP + 2) * sizeof *survivors);
    const size_t count = bytes / size;
    slot *everything = GC_MALLOC(count * sizeof *everything);
    for (size_t i = 0; i < count; i++)
        everything[i] = memset(GC_MALLOC_ATOMIC(size), 0xff, size);
    for (size_t i = 0; i * SURVIVOR_GAP / size < count; i++)
        survivors[i] = memset(everything[i * SURVIVOR_GAP / size], fill_of(i), size);
    GC_FREE((void *)everything);
    return survivors;
}

/* The pages that went must serve again, too. */
static void check_survivors(slot *survivors, size_t size)
{
    for (size_t i = 0; i < SPIKE / 4 / size; i++)
        opaque_pointer(memset(GC_MALLOC_ATOMIC(size), 0xff, size));
    for (size_t i = 0; survivors[i] != NULL; i++)
        CHECK(is_filled(survivors[i], fill_of(i), size));
}

TEST(pages_return_on_request)
{
    size_t goal = resident_bytes() + SPIKE / 3;
    slot *survivors = leave_survivors(600, SPIKE);
    CHECK_THAT(resident_bytes(), >, goal + SPIKE / 2);
    collect();
    GC_gcollect_and_unmap();
    CHECK_THAT(resident_bytes(), <=, goal);
    check_survivors(survivors, 600);
}

TEST(pages_return_while_the_program_is_idle)
{
    size_t goal = resident_bytes() + SPIKE / 2;
    slot *survivors = leave_survivors(600, SPIKE);
    collect();
    collect();
    for (double end = seconds_now() + 20; resident_bytes() > goal && seconds_now() < end;)
        sleep_milliseconds(50);
    CHECK_THAT(resident_bytes(), <=, goal);
    check_survivors(survivors, 600);
}

TEST(pages_pay_for_other_sizes)
{
    enum { PHASES = 8 };
    const size_t before = resident_bytes(), phase_bytes = SPIKE / 4;
    slot *survivors[PHASES];
    for (size_t phase = 0; phase < PHASES; phase++) {
        survivors[phase] = leave_survivors(500 + 130 * phase, phase_bytes);
        collect();
    }
    CHECK_THAT(resident_bytes(), <, before + PHASES * phase_bytes / 2);
    for (size_t phase = 0; phase < PHASES; phase++)
        check_survivors(survivors[phase], 500 + 130 * phase);
}

static slot *register_table(int sharing)
{
    slot *table = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    CHECK(table != MAP_FAILED);
    madvise((void *)table, TABLE_BYTES, MADV_NOHUGEPAGE);
    GC_add_roots((void *)table, (char *)table + TABLE_BYTES);
    return table;
}

TEST(root_is_read_only_where_written)
{
    slot *table = register_table(MAP_PRIVATE);
    struct watch *watches[4];
    for (size_t part = 0; part < LENGTH(watches); part++) {
        watches[part] = watch_pages(table + part * TABLE_BYTES / 8 / sizeof *table);
        scrub_stack();
        churn_through_cycles(2);
    }
    for (size_t part = 0; part < LENGTH(watches); part++)
        CHECK_INTACT(watches[part]);
    unsigned char is_resident = 0;
    CHECK(mincore((char *)table + TABLE_BYTES / 4 * 3, 1, &is_resident) == 0 && !is_resident);
}

/* Dropping the pages from the page table, as the kernel may, leaves their contents. */
TEST(shared_root_is_read_whole)
{
    slot *table = register_table(MAP_SHARED);
    struct watch *watch = watch_pages(table);
    CHECK(madvise((void *)table, TABLE_BYTES, MADV_DONTNEED) == 0);
    scrub_stack();
    churn_through_cycles(2);
    CHECK_KEPT(watch);
}

/* A private view of a file starts with what the file holds. */
TEST(snapshot_root_is_read_whole)
{
    slot *table = register_table(MAP_PRIVATE);
    int file = memfd_create("table", 0), access = PROT_READ | PROT_WRITE;
    CHECK(file >= 0 && ftruncate(file, MIB) == 0);
    CHECK(mmap((void *)table, MIB, access, MAP_SHARED | MAP_FIXED, file, 0) == table);
    struct watch *watch = watch_pages(table);
    CHECK(mmap((void *)table, MIB, access, MAP_PRIVATE | MAP_FIXED, file, 0) == table);
    scrub_stack();
    churn_through_cycles(2);
    CHECK_KEPT(watch);
}

/* As a compiler of machine code, or a ring buffer, maps its memory twice. */
TEST(root_written_through_another_view)
{
    int file = memfd_create("table", 0), access = PROT_READ | PROT_WRITE;
    CHECK(file >= 0 && ftruncate(file, 4 * MIB) == 0);
    char *root = mmap(NULL, 4 * MIB, access, MAP_SHARED, file, 0);
    slot *view = mmap(NULL, 4 * MIB, access, MAP_SHARED, file, 0);
    CHECK(root != MAP_FAILED && view != MAP_FAILED);
    GC_add_roots(root, root + 4 * MIB);
    churn_through_cycles(3);
    struct watch *watch = watch_pages(view);
    scrub_stack();
    churn_through_cycles(2);
    CHECK_INTACT(watch);
}
