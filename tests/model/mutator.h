/* A mutator changes one graph at random. Its choices depend only on its seed. */
#ifndef TESTS_MODEL_MUTATOR_H
#define TESTS_MODEL_MUTATOR_H

#include "tests/model/graph.h"
#include "tests/support/system.h"

struct mutator {
    struct graph graph;
    uint64_t random;
    size_t wanted_nodes; /* the graph grows while it is smaller than this */
    bool is_forked;
    struct channel channel;
    void **batch; /* on the stack of the thread that runs it */
};

void mutator_run(struct mutator *mutator, size_t steps);

#endif
