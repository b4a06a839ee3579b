/* The least that a program can ask of a collector. */
#include <gc.h>

#include "bench/common/support.h"

int main(void)
{
    GC_INIT();
    int *number = GC_NEW(int);
    require(number != NULL, "the allocation succeeds");
    *number = 1;
    escape(number);
    return 0;
}
