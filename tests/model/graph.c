/* Keeping the mirror in step with the heap, and comparing the two. */
#include "tests/model/graph.h"

struct node *graph_add(struct graph *graph, char *object, struct shape shape)
{
    struct node *node = unscanned_memory(sizeof *node);
    node->address = hide(object);
    node->shape = shape;
    node->next = graph->nodes;
    graph->nodes = node;
    graph->node_count++;
    return node;
}

struct place root_place(struct graph *graph, enum area area, size_t index)
{
    return (struct place){&graph->areas[area][index], &graph->roots[area][index]};
}

struct place field_place(struct node *node, char *object, size_t field)
{
    return (struct place){field_address(object, node->shape, field), &node->fields[field]};
}

char *place_load(struct place place)
{
    char *pointer = *place.pointer;
    struct edge edge = *place.edge;
    hidden_pointer expected = edge.target ? edge.target->address - edge.offset : hide(NULL);
    if (hide(pointer) != expected)
        FAIL("the reachable pointer at %p has changed from %p to %p, after %zu cycles",
             place.pointer, reveal(expected), pointer, (size_t)GC_get_gc_no());
    return edge.target ? pointer - edge.offset : NULL;
}

void place_record(struct place place, struct edge edge)
{
    if (place.edge->target)
        place.edge->target->incoming--;
    if (edge.target)
        edge.target->incoming++;
    *place.edge = edge;
}

void place_store(struct place place, struct edge edge, char *object)
{
    *place.pointer = edge.target ? object + edge.offset : NULL;
    place_record(place, edge);
}

void place_clear(struct place place)
{
    place_store(place, (struct edge){0}, NULL);
}

struct traversal {
    uint64_t number;
    uint64_t first_number; /* a node visited since this traversal is not visited again */
    struct node *pending;
};

static void visit_later(struct traversal *traversal, struct node *node)
{
    if (!node || node->visit >= traversal->first_number)
        return;
    node->visit = traversal->number;
    node->next_to_visit = traversal->pending;
    traversal->pending = node;
}

static void follow(struct traversal *traversal, struct place place)
{
    place_load(place);
    visit_later(traversal, place.edge->target);
}

static void check_pending(struct traversal *traversal)
{
    while (traversal->pending) {
        struct node *node = traversal->pending;
        traversal->pending = node->next_to_visit;
        if (node->witness)
            witness_check_alive(node->witness);
        char *object = reveal(node->address);
        object_check(object, node->shape, SIZE_MAX);
        for (size_t field = 0; field < field_count(node->shape); field++)
            follow(traversal, field_place(node, object, field));
        GC_SAFEPOINT();
    }
}

static bool needs_freeing(const struct node *node)
{
    return is_uncollectable(node->shape) && !node->freed;
}

static void forget_unless_visited(struct graph *graph, uint64_t visit)
{
    for (struct node *node = graph->nodes; node; node = node->next)
        for (size_t field = 0; field < MAX_FIELDS && node->visit != visit; field++)
            place_record((struct place){NULL, &node->fields[field]}, (struct edge){0});
    for (struct node **link = &graph->nodes; *link;) {
        struct node *node = *link;
        GC_SAFEPOINT();
        if (node->visit == visit) {
            link = &node->next;
            continue;
        }
        if (needs_freeing(node))
            GC_FREE(reveal(node->address));
        if (node->witness)
            graveyard_add(&graph->graveyard, node->witness);
        *link = node->next;
        graph->node_count--;
        free(node);
    }
}

void graph_audit(struct graph *graph)
{
    uint64_t from_roots = ++graph->traversals;
    struct traversal traversal = {from_roots, from_roots, NULL};
    for (enum area area = 0; area < AREA_COUNT; area++)
        for (size_t index = 0; index < ROOTS_PER_AREA; index++)
            follow(&traversal, root_place(graph, area, index));
    check_pending(&traversal);

    /* An uncollectable object that nothing points to has still kept all that it reaches. */
    traversal.number = ++graph->traversals;
    for (struct node *node = graph->nodes; node; node = node->next)
        if (needs_freeing(node))
            visit_later(&traversal, node);
    check_pending(&traversal);

    forget_unless_visited(graph, from_roots);
    graveyard_update(&graph->graveyard);
}
