/* The model test: threads change random object graphs, and a mirror says what must survive.
 *
 * Each graph is a lane, run by a relay of short-lived threads. Between two of them, the roots that
 * were on the stack and in thread-local data are held only by a thread's result or argument.
 * A seed fixes what every lane does, though not when the collector interrupts it. */
#include "tests/model/mutator.h"

enum { MAX_LANES = 256, MAX_STEPS_PER_THREAD = 8000 };

struct lane {
    struct mutator mutator;
    size_t steps_left;
    bool is_finished;
    pthread_t thread;
};

/* What one thread of a lane hands to the next. */
struct baton {
    struct lane *lane;
    char *volatile stack[ROOTS_PER_AREA];
    char *volatile thread_data[ROOTS_PER_AREA];
};

/* A tree that never changes, there to make a trace long and worth sharing out. */
struct ballast {
    struct ballast *left, *right;
    size_t count;
};

static char *volatile static_roots[MAX_LANES][ROOTS_PER_AREA];
static _Thread_local char *volatile thread_roots[ROOTS_PER_AREA];
static double deadline; /* or 0 */

static void move_roots(char *volatile *to, char *volatile *from)
{
    for (size_t i = 0; i < ROOTS_PER_AREA; i++) {
        to[i] = from[i];
        from[i] = NULL;
    }
}

static void drop_everything(struct graph *graph)
{
    for (enum area area = 0; area < AREA_COUNT; area++)
        for (size_t index = 0; index < ROOTS_PER_AREA; index++)
            place_clear(root_place(graph, area, index));
    graph_audit(graph);
    CHECK_THAT(graph->node_count, ==, 0);
}

static void run_stint(struct lane *lane)
{
    size_t steps = 1 + random_below(&lane->mutator.random, MAX_STEPS_PER_THREAD);
    if (steps > lane->steps_left)
        steps = lane->steps_left;
    mutator_run(&lane->mutator, steps);
    lane->steps_left -= steps;
    lane->is_finished = lane->steps_left == 0 || (deadline > 0 && seconds_now() > deadline);
    if (lane->is_finished)
        drop_everything(&lane->mutator.graph);
}

static struct baton *baton_new(struct lane *lane)
{
    struct baton *baton = GC_NEW(struct baton);
    CHECK(baton);
    baton->lane = lane;
    return baton;
}

static void *carry_baton(void *argument)
{
    struct baton *baton = argument;
    struct lane *lane = baton->lane;
    char *volatile stack_roots[ROOTS_PER_AREA];
    void *batch = NULL;
    move_roots(stack_roots, baton->stack);
    move_roots(thread_roots, baton->thread_data);
    lane->mutator.graph.areas[STACK] = stack_roots;
    lane->mutator.graph.areas[THREAD_LOCAL] = thread_roots;
    lane->mutator.batch = &batch;

    run_stint(lane);

    baton = baton_new(lane);
    move_roots(baton->stack, stack_roots);
    move_roots(baton->thread_data, thread_roots);
    return baton;
}

static void lane_start(struct lane *lane, size_t index, uint64_t seed, size_t steps)
{
    char *volatile **areas = lane->mutator.graph.areas;
    areas[STATIC_DATA] = static_roots[index];
    areas[ADDED_RANGE] = unscanned_memory(sizeof static_roots[0]);
    GC_add_roots((void *)areas[ADDED_RANGE], (void *)(areas[ADDED_RANGE] + ROOTS_PER_AREA));
    areas[UNCOLLECTABLE_TABLE] = GC_MALLOC_UNCOLLECTABLE(sizeof static_roots[0]);
    CHECK(areas[UNCOLLECTABLE_TABLE]);
    lane->mutator.random = scramble(seed * MAX_LANES + index);
    lane->mutator.channel = channel_open();
    lane->steps_left = steps;
    lane->thread = start_thread(carry_baton, baton_new(lane));
}

static void relay_until_finished(struct lane *lanes, size_t count)
{
    bool has_ended[MAX_LANES] = {0};
    for (size_t running = count, i = 0; running > 0; i = (i + 1) % count) {
        if (has_ended[i])
            continue;
        struct baton *baton = join_thread(lanes[i].thread);
        CHECK(baton->lane == &lanes[i]);
        has_ended[i] = lanes[i].is_finished;
        if (has_ended[i])
            running--;
        else
            lanes[i].thread = start_thread(carry_baton, baton);
    }
}

static struct ballast *ballast_new(size_t count)
{
    if (count == 0)
        return NULL;
    struct ballast *tree = GC_NEW(struct ballast);
    CHECK(tree);
    *tree = (struct ballast){ballast_new(count / 2), ballast_new((count - 1) / 2), count};
    return tree;
}

static void ballast_check(const struct ballast *tree, size_t count)
{
    CHECK_THAT(tree ? tree->count : 0, ==, count);
    if (tree) {
        ballast_check(tree->left, count / 2);
        ballast_check(tree->right, (count - 1) / 2);
    }
}

static void check_garbage_is_gone(struct lane *lanes, size_t count)
{
    for (int round = 0; round < 3; round++) {
        collect();
        GC_invoke_finalizers();
    }
    size_t buried = 0, reclaimed = 0;
    for (size_t i = 0; i < count; i++) {
        struct graveyard *graveyard = &lanes[i].mutator.graph.graveyard;
        graveyard_update(graveyard);
        buried += graveyard->buried;
        reclaimed += graveyard->reclaimed;
    }
    printf("%zu cycles; %zu of %zu witnessed objects reclaimed\n", (size_t)GC_get_gc_no(),
           reclaimed, buried);
    CHECK_THAT(reclaimed, >, buried * 95 / 100);
}

static _Noreturn void usage(void)
{
    fprintf(stderr,
            "usage: model SEED STEPS THREADS [BALLAST_MIB]\n"
            "STEPS is for each of up to %d threads, or is a time such as 30s.\n",
            MAX_LANES);
    exit(2);
}

static size_t parse_number(const char *text, const char *unit)
{
    char *end;
    size_t number = strtoull(text, &end, 10);
    if (end == text || strcmp(end, unit) != 0)
        usage();
    return number;
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        usage();
    uint64_t seed = parse_number(argv[1], "");
    size_t steps = SIZE_MAX;
    if (strchr(argv[2], 's'))
        deadline = seconds_now() + (double)parse_number(argv[2], "s");
    else
        steps = parse_number(argv[2], "");
    size_t count = parse_number(argv[3], "");
    size_t ballast_count = argc == 5 ? parse_number(argv[4], "") * MIB / 32 : 0;
    if (count == 0 || count > MAX_LANES)
        usage();

    GC_INIT();
    object_init();
    struct ballast *ballast = ballast_new(ballast_count);
    struct lane *lanes = unscanned_memory(count * sizeof *lanes);
    for (size_t i = 0; i < count; i++)
        lane_start(&lanes[i], i, seed, steps);
    relay_until_finished(lanes, count);
    check_garbage_is_gone(lanes, count);
    ballast_check(ballast, ballast_count);
    puts("ok");
    return EXIT_SUCCESS;
}
