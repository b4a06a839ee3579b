/* The steps of the model. Objects are reached as a program reaches them, through real pointers,
 * so in the middle of a step the only pointer to one is often in a register. */
#include "tests/model/mutator.h"

#include <sched.h>

enum {
    MAX_DEPTH = 16,
    MAX_NODES = 16384,
    STEPS_PER_AUDIT = 2000,
    STEPS_IN_CHILD = 300,
    GLANCE = 64, /* the bytes that are checked in passing */
};

static size_t below(struct mutator *mutator, size_t limit)
{
    return random_below(&mutator->random, limit);
}

static bool is_growing(const struct mutator *mutator)
{
    return mutator->graph.node_count < mutator->wanted_nodes;
}

/* A place, with the start of the object that it lies in. Holding that keeps the place valid. */
struct position {
    struct place place;
    char *holder;
};

static struct position wander(struct mutator *mutator)
{
    enum area area = (enum area)below(mutator, AREA_COUNT);
    struct position at = {root_place(&mutator->graph, area, below(mutator, ROOTS_PER_AREA)), NULL};
    for (size_t depth = below(mutator, MAX_DEPTH); depth > 0; depth--) {
        char *object = place_load(at.place);
        struct node *node = at.place.edge->target;
        if (!node || field_count(node->shape) == 0)
            break;
        object_check(object, node->shape, GLANCE);
        size_t field = below(mutator, field_count(node->shape));
        at = (struct position){field_place(node, object, field), object};
    }
    return at;
}

static void leave(struct position position)
{
    opaque_pointer(position.holder);
}

static struct edge random_edge(struct mutator *mutator, struct node *node)
{
    return (struct edge){node, node ? random_offset(&mutator->random, node->shape) : 0};
}

static void copy_pointer(struct mutator *mutator, struct place to, struct place from)
{
    place_store(to, random_edge(mutator, from.edge->target), place_load(from));
}

/* Puts a new object in a place. It adopts what was there, if it has a field to do so. */
static void insert(struct mutator *mutator, struct place place)
{
    struct shape shape = random_shape(&mutator->random);
    if (place.edge->target && is_growing(mutator) && field_count(shape) == 0)
        shape = (struct shape){NORMAL, shape.size + FULL_SIZE, shape.pattern};
    char *object = object_new(shape, mutator->batch);
    struct node *node = graph_add(&mutator->graph, object, shape);
    /* An aligned object need not start where its block does, as a witness requires. */
    if (below(mutator, 4) == 0 && !is_uncollectable(shape) && shape.kind != ALIGNED)
        node->witness =
            witness_new(object, shape, (enum witness_method)below(mutator, METHOD_COUNT));
    if (field_count(shape) > 0)
        copy_pointer(mutator, field_place(node, object, below(mutator, field_count(shape))), place);
    place_store(place, random_edge(mutator, node), object);
}

static void insert_chain(struct mutator *mutator, struct place place)
{
    for (size_t count = below(mutator, 64); count > 0; count--)
        insert(mutator, place);
}

static void drop(struct mutator *mutator, struct place place)
{
    if (!is_growing(mutator))
        place_clear(place);
}

/* Makes shared objects and cycles. */
static void share(struct mutator *mutator, struct place place)
{
    struct position from = wander(mutator);
    if (!place.edge->target || !is_growing(mutator))
        copy_pointer(mutator, place, from.place);
    leave(from);
}

static void pause_briefly(struct mutator *mutator)
{
    if (below(mutator, 256) == 0) {
        GC_PREPARE_BLOCKING;
        sched_yield();
        GC_FINISH_BLOCKING;
    } else if (below(mutator, 8) == 0) {
        churn(KIB);
    }
    GC_SAFEPOINT();
}

/* Takes two pointers out of the graph, lets time pass, and puts each in the other's place. */
static void swap(struct mutator *mutator, struct place place)
{
    struct position other = wander(mutator);
    struct edge first_edge = *place.edge, second_edge = *other.place.edge;
    char *first = place_load(place), *second = place_load(other.place);
    place_clear(place);
    place_clear(other.place);
    pause_briefly(mutator);
    place_store(place, second_edge, second);
    place_store(other.place, first_edge, first);
    leave(other);
}

/* The kernel stores the pointer, so no instruction of the program writes to its new place. */
static void move_through_kernel(struct mutator *mutator, struct place place)
{
    struct position from = wander(mutator);
    if (from.place.edge != place.edge && !place.edge->target) {
        GC_PREPARE_BLOCKING;
        channel_copy(mutator->channel, (void *)place.pointer, (void *)from.place.pointer,
                     sizeof(char *));
        GC_FINISH_BLOCKING;
        place_record(place, *from.place.edge);
        place_clear(from.place);
    }
    leave(from);
}

/* Returns the node in a place if nothing else points to it, ready to be freed or moved. */
static struct node *claim(struct place place)
{
    struct node *node = place.edge->target;
    if (!node || node->incoming != 1 || node->shape.kind == ALIGNED)
        return NULL;
    if (node->witness)
        witness_cancel(node->witness, place_load(place));
    node->witness = NULL;
    return node;
}

/* Frees an object; its first child takes its place. */
static void free_object(struct mutator *mutator, struct place place)
{
    struct node *node = claim(place);
    if (!node)
        return;
    char *object = place_load(place);
    object_check(object, node->shape, SIZE_MAX);
    if (field_count(node->shape) > 0)
        copy_pointer(mutator, place, field_place(node, object, 0));
    else
        place_clear(place);
    node->freed = true;
    GC_FREE(object);
}

/* While GC_REALLOC runs, only the object itself holds the children that will still fit. */
static void resize(struct mutator *mutator, struct place place)
{
    struct node *node = claim(place);
    if (!node || !is_resizable(node->shape))
        return;
    size_t size = FULL_SIZE + random_size(&mutator->random);
    char *volatile children[MAX_FIELDS] = {0};
    char *object = place_load(place);
    size_t fields = field_count(node->shape), fitting = 0;
    while (fitting < fields &&
           (char *)(field_address(object, node->shape, fitting) + 1) <= object + size)
        fitting++;
    for (size_t field = fitting; field < fields; field++)
        children[field] = place_load(field_place(node, object, field));
    place_clear(place);

    object = GC_REALLOC(object, size);
    CHECK(object);
    object_check(object, node->shape, size);
    for (size_t field = 0; field < fitting; field++)
        children[field] = place_load(field_place(node, object, field));

    node->address = hide(object);
    node->shape.size = size;
    object_fill(object, node->shape);
    for (size_t field = 0; field < fields; field++)
        place_store(field_place(node, object, field), node->fields[field], children[field]);
    place_store(place, random_edge(mutator, node), object);
}

static void inspect(struct mutator *mutator, struct place place)
{
    char *object = place_load(place);
    if (!object || place.edge->target->shape.kind == ALIGNED)
        return;
    size_t size = place.edge->target->shape.size;
    CHECK(GC_base(object + below(mutator, size)) == object);
    CHECK_THAT(GC_size(object), >=, size);
}

static void collect_a_little(struct mutator *mutator UNUSED, struct place place UNUSED)
{
    GC_collect_a_little();
}

static void collect_fully(struct mutator *mutator UNUSED, struct place place UNUSED)
{
    GC_gcollect();
}

static void continue_in_child(void *argument)
{
    struct mutator *mutator = argument;
    mutator->is_forked = true;
    mutator->channel = channel_open();
    mutator_run(mutator, STEPS_IN_CHILD);
    collect();
    mutator_run(mutator, STEPS_IN_CHILD);
}

static void fork_process(struct mutator *mutator, struct place place UNUSED)
{
    if (!mutator->is_forked)
        run_in_child(continue_in_child, mutator);
}

static const struct action {
    size_t weight;
    void (*perform)(struct mutator *mutator, struct place place);
} actions[] = {
    {9000, insert},  {200, insert_chain},   {9000, swap},       {2500, share},
    {2000, drop},    {1500, free_object},   {1500, resize},     {1500, move_through_kernel},
    {1000, inspect}, {4, collect_a_little}, {1, collect_fully}, {1, fork_process},
};

static const struct action *random_action(struct mutator *mutator)
{
    size_t total = 0;
    for (size_t i = 0; i < LENGTH(actions); i++)
        total += actions[i].weight;
    const struct action *action = actions;
    for (size_t lot = below(mutator, total); lot >= action->weight; action++)
        lot -= action->weight;
    return action;
}

void mutator_run(struct mutator *mutator, size_t steps)
{
    for (size_t step = 0; step < steps; step++) {
        if (below(mutator, STEPS_PER_AUDIT) == 0) {
            graph_audit(&mutator->graph);
            mutator->wanted_nodes = below(mutator, MAX_NODES);
        }
        struct position position = wander(mutator);
        random_action(mutator)->perform(mutator, position.place);
        leave(position);
        pause_briefly(mutator);
    }
    graph_audit(&mutator->graph);
}
