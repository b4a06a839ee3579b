/* The mirror: a copy of one object graph, in memory that the collector cannot see. It says what
 * each pointer must hold and which objects are reachable. One thread at a time owns a graph. */
#ifndef TESTS_MODEL_GRAPH_H
#define TESTS_MODEL_GRAPH_H

#include "tests/model/witness.h"

/* The places where roots are kept. */
enum area { STACK, THREAD_LOCAL, STATIC_DATA, ADDED_RANGE, UNCOLLECTABLE_TABLE, AREA_COUNT };

enum { ROOTS_PER_AREA = 16 };

struct edge {
    struct node *target; /* or null */
    size_t offset;
};

struct node {
    hidden_pointer address;
    struct shape shape;
    struct edge fields[MAX_FIELDS];
    size_t incoming;         /* edges from roots and from nodes, dead ones too until an audit */
    struct witness *witness; /* or null */
    bool freed;
    uint64_t visit; /* the last traversal that reached it */
    struct node *next, *next_to_visit;
};

/* A pointer variable of the program, with its mirror. */
struct place {
    char *volatile *pointer;
    struct edge *edge;
};

struct graph {
    char *volatile *areas[AREA_COUNT];
    struct edge roots[AREA_COUNT][ROOTS_PER_AREA];
    struct node *nodes;
    size_t node_count;
    uint64_t traversals;
    struct graveyard graveyard;
};

struct node *graph_add(struct graph *graph, char *object, struct shape shape);

struct place root_place(struct graph *graph, enum area area, size_t index);
struct place field_place(struct node *node, char *object, size_t field);

/* Returns the start of the object that a place points into, having checked the pointer. */
char *place_load(struct place place);

/* Points a place `edge.offset` bytes into `object`, which is `edge.target`. */
void place_store(struct place place, struct edge edge, char *object);
void place_clear(struct place place);

/* Updates the mirror alone, for a pointer that was stored by other means. */
void place_record(struct place place, struct edge edge);

/* Checks all that is reachable. Forgets the rest, and frees what of it is uncollectable. */
void graph_audit(struct graph *graph);

#endif
