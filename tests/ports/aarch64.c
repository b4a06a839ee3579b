/* What only AArch64 has. */
#include "tests/support/cases.h"

#include <unistd.h>

TEST(tagged_pointers_keep_objects)
{
    static slot in_data[BATCH];
    slot *const places[] = {in_data, GC_MALLOC(sizeof in_data)};
    for (size_t place = 0; place < LENGTH(places); place++) {
        slot *slots = places[place];
        struct watch *watch = watch_slots(slots);
        for (size_t i = 0; i < BATCH; i++)
            slots[i] = (void *)((uintptr_t)slots[i] | (2 * i + 1) << 56);
        CHECK_KEPT(watch);
        clear_slots(slots);
        CHECK_RECLAIMED(watch);
    }
}

/* Memory that has been given back must come again as zeros, and its neighbours must stay. */
TEST_WITH(pages_of_kib, UNLISTED)
{
    if ((size_t)sysconf(_SC_PAGESIZE) != case_argument(4) * KIB)
        skip("pages are of another size");
    enum { COUNT = 600, SIZE = 30000 };
    static char *volatile objects[COUNT];
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            if (objects[i] != NULL)
                CHECK(is_filled(objects[i], 0x5a, SIZE));
            else
                CHECK(is_filled(objects[i] = GC_MALLOC(SIZE), 0, SIZE));
            memset(objects[i], 0x5a, SIZE);
        }
        for (size_t i = 0; i < COUNT; i++)
            if (i % 7 != (size_t)round)
                objects[i] = NULL;
        GC_gcollect_and_unmap();
        CHECK_THAT(GC_get_unmapped_bytes(), >, 0);
    }
}

TEST_WITH(address_bits, UNLISTED)
{
    if ((uintptr_t)__builtin_frame_address(0) >> case_argument(48) != 0)
        skip("the address space is larger");
    slot *slots = GC_MALLOC(BATCH * sizeof *slots);
    CHECK_SCANNED(slots);
}
