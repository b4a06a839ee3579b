/* A program that never frees: it keeps a search tree that is copied along the path of each
 * insertion, and leaves the old versions to the collector.
 *
 *     cc linked.c -lgc
 */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

enum { INSERTIONS = 2000000, KEYS = 10000 };

struct tree {
    unsigned key;
    const struct tree *left, *right;
};

static const struct tree *new_tree(unsigned key, const struct tree *left, const struct tree *right)
{
    struct tree *tree = GC_NEW(struct tree);
    if (tree == NULL) {
        perror("linked");
        exit(EXIT_FAILURE);
    }
    *tree = (struct tree){key, left, right};
    return tree;
}

static const struct tree *insert(const struct tree *tree, unsigned key)
{
    if (tree == NULL)
        return new_tree(key, NULL, NULL);
    if (key < tree->key)
        return new_tree(tree->key, insert(tree->left, key), tree->right);
    if (key > tree->key)
        return new_tree(tree->key, tree->left, insert(tree->right, key));
    return tree;
}

static size_t count_keys(const struct tree *tree)
{
    return tree == NULL ? 0 : count_keys(tree->left) + 1 + count_keys(tree->right);
}

int main(void)
{
    GC_INIT();

    const struct tree *tree = NULL;
    unsigned random = 1;
    for (int i = 0; i < INSERTIONS; i++) {
        random = random * 1664525 + 1013904223;
        tree = insert(tree, (random >> 8) % KEYS);
    }

    size_t keys = count_keys(tree);
    printf("%zu keys; %zu MiB allocated in a heap of %zu KiB; %lu collections\n", keys,
           GC_get_total_bytes() >> 20, GC_get_heap_size() >> 10, (unsigned long)GC_get_gc_no());
    return keys == KEYS ? EXIT_SUCCESS : EXIT_FAILURE;
}
