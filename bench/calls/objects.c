/* Calls about objects that exist already, among a population whose size may matter. */
#include "bench/calls/calls.h"

enum { SMALL_POPULATION = 10000, OBJECT_BYTES = 40, QUERIES = 20000000, REGISTRATIONS = 2000000 };

typedef struct {
    char **objects;
    size_t count;
} Population;

static Population populate(double size)
{
    Population population = {.count = scaled(SMALL_POPULATION, size)};
    population.objects = GC_MALLOC(population.count * sizeof(char *));
    for (size_t i = 0; i < population.count; i++)
        population.objects[i] = GC_MALLOC(OBJECT_BYTES * (1 + i % 4));
    return population;
}

static inline uint64_t time_query(bool (*answers_rightly)(char *), double size)
{
    Population population = populate(size);
    Random random = {1};
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < QUERIES; i++)
        require(answers_rightly(population.objects[random_below(&random, population.count)]),
                "a query about an object gets the right answer");
    print_time_per_call(began_ns, QUERIES);
    return QUERIES;
}

static bool base_is_right(char *object)
{
    return GC_base(object + OBJECT_BYTES / 2) == object;
}

static bool size_is_enough(char *object)
{
    return GC_size(object) >= OBJECT_BYTES;
}

uint64_t time_base(double size)
{
    return time_query(base_is_right, size);
}

uint64_t time_size(double size)
{
    return time_query(size_is_enough, size);
}

/* Registers the whole population and then withdraws it, over and over. */
static inline uint64_t time_table(void (*set)(char *, bool registered), double size)
{
    Population population = populate(size);
    size_t calls = 0;
    uint64_t began_ns = now_ns();
    for (bool registered = true; calls / 2 < REGISTRATIONS; registered = !registered)
        for (size_t i = 0; i < population.count; i++, calls++)
            set(population.objects[i], registered);
    print_time_per_call(began_ns, calls);
    GC_reachable_here(population.objects);
    return calls;
}

static void set_link(char *object, bool registered)
{
    void **link = (void **)object;
    if (registered)
        require(GC_general_register_disappearing_link(link, object) == GC_SUCCESS, "a link is new");
    else
        require(GC_unregister_disappearing_link(link) == 1, "a link was registered");
}

static void GC_CALLBACK must_not_run(void *object, void *data)
{
    (void)object;
    (void)data;
    fail("a reachable object is not finalized");
}

static void set_finalizer(char *object, bool registered)
{
    GC_finalization_proc previous = NULL;
    GC_register_finalizer_no_order(object, registered ? must_not_run : NULL, NULL, &previous, NULL);
    require(previous == (registered ? NULL : must_not_run), "the previous finalizer is reported");
}

uint64_t time_register_link(double size)
{
    return time_table(set_link, size);
}

uint64_t time_register_finalizer(double size)
{
    return time_table(set_finalizer, size);
}

uint64_t time_gcollect(double size)
{
    Population population = populate(size);
    size_t calls = scaled(500, 1 / size);
    GC_word before = GC_get_gc_no();
    uint64_t began_ns = now_ns();
    for (size_t i = 0; i < calls; i++)
        GC_gcollect();
    print_time_per_call(began_ns, calls);
    require(GC_get_gc_no() >= before + calls, "every call collects");
    GC_reachable_here(population.objects);
    return calls;
}
