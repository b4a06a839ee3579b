/*
 * scaling tree|lists LIVE_MB: times a full collection of a heap that holds only live data.
 *
 * The tree lies in memory in the order it is traced. The lists are interleaved, so that every
 * step along one misses the cache.
 */
#include <string.h>

#include "bench/common/collector.h"

enum { LIST_COUNT = 4096, TIMED_COLLECTIONS = 3, GRANULE = 16 };

typedef struct Node {
    const struct Node *down, *next;
    uint64_t payload[3];
} Node;

static const Node *build_tree(size_t size)
{
    if (size == 0)
        return NULL;
    Node *node = GC_NEW(Node);
    node->down = build_tree(size / 2);
    node->next = build_tree(size - 1 - size / 2);
    return node;
}

/* A spine of LIST_COUNT nodes, each with a list hanging from it. */
static const Node *build_lists(size_t size)
{
    require(size >= LIST_COUNT, "there is a node for each list");
    Node *spine[LIST_COUNT];
    for (size_t i = 0; i < LIST_COUNT; i++) {
        spine[i] = GC_NEW(Node);
        spine[i]->next = i > 0 ? spine[i - 1] : NULL;
    }
    Random random = {1};
    for (size_t i = LIST_COUNT; i < size; i++) {
        Node *owner = spine[random_below(&random, LIST_COUNT)];
        Node *node = GC_NEW(Node);
        node->next = owner->down;
        owner->down = node;
    }
    return spine[LIST_COUNT - 1];
}

static size_t count(const Node *node)
{
    size_t total = 0;
    for (; node != NULL; node = node->next)
        total += 1 + count(node->down);
    return total;
}

static uint64_t fastest_collection_ns(void)
{
    uint64_t fastest_ns = UINT64_MAX;
    for (size_t i = 0; i < TIMED_COLLECTIONS; i++) {
        GC_word before = GC_get_gc_no();
        uint64_t began_ns = now_ns();
        GC_gcollect();
        uint64_t took_ns = now_ns() - began_ns;
        require(GC_get_gc_no() > before, "GC_gcollect collects");
        if (took_ns < fastest_ns)
            fastest_ns = took_ns;
    }
    return fastest_ns;
}

int main(int argc, char **argv)
{
    require(argc == 3 && (strcmp(argv[1], "tree") == 0 || strcmp(argv[1], "lists") == 0),
            "the arguments are tree|lists LIVE_MB");
    start_collector();
    size_t slot_bytes = (GC_size(GC_NEW(Node)) + GRANULE - 1) / GRANULE * GRANULE;
    size_t size = scaled(1000000, parse_positive(argv[2])) / slot_bytes;

    GC_disable();
    const Node *root = strcmp(argv[1], "tree") == 0 ? build_tree(size) : build_lists(size);
    GC_enable();
    print_figure("ns_per_byte", (double)fastest_collection_ns() / (double)(size * slot_bytes));
    require(count(root) == size, "every node survives");
    return 0;
}
