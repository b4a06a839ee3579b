/* Threads and processes, short-lived or many. */
#include "bench/habits/habits.h"

#include <sys/wait.h>
#include <unistd.h>

enum { CROWD = 64 };

static void *work(void *cells)
{
    const Cell *own = countdown(100);
    uint64_t checksum = churn((size_t)cells);
    for (size_t size = 16; size <= 512; size += 48)
        escape(GC_MALLOC_ATOMIC(size));
    return (void *)(uintptr_t)(checksum + check_countdown(own));
}

static uint64_t run_together(size_t count, size_t cells)
{
    pthread_t threads[CROWD];
    for (size_t i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, work, (void *)cells) == 0, "a thread starts");
    uint64_t checksum = 0;
    for (size_t i = 0; i < count; i++) {
        void *result;
        pthread_join(threads[i], &result);
        checksum = mix(checksum, (uintptr_t)result);
    }
    return checksum;
}

/* A thread for each request. */
uint64_t run_spawn(double scale)
{
    uint64_t checksum = 0;
    for (size_t round = scaled(1000, scale); round > 0; round--)
        checksum = mix(checksum, run_together(4, 500));
    return checksum;
}

uint64_t run_crowd(double scale)
{
    return run_together(CROWD, scaled(400000, scale));
}

/* A server that loads its data, and then forks a child for each request. */
uint64_t run_forks(double scale)
{
    const size_t lists = scaled(10000, scale);
    Cell **data = GC_MALLOC(lists * sizeof *data);
    for (size_t i = 0; i < lists; i++)
        data[i] = countdown(100);
    uint64_t checksum = 0;
    for (size_t request = 0; request < 100; request++) {
        pid_t child = fork();
        if (child == 0) {
            escape(work((void *)2000));
            _exit(check_countdown(data[request % lists]) != 100);
        }
        int status;
        require(waitpid(child, &status, 0) == child && status == 0, "a child serves its request");
        checksum = mix(checksum, churn(500));
    }
    return checksum;
}
