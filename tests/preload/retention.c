/* Ways in which leaked blocks could keep one another alive without end. */
#include "tests/preload/leaking.h"

TEST(large_blocks_of_random_bytes)
{
    uint64_t count = 0;
    for (size_t done = 0; done < LEAK_BYTES; done += MIB) {
        uint64_t *words = must_malloc(MIB);
        for (size_t i = 0; i < MIB / sizeof *words; i++)
            words[i] = scramble(count++);
        opaque_pointer(words);
    }
    check_bounded();
}

/* Each one's end pointer is also the word before its neighbour. */
TEST(blocks_that_point_to_their_own_end)
{
    static void *volatile first;
    for (size_t done = 0; done < LEAK_BYTES; done += sizeof(struct node)) {
        struct node *node = must_malloc(sizeof *node);
        node->next = node + 1;
        opaque_pointer(node);
        if (first == NULL)
            first = node;
    }
    check_bounded();
}

/* The leaked block is one that has just been freed, while it pointed to the previous leak. */
TEST(stale_words_in_reused_blocks)
{
    enum { STALE = 4, BYTES = 100 };
    void *previous = NULL;
    for (size_t done = 0; done < LEAK_BYTES; done += BYTES) {
        void **temporary = must_malloc(BYTES);
        temporary[STALE] = previous;
        free(opaque_pointer(temporary));
        previous = must_malloc(BYTES);
    }
    check_bounded();
}

static NOINLINE void start_queue_in_a_deep_frame(struct node **tail)
{
    struct node *frame[8192];
    *tail = frame[0] = calloc(1, sizeof **tail);
    opaque_pointer(frame);
}

static void *leak_a_queue(void *unused)
{
    static struct node *tail;
    start_queue_in_a_deep_frame(&tail);
    for (size_t done = 0; done < LEAK_BYTES; done += sizeof *tail) {
        tail = tail->next = calloc(1, sizeof *tail);
        CHECK(opaque_pointer(tail));
    }
    check_bounded();
    return unused;
}

TEST(queue_whose_head_is_in_a_dead_frame)
{
    leak_a_queue(NULL);
}

TEST(queue_whose_head_is_in_a_dead_frame_of_a_thread)
{
    join_thread(start_thread(leak_a_queue, NULL));
}

TEST(buffers_that_are_hardly_touched)
{
    static char *buffers[1000];
    for (size_t i = 0; i < LENGTH(buffers); i++)
        *(buffers[i] = must_malloc(MIB)) = 1;
    collect();
    for (size_t i = 0; i < LENGTH(buffers); i++)
        CHECK(*buffers[i] == 1);
    CHECK_THAT(peak_bytes(), <=, PEAK_BYTES);
}

TEST(huge_blocks_that_move)
{
    const size_t size = 60 * MIB;
    char *block = memset(must_malloc(size), 7, size);
    hidden_pointer before = hide(block);
    void *obstacle = must_malloc(size);
    block = realloc(block, 2 * size);
    CHECK(block && hide(block) != before && is_filled(block, 7, size));
    CHECK_THAT(peak_bytes(), <=, PEAK_BYTES);
    free(obstacle);
}
