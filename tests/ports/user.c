/* A user of the installed package. It asks for far more than its heap may hold. */
#include <gc.h>
#include <stdio.h>

int main(void)
{
    GC_INIT();
    GC_set_max_heap_size(16 << 20);
    for (int i = 0; i < 100000; i++)
        if (GC_MALLOC(1000) == NULL)
            return 1;
    /* Data is imported differently from functions. */
    /* NOLINTNEXTLINE(clang-diagnostic-deprecated-declarations) */
    return GC_all_interior_pointers == 1 && puts("ok") >= 0 ? 0 : 1;
}
