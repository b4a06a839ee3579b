/* Queries on a large random graph. Tracing it misses the cache at nearly every edge. */
#include "bench/collect/workloads.h"

enum { DEGREE = 4, WALK_LENGTH = 4, CANDIDATES = 120 };

typedef struct Vertex {
    struct Vertex *edges[DEGREE];
    uint64_t id, seal;
} Vertex;

typedef struct Path {
    const struct Path *previous;
    Vertex *end;
    uint64_t cost;
} Path;

/* Edge 0 of each vertex makes a ring, so any vertex keeps the whole graph alive. */
static Vertex *build(size_t size, Random *random)
{
    Vertex **index = GC_MALLOC(size * sizeof(Vertex *));
    for (size_t i = 0; i < size; i++) {
        Vertex *vertex = GC_NEW(Vertex);
        *vertex = (Vertex){.id = i, .seal = ~(uint64_t)i};
        size_t place = random_below(random, i + 1);
        index[i] = index[place];
        index[place] = vertex;
    }
    for (size_t i = 0; i < size; i++) {
        index[i]->edges[0] = index[(i + 1) % size];
        for (size_t edge = 1; edge < DEGREE; edge++)
            index[i]->edges[edge] = index[random_below(random, size)];
    }
    Vertex *entrance = index[0];
    GC_FREE(index);
    return entrance;
}

static const Path *extend(const Path *path, Vertex *vertex, uint64_t cost)
{
    Path *longer = GC_NEW(Path);
    *longer = (Path){path, vertex, (path != NULL ? path->cost : 0) + cost};
    return longer;
}

/* Each step weighs many ways to go on, and keeps the cheapest. */
static const Path *walk(Vertex *start, Random *random)
{
    const Path *path = extend(NULL, start, 0);
    for (size_t step = 0; step < WALK_LENGTH; step++) {
        require(path->end->seal == ~path->end->id, "a vertex is intact");
        const Path *best = NULL;
        for (size_t i = 0; i < CANDIDATES; i++) {
            const Path *next =
                extend(path, path->end->edges[i % DEGREE], random_below(random, 999));
            if (best == NULL || next->cost < best->cost)
                best = next;
        }
        path = best;
    }
    return path;
}

uint64_t run_graph(double scale)
{
    Random random = {6};
    Vertex *position = build(scaled(800000, scale), &random);
    uint64_t checksum = 0;
    for (size_t query = scaled(20000, scale); query > 0; query--) {
        const Path *path = walk(position, &random);
        position->edges[1 + query % (DEGREE - 1)] = path->end;
        position = path->end;
        checksum = mix(checksum, position->id + path->cost);
    }
    return checksum;
}
