/* A long message queue. Every message outlives the young ones, and none lives to be old. */
#include "bench/collect/workloads.h"

typedef struct Message {
    struct Message *next;
    uint64_t sequence;
    unsigned char *body;
    size_t size;
} Message;

typedef struct {
    Message *head, *tail;
    uint64_t sent, received;
} Queue;

static void enqueue(Queue *queue, size_t size)
{
    Message *message = GC_NEW(Message);
    *message = (Message){NULL, queue->sent++, GC_MALLOC_ATOMIC(size), size};
    memset(message->body, (unsigned char)message->sequence, size);
    *(queue->head == NULL ? &queue->head : &queue->tail->next) = message;
    queue->tail = message;
}

static uint64_t dequeue(Queue *queue)
{
    Message *message = queue->head;
    require(message != NULL && message->sequence == queue->received++, "messages arrive in order");
    require(message->body[message->size - 1] == (unsigned char)message->sequence,
            "a message keeps its body");
    queue->head = message->next;
    message->next = NULL; /* Or one stray pointer to it would keep every later message. */
    return message->size;
}

uint64_t run_queue(double scale)
{
    Random random = {12};
    Queue queue = {0};
    size_t backlog = scaled(150000, scale);
    uint64_t checksum = 0;
    for (size_t step = scaled(7000000, scale); step > 0; step--) {
        enqueue(&queue, 16 + random_below(&random, 200));
        if (queue.sent - queue.received > backlog)
            checksum = mix(checksum, dequeue(&queue));
    }
    return checksum;
}
