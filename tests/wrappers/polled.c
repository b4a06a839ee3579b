/* A program with no annotations. The compiler's polls must stop it in each shape of loop. */
#include <gc.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int started, done;
static volatile unsigned sink;

static void *spin(void *unused)
{
    for (started++; !done;)
        continue;
    return unused;
}

static void *spin_for_good(void *unused)
{
    for (started++;;)
        sink++;
    return unused;
}

static void *spin_in_nest(void *unused)
{
    for (started++; !done;)
        for (unsigned long i = 0; i < 1UL << 60; i++)
            if (i % 3 == 0)
                sink++;
    return unused;
}

int main(void)
{
    void *(*const loops[])(void *) = {spin, spin_for_good, spin_in_nest};
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        if (pthread_create(&thread, NULL, loops[i], NULL) != 0)
            return 1;
    while (started < 3)
        usleep(1000);
    GC_word before = GC_get_gc_no();
    for (int i = 0; i < 5; i++)
        GC_gcollect();
    puts(GC_get_gc_no() >= before + 5 ? "ok" : "cycles were skipped");
    return 0;
}
