/* The program of with_collector.c, without the collector. */
#include "bench/common/support.h"

int main(void)
{
    int *number = malloc(sizeof *number);
    require(number != NULL, "the allocation succeeds");
    *number = 1;
    escape(number);
    free(number);
    return 0;
}
