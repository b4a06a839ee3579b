/* Does one job at a size and at a tenth of it, each in a new process, and checks that time and
 * memory grow no faster than the job. Every job also checks what it keeps and what it drops. */
#include "tests/support/test.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/hardening/usage.h"
#include "tests/support/system.h"

enum { COLLECTIONS = 5 };

/* A tenfold job may cost this much more. Caches and the kernel's own tables make time uneven. */
enum { MOST_TIME_GROWTH = 25, MOST_MEMORY_GROWTH = 12 };

static void collect_several_times(void)
{
    for (int round = 0; round < COLLECTIONS; round++) {
        churn(MIB);
        collect();
    }
}

static sem_t arrivals, departures;

static void wait_for(sem_t *semaphore)
{
    GC_PREPARE_BLOCKING;
    while (sem_wait(semaphore) != 0)
        CHECK(errno == EINTR);
    GC_FINISH_BLOCKING;
}

static void *hold_an_object(void *unused UNUSED)
{
    void *object = memset(GC_MALLOC(48), 7, 48);
    CHECK(sem_post(&arrivals) == 0);
    wait_for(&departures);
    return object;
}

static void with_threads(size_t count)
{
    pthread_t *threads = unscanned_memory(count * sizeof *threads);
    pthread_attr_t small_stack;
    CHECK(sem_init(&arrivals, 0, 0) == 0 && sem_init(&departures, 0, 0) == 0);
    CHECK(pthread_attr_init(&small_stack) == 0);
    CHECK(pthread_attr_setstacksize(&small_stack, 256 * KIB) == 0);
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &small_stack, hold_an_object, NULL) == 0);
    for (size_t i = 0; i < count; i++)
        wait_for(&arrivals);
    collect_several_times();
    for (size_t i = 0; i < count; i++)
        CHECK(sem_post(&departures) == 0);
    for (size_t i = 0; i < count; i++)
        CHECK(is_filled(join_thread(threads[i]), 7, 48));
    free(threads);
}

/* Every other page is read-only, so that no two merge. Each holds the only pointer to a block. */
static void with_mappings(size_t count)
{
    size_t page = (size_t)getpagesize();
    char *area =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED);
    for (size_t i = 0; i < count; i++) {
        *(void **)(area + i * page) = memset(malloc(40), 7, 40);
        CHECK(i % 2 == 0 || mprotect(area + i * page, page, PROT_READ) == 0);
    }
    CHECK_THAT(mapping_count(), >=, count);
    collect_several_times();
    for (size_t i = 0; i < count; i++) {
        void *block = *(void **)(area + i * page);
        CHECK(GC_base(block) == block && is_filled(block, 7, 40));
    }
}

static void GC_CALLBACK count_call(void *object UNUSED, void *counter)
{
    ++*(size_t *)counter;
}

static void with_finalizers_and_links(size_t count)
{
    static size_t finalized;
    void **table = GC_MALLOC(count * sizeof *table);
    void **links = unscanned_memory(count * sizeof *links);
    for (size_t i = 0; i < count; i++) {
        links[i] = table[i] = GC_MALLOC(8);
        GC_register_finalizer(table[i], count_call, &finalized, NULL, NULL);
        CHECK(GC_general_register_disappearing_link(&links[i], table[i]) == GC_SUCCESS);
    }
    for (size_t i = 0; i < count; i += 2)
        table[i] = NULL;
    collect_several_times();
    size_t cleared = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK(!table[i] || links[i] == table[i]);
        cleared += !links[i];
    }
    CHECK_THAT(cleared, >, count / 2 - 100);
    CHECK_THAT(finalized, ==, cleared);
}

struct tree {
    struct tree *left, *right;
    size_t count;
    char filler[224];
};

static struct tree *tree_new(size_t count)
{
    if (count == 0)
        return NULL;
    struct tree *tree = GC_NEW(struct tree);
    CHECK(tree);
    tree->count = count;
    tree->left = tree_new(count / 2);
    tree->right = tree_new((count - 1) / 2);
    return tree;
}

static void tree_check(const struct tree *tree, size_t count)
{
    CHECK_THAT(tree ? tree->count : 0, ==, count);
    if (tree) {
        tree_check(tree->left, count / 2);
        tree_check(tree->right, (count - 1) / 2);
    }
}

/* A tree fills all but a sixteenth, and then is dropped. */
static void with_heap(size_t mebibytes)
{
    static struct tree *volatile root;
    size_t count = mebibytes * MIB / 16 * 15 / 256;
    root = tree_new(count);
    collect();
    churn(mebibytes * MIB / 16);
    tree_check(root, count);
    root->left = root->right = NULL;
    collect();
    CHECK_THAT(GC_get_memory_use(), <, mebibytes * MIB / 2);
}

/* A heap's system time is nearly all the clearing of new pages. In a virtual machine that takes ten
 * times as long for pages which the host must first supply, as it must for a large heap. */
static const struct job {
    const char *name;
    void (*run)(size_t size);
    bool counts_system_time;
} jobs[] = {
    {"threads", with_threads, true},
    {"mappings", with_mappings, true},
    {"finalizers", with_finalizers_and_links, true},
    {"heap", with_heap, false},
};

struct cost {
    double seconds; /* of processor time, which other programs disturb least */
    size_t kibibytes;
};

static struct cost measure(const struct job *job, size_t size)
{
    struct cost *cost =
        mmap(NULL, sizeof *cost, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(cost != MAP_FAILED);
    pid_t child = fork();
    if (child == 0) {
        double start = seconds_now();
        GC_INIT();
        job->run(size);
        *cost = (struct cost){user_seconds() + (job->counts_system_time ? system_seconds() : 0),
                              status_figure("VmHWM")};
        printf("%-10s %8zu: %6.2f s, %6.2f s user, %6.2f s system, %5zu MiB, %zu cycles\n",
               job->name, size, seconds_now() - start, user_seconds(), system_seconds(),
               cost->kibibytes / KIB, (size_t)GC_get_gc_no());
        exit(EXIT_SUCCESS);
    }
    await_child(child);
    return *cost;
}

int main(int argc, char **argv)
{
    const struct job *job = jobs;
    while (argc >= 3 && job < jobs + LENGTH(jobs) && strcmp(job->name, argv[1]) != 0)
        job++;
    if (argc < 3 || job == jobs + LENGTH(jobs))
        FAIL("usage: scale threads|mappings|finalizers|heap SIZE [once]\n"
             "A heap's size is in MiB. Mappings need libgc-preload.");
    size_t size = strtoull(argv[2], NULL, 10);
    if (argc > 3) {
        measure(job, size);
    } else {
        struct cost tenth = measure(job, size / 10), whole = measure(job, size);
        CHECK(whole.seconds <= tenth.seconds * MOST_TIME_GROWTH);
        CHECK_THAT(whole.kibibytes, <=, tenth.kibibytes * MOST_MEMORY_GROWTH);
    }
    puts("ok");
    return EXIT_SUCCESS;
}
