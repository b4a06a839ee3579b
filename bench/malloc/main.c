/* mallocs NAME [SCALE]: workloads on malloc and free. The allocator is chosen by LD_PRELOAD. */
#include <pthread.h>

#include "bench/common/menu.h"

enum { THREADS = 16, BATCH = 1000, BATCHES_IN_FLIGHT = 16 };

/* A block starts with its size and ends with the low byte of it. */
typedef struct {
    size_t size;
    unsigned char bytes[];
} Block;

static Block *new_block(size_t size)
{
    Block *block = malloc(sizeof(Block) + size);
    require(block != NULL, "there is enough memory");
    block->size = size;
    block->bytes[size - 1] = (unsigned char)size;
    escape(block);
    return block;
}

static size_t checked_size(const Block *block)
{
    if (block == NULL)
        return 0;
    require(block->bytes[block->size - 1] == (unsigned char)block->size, "a block is intact");
    return block->size;
}

static size_t release(Block *block)
{
    size_t size = checked_size(block);
    free(block);
    return size;
}

/* Replaces random blocks of a pool. Each doubling of the size is half as likely as the last. */
typedef struct {
    Random random;
    size_t pool_size, steps, small_size, doublings;
    uint64_t released;
} Churn;

static void *churn(void *argument)
{
    Churn *shared = argument;
    Churn plan = *shared;
    Block **pool = calloc(plan.pool_size, sizeof(Block *));
    require(pool != NULL, "there is enough memory");
    for (size_t step = 0; step < plan.steps; step++) {
        size_t odds = random_below(&plan.random, (size_t)1 << 30) | (size_t)1 << plan.doublings;
        size_t limit = plan.small_size << __builtin_ctzll(odds);
        Block **slot = &pool[random_below(&plan.random, plan.pool_size)];
        plan.released += release(*slot);
        *slot = new_block(1 + random_below(&plan.random, limit));
    }
    for (size_t i = 0; i < plan.pool_size; i++)
        plan.released += release(pool[i]);
    free(pool);
    shared->released = plan.released;
    return NULL;
}

static uint64_t run_small(double scale)
{
    Churn plan = {.pool_size = 4000, .steps = scaled(40000000, scale), .small_size = 100};
    churn(&plan);
    return plan.released;
}

static uint64_t run_mixed(double scale)
{
    Churn plan = {
        .pool_size = 50000, .steps = scaled(10000000, scale), .small_size = 128, .doublings = 12};
    churn(&plan);
    return plan.released;
}

static uint64_t run_threads(double scale)
{
    pthread_t threads[THREADS];
    Churn plans[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        plans[i] = (Churn){.random = {mix(1, i)},
                           .pool_size = 2000,
                           .steps = scaled(2500000, scale),
                           .small_size = 128,
                           .doublings = 4};
        require(pthread_create(&threads[i], NULL, churn, &plans[i]) == 0, "a thread starts");
    }
    uint64_t released = 0;
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        released += plans[i].released;
    }
    return released;
}

typedef struct {
    uint32_t *items;
    size_t length, capacity;
} Vector;

static void append_index(Vector *vector)
{
    if (vector->length == vector->capacity) {
        vector->capacity += 2 + vector->capacity / 2;
        uint32_t *grown = realloc(vector->items, vector->capacity * sizeof(uint32_t));
        require(grown != NULL, "there is enough memory");
        vector->items = grown;
    }
    vector->items[vector->length] = (uint32_t)vector->length;
    vector->length++;
}

/* Vectors grow side by side. Most stay short, and a few reach hundreds of kilobytes. */
static uint64_t run_vectors(double scale)
{
    Random random = {2};
    uint64_t total = 0;
    for (size_t round = scaled(500000, scale); round > 0; round--) {
        Vector vectors[8] = {{0}};
        size_t length = 1 + random_below(&random, round % 4096 == 0 ? 100000 : 60);
        for (size_t i = 0; i < length * LENGTH(vectors); i++)
            append_index(&vectors[i % LENGTH(vectors)]);
        for (size_t i = 0; i < LENGTH(vectors); i++) {
            require(vectors[i].length == length && vectors[i].items[length / 2] == length / 2,
                    "a vector keeps its contents");
            free(vectors[i].items);
        }
        total += length;
    }
    return total;
}

/* A ring of batches. `lock` guards the counts, which say who owns each batch. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t filled, emptied, batch_count;
    Block *batches[BATCHES_IN_FLIGHT][BATCH];
} ring = {.lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER};

static void await_count(const size_t *count, size_t least)
{
    pthread_mutex_lock(&ring.lock);
    while (*count < least)
        pthread_cond_wait(&ring.moved, &ring.lock);
    pthread_mutex_unlock(&ring.lock);
}

static void advance_count(size_t *count)
{
    pthread_mutex_lock(&ring.lock);
    ++*count;
    pthread_cond_signal(&ring.moved);
    pthread_mutex_unlock(&ring.lock);
}

static void *produce(void *unused)
{
    Random random = {3};
    for (size_t batch = 0; batch < ring.batch_count; batch++) {
        if (batch >= BATCHES_IN_FLIGHT)
            await_count(&ring.emptied, batch - BATCHES_IN_FLIGHT + 1);
        for (size_t i = 0; i < BATCH; i++)
            ring.batches[batch % BATCHES_IN_FLIGHT][i] = new_block(1 + random_below(&random, 200));
        advance_count(&ring.filled);
    }
    return unused;
}

static uint64_t run_handoff(double scale)
{
    ring.batch_count = scaled(8000, scale);
    pthread_t producer;
    require(pthread_create(&producer, NULL, produce, NULL) == 0, "a thread starts");
    uint64_t released = 0;
    for (size_t batch = 0; batch < ring.batch_count; batch++) {
        await_count(&ring.filled, batch + 1);
        for (size_t i = 0; i < BATCH; i++)
            released += release(ring.batches[batch % BATCHES_IN_FLIGHT][i]);
        advance_count(&ring.emptied);
    }
    pthread_join(producer, NULL);
    return released;
}

/* Uses a gigabyte in small blocks, a window of them at a time, and frees none. */
static uint64_t run_leak(double scale)
{
    static Block *window[4096];
    Random random = {4};
    uint64_t leaked = 0;
    for (size_t step = 0, goal = scaled(1000000000, scale); leaked < goal; step++) {
        Block **slot = &window[step % LENGTH(window)];
        leaked += checked_size(*slot);
        *slot = new_block(1 + random_below(&random, 400));
    }
    return leaked;
}

static const Workload menu[] = {
    {"small", run_small},     {"mixed", run_mixed},     {"vectors", run_vectors},
    {"handoff", run_handoff}, {"threads", run_threads}, {"leak", run_leak},
};

int main(int argc, char **argv)
{
    run_from_menu(menu, LENGTH(menu), argc, argv);
    return 0;
}
