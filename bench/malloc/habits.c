/* malloc-habits NAME [SCALE]: programs that free properly, but lean on one call or one shape. */
#define _GNU_SOURCE

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/common/menu.h"

static void *present(void *block)
{
    if (block == NULL)
        fail("there is enough memory");
    escape(block);
    return block;
}

/* Replaces the blocks of a small pool at random. */
static uint64_t replace(unsigned char *(*make)(Random *random), size_t steps)
{
    unsigned char *pool[16] = {0};
    Random random = {1};
    uint64_t checksum = 0;
    for (; steps > 0; steps--) {
        unsigned char **slot = &pool[random_below(&random, LENGTH(pool))];
        free(*slot);
        *slot = make(&random);
        checksum = mix(checksum, **slot);
    }
    for (size_t i = 0; i < LENGTH(pool); i++)
        free(pool[i]);
    return checksum;
}

static unsigned char *filled_buffer(Random *random)
{
    size_t bytes = (size_t)64 << 10 << random_below(random, 8);
    return memset(present(malloc(bytes)), 1, bytes);
}

static uint64_t run_buffers(double scale)
{
    return replace(filled_buffer, scaled(4000, scale));
}

static unsigned char *sparse_table(Random *random)
{
    size_t bytes = (size_t)1 << 20 << random_below(random, 6);
    unsigned char *table = present(calloc(bytes, 1));
    for (size_t i = 0; i < 8; i++)
        table[1 + random_below(random, bytes - 1)]++;
    return table;
}

static uint64_t run_tables(double scale)
{
    return replace(sparse_table, scaled(2000, scale));
}

static unsigned char *aligned_block(Random *random)
{
    size_t alignment = (size_t)32 << random_below(random, 8);
    return memset(present(aligned_alloc(alignment, alignment)), 1, 32);
}

static uint64_t run_aligned(double scale)
{
    return replace(aligned_block, scaled(4000000, scale));
}

static unsigned char *appended_text(Random *random)
{
    unsigned char *text = NULL;
    for (size_t length = 0, end = (size_t)100 << random_below(random, 14); length < end;
         length += 20)
        memset((text = present(realloc(text, length + 20))) + length, 'x', 20);
    return text;
}

static uint64_t run_append(double scale)
{
    return replace(appended_text, scaled(2500, scale));
}

typedef struct Tree {
    struct Tree *left, *right;
    char *name;
} Tree;

static Tree *grow(size_t size)
{
    if (size == 0)
        return NULL;
    Tree *tree = present(malloc(sizeof *tree));
    tree->name = present(strdup("a node's name"));
    tree->left = grow(size / 2);
    tree->right = grow(size - 1 - size / 2);
    return tree;
}

static size_t fell(Tree *tree)
{
    if (tree == NULL)
        return 0;
    size_t letters = strlen(tree->name) + fell(tree->left) + fell(tree->right);
    free(tree->name);
    free(tree);
    return letters;
}

/* All lives until the end, so every collection is in vain. */
static uint64_t run_ramp(double scale)
{
    return fell(grow(scaled(4000000, scale)));
}

/* The same, beside a large mapping of the program's own. */
static uint64_t run_mapping(double scale)
{
    size_t bytes = scaled(200000000, scale);
    void *own = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(own != MAP_FAILED, "there is enough memory");
    escape(memset(own, 'x', bytes));
    return run_ramp(scale / 2);
}

static void *serve(void *unused)
{
    require(fell(grow(100)) > 0, "a tree has names");
    return unused;
}

static uint64_t run_spawn(double scale)
{
    const size_t count = scaled(5000, scale);
    for (size_t i = 0; i < count; i++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, serve, NULL) == 0, "a thread starts");
        pthread_join(thread, NULL);
    }
    return count;
}

static uint64_t run_forks(double scale)
{
    Tree *data = grow(50000);
    for (size_t count = scaled(500, scale); count > 0; count--) {
        pid_t child = fork();
        if (child == 0)
            _exit(serve(NULL) != NULL);
        int status;
        require(waitpid(child, &status, 0) == child && status == 0, "a child serves its request");
    }
    return fell(data);
}

/* An event loop that sends itself pointers through a pipe. */
static uint64_t run_events(double scale)
{
    int ends[2], poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    require(pipe(ends) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event) == 0,
            "a pipe can be watched");
    uint64_t letters = 0;
    for (size_t count = scaled(300000, scale); count > 0; count--) {
        Tree *message = grow(3);
        require(write(ends[1], &message, sizeof message) == sizeof message &&
                    epoll_wait(poller, &event, 1, -1) == 1 &&
                    read(ends[0], &message, sizeof message) == sizeof message,
                "a message arrives");
        letters += fell(message);
    }
    return letters;
}

static const Workload menu[] = {
    {"buffers", run_buffers}, {"tables", run_tables}, {"aligned", run_aligned},
    {"append", run_append},   {"ramp", run_ramp},     {"mapping", run_mapping},
    {"spawn", run_spawn},     {"forks", run_forks},   {"events", run_events},
};

int main(int argc, char **argv)
{
    run_from_menu(menu, LENGTH(menu), argc, argv);
    return 0;
}
