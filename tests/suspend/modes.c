/* Choosing the mode. The argument is the number of the one to expect. */
#include "tests/support/cases.h"

TEST_WITH(is, UNLISTED)
{
    CHECK_THAT(GC_get_suspend_mode(), ==, case_argument(0));
}

TEST_WITH(asking_for_hybrid_gives, BEFORE_INIT | UNLISTED)
{
    CHECK(GC_set_suspend_mode(GC_SUSPEND_HYBRID));
    CHECK(!GC_set_suspend_mode((GC_suspend_mode)3));
    GC_INIT();
    CHECK(!GC_set_suspend_mode(GC_SUSPEND_PREEMPTIVE));
    CHECK_THAT(GC_get_suspend_mode(), ==, case_argument(0));
}
