/* Short-lived binary trees of several sizes, built and walked beside one that stays. */
#include "bench/collect/workloads.h"

typedef struct Tree {
    struct Tree *left, *right;
    size_t size;
} Tree;

static Tree *build(size_t size)
{
    if (size == 0)
        return NULL;
    Tree *tree = GC_NEW(Tree);
    tree->size = size;
    tree->left = build(size / 2);
    tree->right = build(size - 1 - size / 2);
    return tree;
}

static size_t count(const Tree *tree)
{
    if (tree == NULL)
        return 0;
    size_t size = 1 + count(tree->left) + count(tree->right);
    require(size == tree->size, "a tree has as many nodes as it was built with");
    return size;
}

uint64_t run_trees(double scale)
{
    const Tree *old = build(scaled(1000000, scale));
    uint64_t checksum = 0;
    for (size_t size = 31; size < 200000; size = size * 8 + 7)
        for (size_t round = scaled(6000000 / size, scale); round > 0; round--)
            checksum = mix(checksum, count(build(size)));
    return mix(checksum, count(old));
}
