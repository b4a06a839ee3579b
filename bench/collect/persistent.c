/* A search tree updated by path copying, with a history of earlier versions kept for undo. */
#include "bench/collect/workloads.h"

enum { HISTORY = 16, STEPS_PER_VERSION = 2000 };

typedef struct Node {
    const struct Node *left, *right;
    uint64_t key, count;
} Node;

typedef struct {
    const Node *root;
    uint64_t insertions;
} Version;

static const Node *insert(const Node *tree, uint64_t key)
{
    Node *copy = GC_NEW(Node);
    *copy = tree != NULL ? *tree : (Node){.key = key};
    if (key < copy->key)
        copy->left = insert(copy->left, key);
    else if (key > copy->key)
        copy->right = insert(copy->right, key);
    else
        copy->count++;
    return copy;
}

static uint64_t count_insertions(const Node *tree, uint64_t *checksum)
{
    if (tree == NULL)
        return 0;
    uint64_t below = count_insertions(tree->left, checksum);
    *checksum = mix(*checksum, tree->key * tree->count);
    return below + tree->count + count_insertions(tree->right, checksum);
}

uint64_t run_persistent(double scale)
{
    Random random = {3};
    size_t keys = scaled(100000, scale);
    Version history[HISTORY] = {{0}};
    Version current = {0};
    for (size_t step = scaled(550000, scale); step > 0; step--) {
        current.root = insert(current.root, random_below(&random, keys));
        current.insertions++;
        history[step / STEPS_PER_VERSION % HISTORY] = current;
    }
    uint64_t checksum = 0;
    for (size_t i = 0; i < HISTORY; i++)
        require(count_insertions(history[i].root, &checksum) == history[i].insertions,
                "every version holds the insertions made before it");
    return checksum;
}
